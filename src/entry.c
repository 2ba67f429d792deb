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
