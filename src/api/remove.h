/* What destroy shares with hantab_clear. */
#ifndef HANTAB_REMOVE_H
#define HANTAB_REMOVE_H

#include "../core/slot.h"
#include "../sys/base.h"

/*
 * Removes the first live entry at or after *index that is open to this access, and moves *index
 * past it. Cancels the prepared entries on the way. False if there was none.
 */
INTERNAL bool remove_next(hantab *table, uint32_t *index, enum access access, const void *caller);

#endif
