/* From a handle to its slot, and to the reason when it has none. All inside a section. */
#ifndef HANTAB_ENTRY_H
#define HANTAB_ENTRY_H

#include "table.h"

/* Where a handle points. It is the slot's state that says whether the entry is there. */
struct entry {
	struct claim at;
	uint64_t stamp;
};

HOT_PATH bool entry_locate(const hantab *table, hantab_handle handle, struct entry *entry)
{
	entry->at.index = layout_index(&table->layout, handle);
	entry->stamp = layout_stamp(&table->layout, handle);
	if (unlikely(entry->at.index >= directory_limit(&table->directory)))
		return false;
	entry->at.slot = directory_slot(&table->directory, entry->at.index);
	return true;
}

HOT_PATH hantab_handle entry_handle(const hantab *table, const struct entry *entry)
{
	return layout_handle(&table->layout, entry->at.index, (uint32_t)entry->stamp);
}

/* The first index from this one on that has a live or prepared entry, or else the limit. */
INTERNAL uint32_t entry_skip_gap(const hantab *table, uint32_t index, uint32_t limit);

/* Finds the first live or prepared entry at or after *index, and moves *index past it. */
HOT_PATH bool entry_next(const hantab *table, uint32_t *index, struct entry *entry)
{
	uint32_t limit = directory_limit(&table->directory);

	while (*index < limit) {
		struct claim at = { directory_slot(&table->directory, *index), *index };
		uint64_t state = slot_peek(at.slot);

		++*index;
		if (state_is_entry(state)) {
			*entry = (struct entry){ at, state_stamp(state) };
			return true;
		}
		*index = entry_skip_gap(table, *index, limit);
	}
	return false;
}

/* For a handle that did not match its slot: is it certain that the table never issued it? */
INTERNAL bool entry_is_unknown(const hantab *table, hantab_handle handle);

/* Passes a transition's status on, telling a stale handle from one that was never issued. */
HOT_PATH hantab_status entry_status(const hantab *table, hantab_handle handle, hantab_status status)
{
	if (unlikely(status == HANTAB_ESTALE) && entry_is_unknown(table, handle))
		return HANTAB_EUNKNOWN;
	return status;
}

#endif
