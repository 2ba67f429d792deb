/* The two ends of a table: hantab_destroy, which is now or not at all, and hantab_close. */
#include "../alloc/alloc.h"
#include "../alloc/throttle.h"
#include "../reclaim/reclaim.h"
#include "../reclaim/worker.h"
#include "../sys/grace.h"
#include "api.h"
#include "debug.h"

/* ---- Destroying ---- */

/* Were any running? Polling spares every one of them a signal. */
static bool wait_for_other_threads_destructors(const hantab *table)
{
	uint64_t began = os_now();
	bool has_waited = false;

	for (; count_backlog(table) > 0; has_waited = true)
		os_sleep(os_nap_after(os_now() - began));
	return has_waited;
}

/*
 * Was there anything to reclaim? It keeps the lock, or the worker could reclaim in its place, and
 * the answer would be a false no.
 */
static bool reclaim_all(hantab *table)
{
	reclaim_catch_up(table, KEEP_LOCK);
	if (table->destroys_at_once)
		return table->destructor && wait_for_other_threads_destructors(table);
	return reclaim_drain(table, SIZE_MAX, UNLIMITED_SLICE) > 0;
}

/*
 * Returns true once no entry has a hold. A hold may belong to a removed value, whose destructor
 * releases it, so this reclaims for as long as that makes progress.
 */
static bool settle_holds(hantab *table)
{
	uint32_t index = 0;

	reclaim_all(table);
	while (entry_find(table, &index, STATE_HOLDS)) {
		/* Resuming at the last hold keeps a long chain of them linear in time. */
		do {
			if (!reclaim_all(table))
				return false;
		} while (entry_find(table, &index, STATE_HOLDS));
		/* Those destructors may have taken holds on slots that the scan has passed. */
		index = 0;
	}
	return true;
}

/* Destroys the values of a table that has no holds. May it have run a destructor? */
static bool destroy_values(hantab *table)
{
	/* Up to the very end, to meet what its destructors insert. */
	struct walk walk = { 0, NO_INDEX };
	/* The backlog can read as zero while a destructor takes and drops holds. This cannot. */
	bool has_run = table->destroys_at_once && count_uncollected(table) > 0;

	/* Lets releases finish. After that, nobody is left who could see a value. */
	has_run |= reclaim_all(table);
	/* One at a time, so that a destructor finds the other entries as it would at any time. */
	for (;; has_run = true) {
		has_run |= reclaim_without_readers(table, OWN_QUEUE);
		if (!table->destructor || !remove_next(table, &walk, ACCESS_ANY, NULL))
			return has_run && table->destructor;
	}
}

/*
 * No new call may start during a destroy, but two kinds may be under way. An acquire may not have
 * counted its reference yet, and is then inside its caller's section. A release may have dropped
 * its reference and still be disposing of the slot, inside its own section. So this waits for
 * readers, looks for holds, and waits for readers again.
 */
static hantab_status empty_table(hantab *table)
{
	if (!settle_holds(table))
		return HANTAB_EBUSY;
	if (debugging(table))
		debug_report_live_entries(table);
	/* Destructors may insert and acquire, so this goes on until a pass has run none. */
	while (destroy_values(table)) {
		if (!settle_holds(table))
			return HANTAB_EBUSY;
	}
	return HANTAB_OK;
}

static bool would_wait_for_itself(const hantab *table)
{
	return rcu_in_section() || this_thread()->is_modifying || thread_in_destructor_of(table);
}

/* Takes the table from the library's threads, and unlocks its reclaim lock. */
static void stop_serving(hantab *table)
{
	worker_remove_table(table);
	mutex_unlock(&table->reclaim.lock);
	if (debugging(table))
		watchdog_remove_table(table);
}

hantab_status hantab_destroy(hantab *table)
{
	hantab_status status;
	int cancel;

	if (!table)
		return HANTAB_OK;
	if (would_wait_for_itself(table))
		return HANTAB_EDEADLK;

	cancel = os_defer_cancel();
	mutex_lock(&table->reclaim.lock);
	status = empty_table(table);
	if (status == HANTAB_OK) {
		stop_serving(table);
		free_table(table);
	} else {
		if (debugging(table))
			debug_report_holds(table);
		mutex_unlock(&table->reclaim.lock);
	}
	os_restore_cancel(cancel);
	return status;
}

/* ---- Closing ---- */

/*
 * A closed table lasts for as long as its references and keys.
 *
 * A close sets a flag and waits for readers. After that no section can reach a value, so dead slots
 * need no grace period, and every call sees the flag.
 *
 * Such a call becomes a "visitor" before any step that may end the last thing that keeps the table
 * (core/epilogue.h). Its dead slots go in their usual queues. When it is done it drains those,
 * unless another visitor is DRAINING. Then it only sets DIRTY, and that one goes round again. So
 * the destructors do not overlap, and nobody waits.
 *
 * The thread that drains also looks whether the table is empty. The answer is exact if no visitor
 * was active meanwhile: that is, if there is none now, and DIRTY is clear. An empty table can get
 * no new visitor, so that thread frees it.
 */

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
		/* Acquire and release, as in end_visit: each drain sees earlier visits. */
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
	if (would_wait_for_itself(table))
		return HANTAB_EDEADLK;

	cancel = os_defer_cancel();
	table->closing.end_visit = end_visit;
	store_relaxed(&table->closing.visits, ONE_VISITOR | DRAINING);
	/* The fast paths do not note their inserts. */
	or_relaxed(&table->detours, DETOUR_ALWAYS);
	/* Release, for epilogue_visit. */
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
