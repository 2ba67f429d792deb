#include "ending.h"

#include "record.h"

FAST_THREAD_LOCAL struct pending_work hantab_pending;

static struct ending *ending_for(hantab *table)
{
	for (const struct destructor_frame *frame = this_thread()->destructors; frame;
	     frame = frame->outer) {
		if (frame->table == table && frame->ending)
			return frame->ending;
	}
	ASSERT(!hantab_pending.table || hantab_pending.table == table);
	hantab_pending.table = table;
	return &hantab_pending.ending;
}

void ending_add_slot(hantab *table, struct slot_ref dead)
{
	record_id id = (record_id)dead.index + 1;

	set_dead_link(table, dead, 0);
	dead_list_append(table, true, &ending_for(table)->slots, (struct dead_list){ id, id });
}

void ending_add_old_value(hantab *table, record_id id)
{
	record_store(table, id, RECORD_LINK, 0);
	dead_list_append(table, false, &ending_for(table)->old_values,
			 (struct dead_list){ id, id });
}

/* Relaxed, because the inserting thread drains afterwards, or sets DIRTY. */
SLOW_PATH void ending_add_filled(hantab *table, uint32_t index)
{
	uint64_t seen = load_relaxed(&table->closing.filled);
	uint64_t range;

	do
		range = max_u64(seen >> 32, index + 1) << 32 |
			(seen ? min_u64((uint32_t)seen, index) : index);
	while (!cas_relaxed(&table->closing.filled, &seen, range));
}
