/* A line of text on a table, or on a handle. */
#include <inttypes.h>
#include <stdio.h>

#include "entry.h"
#include "rcu.h"

int hantab_describe(const hantab *table, char *buffer, size_t size)
{
	if (!buffer)
		size = 0;
	if (!table)
		return snprintf(buffer, size, "no table");
	return snprintf(buffer, size,
			"%s table \"%s\": %" PRIu64 " live, %" PRIu64 " uncollected, %" PRIu64
			" retired, capacity %" PRIu64 " of %" PRIu32 ", %" PRIu64 " bytes",
			table->value_size ? "value" : "pointer", table->name, hantab_count(table),
			hantab_stat(table, HANTAB_STAT_UNCOLLECTED),
			hantab_stat(table, HANTAB_STAT_RETIRED),
			hantab_stat(table, HANTAB_STAT_CAPACITY), table->directory.max_slots,
			hantab_stat(table, HANTAB_STAT_BYTES));
}

static const char *explain_own_state(uint64_t state)
{
	switch (state_phase(state)) {
	case PHASE_LIVE:
		return state_has(state, STATE_OWNED) ? "live, and owned by a key" : "live";
	case PHASE_PENDING:
		return "prepared, not yet published";
	case PHASE_DEAD:
		return state_is_held(state) ? "removed, but still referenced"
					    : "removed, and waiting to be collected";
	case PHASE_FREE:
		break;
	}
	return "removed, and its slot is unused";
}

/* Inside a section. */
static const char *explain(const hantab *table, hantab_handle handle)
{
	uint64_t stamp = layout_stamp(&table->layout, handle);
	struct entry entry;
	uint64_t state;

	if (handle == HANTAB_NONE)
		return "not a handle: it is HANTAB_NONE";
	if (layout_generation(&table->layout, stamp) == 0)
		return "not a handle: generation zero is never issued";
	if (!layout_could_issue(&table->layout, stamp))
		return "not this table's: it has another tag, or bits above the table's layout";
	if (!entry_locate(table, handle, &entry))
		return "not this table's: its index has never been used";
	state = slot_state(entry.at.slot);
	if (state_stamp(state) == stamp)
		return explain_own_state(state);
	if (state_stamp(state) == 0)
		return "removed or never issued: its slot is unused";
	if (entry_is_unknown(table, handle))
		return "not this table's: its slot has not reached that generation";
	return "removed, and its slot has been reused";
}

int hantab_explain(const hantab *table, hantab_handle handle, char *buffer, size_t size)
{
	const char *reason;

	if (!buffer)
		size = 0;
	if (!table)
		return snprintf(buffer, size, "handle 0x%" PRIx64 ": no table", handle);
	rcu_enter();
	reason = explain(table, handle);
	rcu_leave();
	return snprintf(buffer, size,
			"handle 0x%" PRIx64 " (index %" PRIu32 ", generation %" PRIu32
			") in \"%s\": %s",
			handle, layout_index(&table->layout, handle),
			layout_generation(&table->layout, layout_stamp(&table->layout, handle)),
			table->name, reason);
}
