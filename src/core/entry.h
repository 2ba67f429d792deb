/* From a handle to its slot and its value. Finding a slot must happen inside a section. */
#ifndef HANTAB_ENTRY_H
#define HANTAB_ENTRY_H

#include <string.h>

#include "table.h"

/* What a handle points to. Only the slot's state can say whether the entry is still there. */
struct entry {
	struct slot_ref at;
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

/* The slot at an index that the caller owns. Opens its own section. */
HOT_PATH struct slot_ref slot_at(const hantab *table, uint32_t index)
{
	struct slot_ref at = { .index = index };

	ASSERT(index < load_relaxed(&table->directory.limit));
	rcu_enter();
	at.slot = directory_slot(&table->directory, index);
	rcu_leave();
	ASSERT(!directory_is_placeholder(at.slot));
	return at;
}

/* A dead slot's link takes the place of its copy's address, which can be computed again. */
HOT_PATH struct links dead_links(const hantab *table)
{
	return (struct links){ &table->directory, table->value_size == 0 };
}

/* A record_id is one more than the index that is stored. */
HOT_PATH void set_dead_link(const hantab *table, struct slot_ref dead, record_id next)
{
	set_link(dead_links(table), dead, (uint32_t)next - 1);
}

/* The first index from this one on that has a live or prepared entry, or else the limit. */
INTERNAL uint32_t entry_skip_gap(const hantab *table, uint32_t index, uint32_t limit);

/* The indexes that a walk has yet to visit. */
struct walk {
	uint32_t next;
	uint32_t end;
};

/* Leaves out slots that are added later, or a walk that inserts would never end. */
HOT_PATH struct walk walk_begin(const hantab *table)
{
	return (struct walk){ 0, directory_limit(&table->directory) };
}

/* Finds the walk's first live or prepared entry, and moves the walk past it. */
HOT_PATH bool entry_next(const hantab *table, struct walk *walk, struct entry *entry)
{
	uint32_t limit = (uint32_t)min_u64(walk->end, directory_limit(&table->directory));

	while (walk->next < limit) {
		struct slot_ref at = { directory_slot(&table->directory, walk->next), walk->next };
		uint64_t state = slot_peek(at.slot);

		walk->next++;
		if (state_is_entry(state)) {
			*entry = (struct entry){ at, state_stamp(state) };
			return true;
		}
		walk->next = entry_skip_gap(table, walk->next, limit);
	}
	return false;
}

/*
 * Moves *index up to the first slot whose state has one of these bits, and returns that state, or
 * zero if there is none. Opens its own sections.
 */
INTERNAL uint64_t entry_find(const hantab *table, uint32_t *index, uint64_t bits);

/* For a handle that did not match its slot: is it certain that the table never issued it? */
INTERNAL bool entry_is_unknown(const hantab *table, hantab_handle handle);

/* Passes a status on, but turns ESTALE into EUNKNOWN for a handle that was never issued. */
HOT_PATH hantab_status entry_status(const hantab *table, hantab_handle handle, hantab_status status)
{
	if (unlikely(status == HANTAB_ESTALE) && entry_is_unknown(table, handle))
		return HANTAB_EUNKNOWN;
	return status;
}

/* OK if the handle is live, or why it is not. Opens its own section. */
HOT_PATH hantab_status entry_status_of(const hantab *table, hantab_handle handle)
{
	hantab_status status = HANTAB_ESTALE;
	struct entry entry;

	rcu_enter();
	if (entry_locate(table, handle, &entry))
		status = state_admits(slot_state(entry.at.slot), entry.stamp, ACCESS_ANY);
	status = entry_status(table, handle, status);
	rcu_leave();
	return status;
}

/* ---- A value's bytes: a copy in a value table, the pointer itself in a pointer table ---- */

HOT_PATH bool stores_copies(const hantab *table)
{
	return table->value_size != 0;
}

/* The size that a call must give. */
HOT_PATH size_t storage_size(const hantab *table)
{
	return stores_copies(table) ? table->value_size : sizeof(void *);
}

HOT_PATH void *storage_of(const hantab *table, struct slot_ref at)
{
	const struct block_format *block = directory_block(&table->directory, at.index);

	return beside_in(block, at, block->storage_offset, table->directory.format.stride);
}

/* Is a reclaimed copy closed to the program, under AddressSanitizer? */
HOT_PATH bool poisons_copies(const hantab *table)
{
	return unlikely(asan_present()) && stores_copies(table) &&
	       table->directory.format.stride % ASAN_GRANULE == 0;
}

/* Returns the place for a new copy, and lets AddressSanitizer allow its use. */
HOT_PATH void *storage_open(const hantab *table, struct slot_ref at)
{
	void *copy = storage_of(table, at);

	if (poisons_copies(table))
		asan_unpoison(copy, table->directory.format.stride);
	return copy;
}

/* From now on AddressSanitizer reports any use of the copy. */
HOT_PATH void storage_close(const hantab *table, struct slot_ref at)
{
	if (poisons_copies(table))
		asan_poison(storage_of(table, at), table->directory.format.stride);
}

/* Stores the bytes if the table keeps copies. Returns the value for the slot. */
HOT_PATH void *storage_write(const hantab *table, struct slot_ref at, const void *bytes)
{
	void *pointer;

	if (stores_copies(table))
		return memcpy(storage_open(table, at), bytes, table->value_size);
	memcpy(&pointer, bytes, sizeof pointer);
	return pointer;
}

HOT_PATH void storage_read(const hantab *table, void *value, void *out)
{
	memcpy(out, stores_copies(table) ? value : (void *)&value, storage_size(table));
	if (!stores_copies(table))
		msan_note_write(out, sizeof value);
}

#endif
