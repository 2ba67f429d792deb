/*
 * hantab_close: a table that lasts for as long as its references and keys.
 *
 * A close sets a flag and waits for readers. After that no section can reach a value, so dead slots
 * need no grace period, and every call sees the flag.
 *
 * Such a call becomes a "visitor" before any step that may end the last thing that keeps the table
 * (core/ending.h). Its dead slots go in their usual queues. When it is done it drains those, unless
 * another visitor is DRAINING. Then it only sets DIRTY, and that one goes round again. So the
 * destructors do not overlap, and nobody waits.
 *
 * The thread that drains also looks whether the table is empty. The answer is exact if no visitor
 * was active meanwhile: that is, if there is none now, and DIRTY is clear. An empty table can get
 * no new visitor, so that thread frees it.
 */
#include "../core/counts.h"
#include "../core/ending.h"
#include "../core/entry.h"
#include "../core/table.h"
#include "../reclaim/reclaim.h"
#include "../sys/atomics.h"
#include "../sys/grace.h"
#include "../sys/lock.h"
#include "../sys/os.h"
#include "lifecycle.h"
#include "remove.h"

#define DRAINING 1U
#define DIRTY 2U
#define IN_USE state_make(0, PHASE_LIVE)

static void drain_closed(hantab *table)
{
	while (reclaim_without_readers(table, ALL_QUEUES))
		continue;
}

/* One at a time, so that a destructor finds the other entries as it would at any time. */
static void remove_keyless(hantab *table, struct walk walk)
{
	while (remove_next(table, &walk, ACCESS_HANDLE, NULL))
		reclaim_without_readers(table, OWN_QUEUE);
	drain_closed(table);
}

/* Without delay, because such a value may have the reference that the table is waiting for. */
static void remove_inserted(hantab *table)
{
	for (uint64_t range; (range = load_relaxed(&table->closing.filled));) {
		if (cas_relaxed(&table->closing.filled, &range, 0))
			remove_keyless(table,
				       (struct walk){ (uint32_t)range, (uint32_t)(range >> 32) });
	}
}

/*
 * Removes any entry that is left, up to the first slot that a hold or a key keeps. Resuming there
 * keeps the whole life of a closed table linear in time. Did it reach the end?
 */
static bool pass_unused_slots(hantab *table, bool *has_removed)
{
	uint32_t *index = &table->closing.next_index;

	for (uint64_t state; (state = entry_find(table, index, IN_USE)); *has_removed = true) {
		if (!state_is_entry(state) || state_has(state, STATE_KEYED))
			return false;
		remove_keyless(table, (struct walk){ *index, *index + 1 });
	}
	return true;
}

static bool is_empty_after_drain(hantab *table)
{
	bool must_repeat = table->closing.next_index > 0;

	drain_closed(table);
	remove_inserted(table);
	while (pass_unused_slots(table, &must_repeat)) {
		/* Destructors may have used slots that the pass had left behind. */
		table->closing.next_index = 0;
		if (!must_repeat)
			return count_uncollected(table) == 0;
		must_repeat = false;
	}
	return false;
}

/* The caller is a visitor, and has set DRAINING. */
static void drain_and_leave(hantab *table)
{
	_Atomic uint32_t *visits = &table->closing.visits;
	int cancel = os_defer_cancel();
	uint32_t seen;
	uint32_t next;
	bool is_empty;

	do {
		is_empty = is_empty_after_drain(table);
		seen = load_relaxed(visits);
		do
			next = seen & DIRTY ? seen & ~DIRTY : seen - DRAINING - ONE_VISITOR;
		/* Acquire and release, here and in end_visit: each drain sees all earlier visits.
		 */
		while (!cas_acq_rel(visits, &seen, next));
	} while (seen & DIRTY);
	if (is_empty && next == 0)
		free_table(table);
	os_restore_cancel(cancel);
}

static void end_visit(hantab *table)
{
	uint32_t seen = load_relaxed(&table->closing.visits);
	uint32_t next;

	do
		next = seen & DRAINING ? (seen | DIRTY) - ONE_VISITOR : seen | DRAINING;
	while (!cas_acq_rel(&table->closing.visits, &seen, next));
	if (!(seen & DRAINING))
		drain_and_leave(table);
}

hantab_status hantab_close(hantab *table)
{
	int cancel;

	if (!table)
		return HANTAB_OK;
	if (ending_table_would_deadlock(table))
		return HANTAB_EDEADLK;

	cancel = os_defer_cancel();
	table->closing.end_visit = end_visit;
	store_relaxed(&table->closing.visits, ONE_VISITOR | DRAINING);
	/* The fast paths do not note their inserts. */
	or_relaxed(&table->detours, DETOUR_ALWAYS);
	/* Release, for ending_visit. */
	store_release(&table->is_closed, true);
	grace_wait();
	mutex_lock(&table->reclaim.lock);
	stop_serving(table);
	drain_closed(table);
	remove_keyless(table, (struct walk){ 0, NO_INDEX });
	drain_and_leave(table);
	os_restore_cancel(cancel);
	return HANTAB_OK;
}
