/* What hantab_prepare shares with hantab_prepare_at. */
#ifndef HANTAB_INSERT_H
#define HANTAB_INSERT_H

#include <string.h>

#include "../core/ending.h"
#include "../core/entry.h"
#include "../core/slot.h"
#include "../core/table.h"
#include "debug.h"

/* Makes a prepared entry in a FREE slot that the caller owns, and fills in a zeroed reference. */
HOT_PATH void insert_pending(hantab *table, const struct entry *entry, hantab_ref *ref,
			     const void *caller)
{
	if (debugging(table))
		debug_note_insert(table, entry->at, caller);
	if (stores_copies(table))
		ref->value = memset(storage_open(table, entry->at), 0, table->value_size);
	ref->handle = entry_handle(table, entry);
	ref->table = table;
	slot_prepare(entry->at.slot, (uint32_t)entry->stamp);
	ending_note_insert(table, entry->at.index);
}

#endif
