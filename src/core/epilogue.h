/*
 * A call's epilogue: what it leaves to do until it is outside the library's own section, where
 * destructors may run.
 *
 * With HANTAB_DESTROY_AT_ONCE, dead slots and old values go in queues of the calling thread's. If
 * that is already draining such queues for the table, they join those, so a chain needs no stack.
 * In a closed table, the call has a visit to end (api/destroy.c).
 *
 * Every call that may end a value calls reclaim_finish_call before it returns or runs a callback.
 * So an epilogue belongs to one table.
 */
#ifndef HANTAB_EPILOGUE_H
#define HANTAB_EPILOGUE_H

#include "entry.h"

/* A table's closing.visits is | visitors:30 | DIRTY | DRAINING |. */
#define ONE_VISITOR 4U

/* Empty when zeroed. */
struct local_queues {
	struct dead_list slots;
	struct dead_list old_values;
	record_id slot_in_hand; /* while a destructor runs; zero if that is an old value's */
};

struct epilogue {
	hantab *table; /* null if there is none */
	bool is_visitor;
	struct local_queues queues;
};

extern FAST_THREAD_LOCAL struct epilogue hantab_epilogue __attribute__((visibility("hidden")));

/* Null unless the calling thread is draining them. */
INTERNAL struct local_queues *epilogue_queues_in_use(const hantab *table);

INTERNAL void epilogue_add_slot(hantab *table, struct slot_ref dead);
INTERNAL void epilogue_add_old_value(hantab *table, record_id id);

INTERNAL void epilogue_add_filled(hantab *table, uint32_t index);

/* After a slot has got an entry. In a closed table, that entry must be removed again. */
HOT_PATH void epilogue_note_insert(hantab *table, uint32_t index)
{
	if (unlikely(load_relaxed(&table->is_closed)))
		epilogue_add_filled(table, index);
}

/* Inside a section, before a step that may end the last thing that keeps a closed table. */
HOT_PATH void epilogue_visit_for(struct epilogue *work, hantab *table)
{
	/* Acquire, for hantab_close. */
	if (likely(!load_acquire(&table->is_closed)) || work->is_visitor)
		return;
	add_relaxed(&table->closing.visits, ONE_VISITOR);
	work->table = table;
	work->is_visitor = true;
}

HOT_PATH void epilogue_visit(hantab *table)
{
	epilogue_visit_for(&hantab_epilogue, table);
}

#endif
