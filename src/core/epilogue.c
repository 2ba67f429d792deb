#include "epilogue.h"

#include "record.h"

FAST_THREAD_LOCAL struct epilogue hantab_epilogue;

struct local_queues *epilogue_queues_in_use(const hantab *table)
{
	for (const struct destructor_frame *frame = this_thread()->destructors; frame;
	     frame = frame->outer) {
		if (frame->table == table && frame->queues)
			return frame->queues;
	}
	return NULL;
}

static struct local_queues *own_queues(hantab *table)
{
	struct local_queues *in_use = epilogue_queues_in_use(table);

	if (in_use)
		return in_use;
	ASSERT(!hantab_epilogue.table || hantab_epilogue.table == table);
	hantab_epilogue.table = table;
	return &hantab_epilogue.queues;
}

void epilogue_add_slot(hantab *table, struct slot_ref dead)
{
	record_id id = (record_id)dead.index + 1;

	set_dead_link(table, dead, 0);
	dead_list_append(table, true, &own_queues(table)->slots, (struct dead_list){ id, id });
}

void epilogue_add_old_value(hantab *table, record_id id)
{
	record_store(table, id, RECORD_LINK, 0);
	dead_list_append(table, false, &own_queues(table)->old_values,
			 (struct dead_list){ id, id });
}

/* Relaxed, because the inserting thread drains afterwards, or sets DIRTY. */
SLOW_PATH void epilogue_add_filled(hantab *table, uint32_t index)
{
	uint64_t seen = load_relaxed(&table->closing.filled);
	uint64_t range;

	do
		range = max_u64(seen >> 32, index + 1) << 32 |
			(seen ? min_u64((uint32_t)seen, index) : index);
	while (!cas_relaxed(&table->closing.filled, &seen, range));
}
