#include "entry.h"

SLOW_PATH hantab_status entry_why_missing(const hantab *table, hantab_handle handle)
{
	const struct layout *layout = &table->layout;
	struct entry entry;
	uint32_t latest;

	if (!entry_locate(table, handle, &entry) || !layout_could_issue(layout, entry.stamp))
		return HANTAB_EUNKNOWN;
	latest = state_stamp(slot_peek(entry.at.slot));
	/* A slot that wraps, or whose page has been given back, may have had any generation. */
	if (latest == 0 || layout_wraps(layout))
		return HANTAB_ESTALE;
	if (layout_age(layout, (uint32_t)entry.stamp) > layout_age(layout, latest))
		return HANTAB_EUNKNOWN;
	return HANTAB_ESTALE;
}
