#include "entry.h"

SLOW_PATH bool entry_is_unknown(const hantab *table, hantab_handle handle)
{
	const struct layout *layout = &table->layout;
	struct entry entry;
	uint32_t latest;

	if (!entry_locate(table, handle, &entry) || !layout_could_issue(layout, entry.stamp))
		return true;
	latest = state_stamp(slot_peek(entry.at.slot));
	/* A slot that wraps, or whose page has been given back, may have had any generation. */
	if (latest == 0 || layout_wraps(layout))
		return false;
	return layout_use_count(layout, (uint32_t)entry.stamp) > layout_use_count(layout, latest);
}

/* Counts the slots before the first entry. Four at a time, as branches cost more than loads. */
static uint32_t gap_length(const struct slot *slots, uint32_t most)
{
	uint32_t length = 0;

	for (; most - length >= 4; length += 4, slots += 4) {
		if (state_is_entry(slot_peek(&slots[0]) | slot_peek(&slots[1]) |
				   slot_peek(&slots[2]) | slot_peek(&slots[3])))
			break;
	}
	while (length < most && !state_is_entry(slot_peek(slots++)))
		length++;
	return length;
}

uint32_t entry_skip_gap(const hantab *table, uint32_t index, uint32_t limit)
{
	const struct directory *directory = &table->directory;

	while (index < limit) {
		const struct slot *slots = directory_slot(directory, index);
		uint32_t end = (uint32_t)min_u64(directory_block_end(directory, index), limit);

		if (directory_is_placeholder(slots)) {
			end = directory_page_end(directory, index);
			index = end < limit ? directory_skip_absent(directory, end) : end;
			continue;
		}
		index += gap_length(slots, end - index);
		if (index < end)
			return index;
	}
	return limit;
}

uint64_t entry_find(const hantab *table, uint32_t *index, uint64_t bits)
{
	const struct directory *directory = &table->directory;
	uint32_t limit = directory_limit(directory);
	uint64_t state = 0;

	while (*index < limit && !state_has(state, bits)) {
		const struct slot *slot;

		/* A section for each page, so that a long search holds up no grace period. */
		rcu_enter();
		*index = directory_skip_absent(directory, *index);
		if (*index < limit) {
			uint64_t end = min_u64(directory_page_end(directory, *index), limit);

			slot = directory_slot(directory, *index);
			while (*index < end && !state_has(state = slot_state(slot++), bits))
				++*index;
		}
		rcu_leave();
	}
	return state_has(state, bits) ? state : 0;
}
