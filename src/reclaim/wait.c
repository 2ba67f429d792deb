#include "wait.h"

#include "../core/counts.h"
#include "../core/entry.h"
#include "../core/progress.h"
#include "../core/slot.h"
#include "../core/stripe.h"
#include "../core/table.h"
#include "../core/wakeup.h"
#include "../sys/atomics.h"
#include "../sys/grace.h"
#include "../sys/lock.h"
#include "../sys/os.h"
#include "../sys/rcu.h"
#include "reclaim.h"

/* Polling spares inserts and removes from signalling. It is needed only if one is preempted. */
#define POLL_INTERVAL (MILLISECOND / 50)

/* Zero if the slot has another stamp. */
static uint64_t state_of_handle(const hantab *table, hantab_handle handle)
{
	struct entry entry;
	uint64_t state = 0;

	rcu_enter();
	if (entry_locate(table, handle, &entry))
		state = slot_state(entry.at.slot);
	rcu_leave();
	return state_stamp(state) == entry.stamp ? state : 0;
}

static enum outlook outlook_of(const hantab *table, uint64_t state)
{
	if (state_phase(state) != PHASE_DEAD)
		return OUTLOOK_DONE;
	if (state_is_held(state))
		return OUTLOOK_HELD;
	return table->defers_reuse ? OUTLOOK_UNDER_WAY : OUTLOOK_IMMINENT;
}

enum outlook look_at_entry(const hantab *table, hantab_handle handle)
{
	return outlook_of(table, state_of_handle(table, handle));
}

enum outlook look_at_slot(const hantab *table, hantab_handle handle)
{
	uint64_t state = state_of_handle(table, handle);

	return state_is_claimed(state) ? OUTLOOK_IMMINENT : outlook_of(table, state);
}

enum outlook look_at_table(const hantab *table, hantab_handle handle)
{
	size_t uncollected = count_uncollected(table);

	(void)handle;
	if (uncollected == 0)
		return OUTLOOK_DONE;
	return uncollected > count_held(table) ? OUTLOOK_UNDER_WAY : OUTLOOK_HELD;
}

uint64_t deadline_after(uint64_t timeout)
{
	uint64_t now;

	if (timeout == 0)
		return 0;
	now = os_now();
	return now + min_u64(timeout, NO_DEADLINE - now);
}

static bool has_worker(const hantab *table)
{
	return table->uses_worker && !load_relaxed(&table->work.wakeup->has_no_thread);
}

static bool falls_to_waiters(const hantab *table)
{
	return has_worker(table) ? table->is_polled
				 : table->defers_reuse && !table->destroys_at_once;
}

/*
 * For a table whose destructors no worker runs. Returns whether it reclaimed anything. It tries
 * even while the wait is for a hold, since the destructor of a ready value may release that hold.
 */
static bool reclaim_by_hand(hantab *table, uint64_t deadline)
{
	size_t count;

	if (!falls_to_waiters(table) || !mutex_lock_until(&table->reclaim.lock, deadline))
		return false;
	if (!has_worker(table))
		reclaim_catch_up(table, DROP_LOCK);
	count = reclaim_drain(table, SIZE_MAX, &(struct slice){ .deadline = deadline });
	mutex_unlock(&table->reclaim.lock);
	return count > 0;
}

/*
 * A slot is FREE a moment before it is on a free stack. This waits for that too, so that the
 * caller's next insert finds it.
 */
static void wait_for_freeing(hantab *table, uint64_t deadline)
{
	for (uint32_t i = 0; i < stripes_count(&table->stripes); i++) {
		_Atomic uint32_t *steps = &table->stripes.array[i].freeing_steps;
		/* Acquire, for free_slots. */
		uint32_t first = load_acquire(steps);

		while (first % 2 && os_now() < deadline) {
			uint32_t seen = progress_watch(table);

			if (load_acquire(steps) != first)
				break;
			progress_wait(table, seen, deadline);
		}
	}
}

static void wait_for_release(const hantab *table, hantab_handle handle, uint64_t deadline)
{
	struct event *release = progress_of_release(table, layout_index(&table->layout, handle));
	uint32_t seen = event_read(release);
	struct entry entry;
	bool is_held;

	rcu_enter();
	is_held = entry_locate(table, handle, &entry) &&
		  slot_request_release_signal(entry.at.slot, entry.stamp);
	rcu_leave();
	if (is_held)
		event_wait(release, seen, deadline);
}

static bool sleep_until_done(hantab *table, look_function *look, hantab_handle handle,
			     uint64_t deadline)
{
	for (bool has_tried = false;; has_tried = true) {
		uint32_t seen = progress_watch(table);
		enum outlook outlook = look(table, handle);

		/* For progress_is_watched. */
		if (outlook == OUTLOOK_UNDER_WAY &&
		    (table->inserts_per_turn || table->destroys_at_once) && heavy_fence())
			outlook = look(table, handle);
		if (outlook == OUTLOOK_DONE)
			return true;
		if (has_tried && os_now() >= deadline)
			return false;
		wakeup_resume(table);
		if (outlook == OUTLOOK_UNDER_WAY && table->uses_worker)
			wakeup_hurry(table->work.wakeup);
		if (outlook == OUTLOOK_IMMINENT)
			os_sleep(POLL_INTERVAL);
		else if (outlook == OUTLOOK_HELD && handle && !falls_to_waiters(table))
			wait_for_release(table, handle, deadline);
		else if (!reclaim_by_hand(table, deadline))
			progress_wait(table, seen, deadline);
	}
}

bool wait_until_done(hantab *table, look_function *look, hantab_handle handle, uint64_t deadline)
{
	bool is_done = look(table, handle) == OUTLOOK_DONE;
	int cancel;

	if (deadline == 0)
		return is_done;
	ASSERT(grace_may_wait());
	cancel = os_defer_cancel();
	is_done = is_done || sleep_until_done(table, look, handle, deadline);
	if (is_done)
		wait_for_freeing(table, deadline);
	os_restore_cancel(cancel);
	return is_done;
}

/* The table remembers the target, so that a caller who only asks is told OK in the end. */
uint64_t target_of_forgotten(hantab *table)
{
	size_t count = counter_sum(&table->stripes, COUNTER_FORGOTTEN);
	/* Acquire, for the release below: the target is late enough for that count. */
	bool is_known = load_acquire(&table->forgotten.count) == count;
	uint64_t target = load_relaxed(&table->forgotten.target);

	if (!is_known) {
		uint64_t earlier = target;

		target = grace_target();
		while (earlier < target && !cas_relaxed(&table->forgotten.target, &earlier, target))
			continue;
		store_release(&table->forgotten.count, count);
	}
	return target;
}
