/* Removing for other calls: clear, destroy, and those that put a later handle in a slot. */
#ifndef HANTAB_REMOVE_H
#define HANTAB_REMOVE_H

#include "../core/entry.h"
#include "../core/slot.h"
#include "../sys/base.h"

/* Inside a section. Removes a live entry, or cancels a prepared one. */
INTERNAL hantab_status remove_entry(hantab *table, const struct entry *entry, enum access access,
				    const void *caller, bool *was_live);

/*
 * Removes the walk's first live entry that is open to this access, and moves the walk past it.
 * Cancels the prepared entries on the way. False if there was none.
 */
INTERNAL bool remove_next(hantab *table, struct walk *walk, enum access access, const void *caller);

#endif
