/*
 * What a call leaves to do until it is outside the library's own section, where destructors may
 * run.
 *
 * With HANTAB_DESTROY_AT_ONCE, dead slots and old values go in queues of the calling thread's. If
 * that is already draining such queues for the table, they join those, so a chain needs no stack.
 * In a closed table, the call has a visit to end (api/close.c).
 *
 * Every call that may end a value calls reclaim_finish_call before it returns or runs a callback.
 * So what is pending belongs to one table.
 */
#ifndef HANTAB_ENDING_H
#define HANTAB_ENDING_H

#include "entry.h"

/* A closed table's word is | visitors:30 | two flags |. */
#define ONE_VISITOR 4U

/* Empty when zeroed. */
struct ending {
	struct dead_list slots;
	struct dead_list old_values;
};

struct pending_work {
	hantab *table; /* null if there is none */
	bool is_visitor;
	struct ending ending;
};

extern FAST_THREAD_LOCAL struct pending_work hantab_pending __attribute__((visibility("hidden")));

INTERNAL void ending_add_slot(hantab *table, struct slot_ref dead);
INTERNAL void ending_add_old_value(hantab *table, record_id id);

INTERNAL void ending_add_filled(hantab *table, uint32_t index);

/* After a slot has got an entry. In a closed table, that entry must be removed again. */
HOT_PATH void ending_note_insert(hantab *table, uint32_t index)
{
	if (unlikely(load_relaxed(&table->is_closed)))
		ending_add_filled(table, index);
}

/* Inside a section, before a step that may end the last thing that keeps a closed table. */
HOT_PATH void ending_visit_for(struct pending_work *work, hantab *table)
{
	/* Acquire, for hantab_close. */
	if (likely(!load_acquire(&table->is_closed)) || work->is_visitor)
		return;
	add_relaxed(&table->closing.visits, ONE_VISITOR);
	work->table = table;
	work->is_visitor = true;
}

HOT_PATH void ending_visit(hantab *table)
{
	ending_visit_for(&hantab_pending, table);
}

#endif
