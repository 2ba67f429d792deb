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
	return layout_age(layout, (uint32_t)entry.stamp) > layout_age(layout, latest);
}

/* Four at a time, since a branch for each would cost more than the loads. */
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
	uint32_t end = index;

	while (index == end && index < limit) {
		const struct slot *slots = directory_slot(&table->directory, index);

		end = (uint32_t)min_u64(directory_page_end(&table->directory, index), limit);
		index = directory_is_stand_in(slots) ? end : index + gap_length(slots, end - index);
	}
	return index;
}
