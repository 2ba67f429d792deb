/* What hantab_prepare shares with hantab_prepare_at. */
#ifndef HANTAB_INSERT_H
#define HANTAB_INSERT_H

#include "../core/entry.h"
#include "../sys/base.h"

/* Makes a prepared entry in a FREE slot that the caller owns, and fills in a zeroed reference. */
INTERNAL void insert_pending(hantab *table, const struct entry *entry, hantab_ref *ref,
			     const void *caller);

#endif
