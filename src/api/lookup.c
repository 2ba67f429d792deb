/* The calls that read entries. Outside debug mode, all are wait-free in a registered thread. */
#include "../core/entry.h"
#include "debug.h"

#define PREFETCH_BATCH 64U

void hantab_read_lock(void)
{
	rcu_enter();
}

void hantab_read_unlock(void)
{
	rcu_leave();
}

/* The first test is implied, but lets the compiler drop those in each atomic load after it. */
HOT_PATH bool needs_checks(const hantab *table)
{
	return tsan_is_blind() || !table->directory.serves_inline_paths;
}

HOT_PATH bool resolve(const hantab *table, hantab_handle handle, void **value)
{
	struct entry entry;

	return entry_locate(table, handle, &entry) &&
	       slot_resolve(entry.at.slot, entry.stamp, value);
}

HOT_PATH void *value_or_null(const hantab *table, hantab_handle handle)
{
	void *value;

	return likely(resolve(table, handle, &value)) ? value : NULL;
}

static SLOW_PATH void *get_checked(const hantab *table, hantab_handle handle, const void *caller)
{
	if (debugging(table))
		debug_check_get(table, "hantab_get", caller);
	return table->destroys_at_once ? NULL : value_or_null(table, handle);
}

void *hantab_get(const hantab *table, hantab_handle handle)
{
	if (unlikely(!table))
		return NULL;
	/* In a separate function, so that the usual case makes no call and needs no stack frame. */
	if (needs_checks(table))
		return get_checked(table, handle, CALLER);
	return value_or_null(table, handle);
}

/* Asks for all the slots before it reads any, so that their cache misses overlap. */
HOT_PATH size_t resolve_batch(const hantab *table, const hantab_handle *handles, size_t count,
			      void **values)
{
	const struct layout layout = table->layout;
	struct directory_view view = directory_view(&table->directory);
	const struct slot *slots[PREFETCH_BATCH];
	size_t missing = 0;

	for (size_t i = 0; i < count; i++) {
		uint32_t index = layout_index(&layout, handles[i]);

		slots[i] = likely(index < view.limit) ? view_slot(view, index) : NULL;
		__builtin_prefetch(slots[i]);
	}
	for (size_t i = 0; i < count; i++) {
		void *value;
		bool found = likely(slots[i]) &&
			     slot_resolve(slots[i], layout_stamp(&layout, handles[i]), &value);

		if (unlikely(!found)) {
			values[i] = NULL;
			missing++;
			continue;
		}
		/* Most callers go on to read the values. A prefetch of any address is harmless. */
		__builtin_prefetch(value);
		values[i] = value;
	}
	return count - missing;
}

HOT_PATH size_t resolve_many(const hantab *table, const hantab_handle *handles, size_t count,
			     void **values)
{
	size_t live = 0;

	for (size_t done = 0; done < count; done += PREFETCH_BATCH)
		live += resolve_batch(table, handles + done,
				      (size_t)min_u64(count - done, PREFETCH_BATCH), values + done);
	return live;
}

static SLOW_PATH size_t get_many_checked(const hantab *table, const hantab_handle *handles,
					 size_t count, void **values, const void *caller)
{
	size_t live = resolve_many(table, handles, count, values);

	if (debugging(table))
		debug_check_get(table, "hantab_get_many", caller);
	for (size_t i = 0; table->destroys_at_once && i < count; i++)
		values[i] = NULL;
	return live;
}

size_t hantab_get_many(const hantab *table, const hantab_handle *handles, size_t count,
		       void **values)
{
	if (values)
		msan_note_write(values, count * sizeof *values);
	if (unlikely(!table || !handles || !values)) {
		for (size_t i = 0; values && i < count; i++)
			values[i] = NULL;
		return 0;
	}
	if (needs_checks(table))
		return get_many_checked(table, handles, count, values, CALLER);
	return resolve_many(table, handles, count, values);
}

HOT_PATH struct walk walk_of_cursor(const hantab_cursor *cursor)
{
	return (struct walk){ (uint32_t)cursor->position, (uint32_t)(cursor->position >> 32) };
}

HOT_PATH uint64_t position_of_walk(struct walk walk)
{
	return (uint64_t)walk.end << 32 | walk.next;
}

/* Moves the cursor to this entry, if it is live. */
HOT_PATH bool step_to(const hantab *table, const struct entry *entry, struct walk walk,
		      hantab_cursor *cursor)
{
	void *value;

	if (!slot_resolve(entry->at.slot, entry->stamp, &value))
		return false;
	walk.next = entry->at.index + 1;
	*cursor = (hantab_cursor){ entry_handle(table, entry), value, position_of_walk(walk) };
	return true;
}

static SLOW_PATH bool search_next(const hantab *table, hantab_cursor *cursor, const char *call,
				  const void *caller)
{
	struct walk walk = cursor->position ? walk_of_cursor(cursor) : walk_begin(table);
	struct entry entry;

	if (debugging(table))
		debug_expect_section(table, call, caller);
	while (entry_next(table, &walk, &entry)) {
		if (!step_to(table, &entry, walk, cursor))
			continue;
		if (table->destroys_at_once)
			cursor->value = NULL;
		return true;
	}
	*cursor = (hantab_cursor){ HANTAB_NONE, NULL, position_of_walk(walk) };
	return false;
}

bool hantab_next(const hantab *table, hantab_cursor *cursor)
{
	struct walk walk;

	if (unlikely(!table || !cursor))
		return false;
	walk = walk_of_cursor(cursor);
	/* In a dense table the very next slot is live, and this path makes no call. */
	if (!needs_checks(table) && walk.next < walk.end &&
	    walk.next < directory_limit(&table->directory)) {
		struct entry entry = { .at.index = walk.next };

		entry.at.slot = directory_slot(&table->directory, entry.at.index);
		entry.stamp = state_stamp(slot_peek(entry.at.slot));
		if (likely(step_to(table, &entry, walk, cursor)))
			return true;
	}
	return search_next(table, cursor, "hantab_next", CALLER);
}

/* Lets the inline path go on through the rest of the block that has this index. */
static void open_block_to_scan(const hantab *table, uint32_t index, hantab_scan *scan)
{
	const struct directory *directory = &table->directory;
	uint64_t end = min_u64(directory_block_end(directory, index), scan->limit_);
	const struct slot *slot = directory_slot(directory, index);

	/* The page has just been dropped, but later ones of its run may have entries. */
	if (unlikely(directory_is_placeholder(slot)))
		return;
	scan->slot_ = (const struct hantab_inline_slot *)(const void *)slot + 1;
	scan->end_ = scan->slot_ + (end - index - 1);
	scan->end_index_ = (uint32_t)end;
	scan->index_bits_ = table->layout.index_bits;
}

bool hantab_scan_next(const hantab *table, hantab_scan *scan)
{
	hantab_cursor cursor = { 0 };
	struct walk walk;
	bool found;

	if (unlikely(!table || !scan))
		return false;
	walk.next = scan->end_index_ - (uint32_t)(scan->slot_ ? scan->end_ - scan->slot_ : 0);
	walk.end = scan->limit_;
	cursor.position = position_of_walk(walk);
	found = search_next(table, &cursor, "hantab_scan_next", CALLER);
	walk = walk_of_cursor(&cursor);
	*scan = (hantab_scan){ cursor.handle, cursor.value, .end_index_ = walk.next,
			       .limit_ = walk.end };
	if (found && table->directory.serves_inline_paths)
		open_block_to_scan(table, walk.next - 1, scan);
	return found;
}

hantab_cursor hantab_cursor_range(uint64_t first, uint64_t end)
{
	return hantab_inline_cursor_range(first, end);
}

hantab_scan hantab_scan_range(uint64_t first, uint64_t end)
{
	return hantab_inline_scan_range(first, end);
}

hantab_status hantab_status_of(const hantab *table, hantab_handle handle)
{
	return likely(table) ? entry_status_of(table, handle) : HANTAB_EINVAL;
}

bool hantab_contains(const hantab *table, hantab_handle handle)
{
	return likely(table) && entry_status_of(table, handle) == HANTAB_OK;
}

hantab_handle hantab_at(const hantab *table, uint64_t index)
{
	uint64_t state;

	if (!table || index >= directory_limit(&table->directory))
		return HANTAB_NONE;
	rcu_enter();
	state = slot_state(directory_slot(&table->directory, (uint32_t)index));
	rcu_leave();
	if (state_phase(state) != PHASE_LIVE)
		return HANTAB_NONE;
	return layout_handle(&table->layout, (uint32_t)index, state_stamp(state));
}

uint32_t hantab_index(const hantab *table, hantab_handle handle)
{
	return table ? layout_index(&table->layout, handle) : NO_INDEX;
}

uint32_t hantab_tag(const hantab *table, hantab_handle handle)
{
	return table ? layout_tag(&table->layout, layout_stamp(&table->layout, handle))
		     : UINT32_MAX;
}
