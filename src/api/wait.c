/* Collect, poll and wait: the calls that see removed values through to their destructors. */
#include "../core/wakeup.h"
#include "../reclaim/reclaim.h"
#include "../sys/grace.h"
#include "api.h"

enum outlook {
	OUTLOOK_DONE,
	OUTLOOK_HELD,	   /* nothing can happen until a hold ends */
	OUTLOOK_UNDER_WAY, /* it needs only readers to leave and destructors to run */
	OUTLOOK_IMMINENT   /* another call is about to finish it, but will signal nothing */
};

/* Says how near a wait is to its goal. */
typedef enum outlook look_function(const hantab *table, hantab_handle handle);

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

/* Done once the entry of this handle is not DEAD. */
static enum outlook look_at_entry(const hantab *table, hantab_handle handle)
{
	return outlook_of(table, state_of_handle(table, handle));
}

/* Done once the slot is neither DEAD nor claimed under this handle. */
static enum outlook look_at_slot(const hantab *table, hantab_handle handle)
{
	uint64_t state = state_of_handle(table, handle);

	return state_is_claimed(state) ? OUTLOOK_IMMINENT : outlook_of(table, state);
}

/* Done once no value is uncollected. */
static enum outlook look_at_table(const hantab *table, hantab_handle handle)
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
	return uses_worker(table) && !load_relaxed(&table->work.wakeup->has_no_thread);
}

static bool falls_to_waiters(const hantab *table)
{
	return has_worker(table) ? !worker_destroys(table)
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
		/* Acquire, for free_onto_stripe. */
		uint32_t first = load_acquire(steps);

		while (first % 2 && os_now() < deadline) {
			uint32_t seen = progress_watch(table);

			if (load_acquire(steps) != first)
				break;
			event_wait(&table->progress, seen, deadline);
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
		if (outlook == OUTLOOK_UNDER_WAY && uses_worker(table))
			wakeup_hurry(table->work.wakeup);
		if (outlook == OUTLOOK_IMMINENT)
			os_sleep(POLL_INTERVAL);
		else if (outlook == OUTLOOK_HELD && handle && !falls_to_waiters(table))
			wait_for_release(table, handle, deadline);
		else if (!reclaim_by_hand(table, deadline))
			event_wait(&table->progress, seen, deadline);
	}
}

static bool wait_until_done(hantab *table, look_function *look, hantab_handle handle,
			    uint64_t deadline)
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

bool wait_for_slot(hantab *table, hantab_handle handle, uint64_t deadline)
{
	return wait_until_done(table, look_at_slot, handle, deadline);
}

/*
 * The grace period after which no reader can see a value that had no destructor, or zero if there
 * is none. The table remembers it, so that a caller who only asks is told OK in the end.
 */
static uint64_t target_of_forgotten(hantab *table)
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

hantab_status hantab_collect(hantab *table)
{
	struct deferred_free deferred = { 0 };
	bool is_flush;
	int cancel;

	if (!table)
		return HANTAB_EINVAL;
	if (!grace_may_wait())
		return HANTAB_EDEADLK;

	cancel = os_defer_cancel();
	mutex_lock(&table->reclaim.lock);
	/* Old directories can use this grace period too, but are not worth waiting for the lock. */
	if (mutex_try_lock(&table->growth.lock)) {
		directory_drop_outgrown(&table->directory, &deferred);
		mutex_unlock(&table->growth.lock);
	}
	/* So that wait_all knows that this wait has covered them. */
	target_of_forgotten(table);
	/* Threads that collect can keep the worker from ever getting the lock. */
	is_flush = load_relaxed(&table->work.must_flush);
	reclaim_catch_up(table, DROP_LOCK);
	reclaim_drain(table, SIZE_MAX, UNLIMITED_SLICE);
	if (is_flush)
		store_relaxed(&table->work.must_flush, false);
	directory_free_after_readers(&table->directory, deferred, &table->memory);
	mutex_unlock(&table->reclaim.lock);
	os_restore_cancel(cancel);
	return HANTAB_OK;
}

size_t hantab_poll(hantab *table, size_t limit)
{
	struct slice slice = { .deadline = NO_DEADLINE, .deference = SKIP_IF_BUSY };
	size_t count = 0;
	size_t before;
	int cancel;

	/* Only try the lock: poll never waits for readers, and its holder may be doing so. */
	if (!table || !uses_worker(table) || !grace_may_wait() ||
	    !mutex_try_lock(&table->reclaim.lock))
		return 0;
	cancel = os_defer_cancel();
	wakeup_resume(table);
	before = load_relaxed(&table->reclaim.destructors_run);
	/* A detached copy has no destructor, and so does not count. */
	for (bool has_more = true; has_more && count < limit;) {
		has_more = reclaim_drain(table, limit - count, &slice) >= limit - count;
		count = load_relaxed(&table->reclaim.destructors_run) - before;
	}
	mutex_unlock(&table->reclaim.lock);
	os_restore_cancel(cancel);
	return count;
}

hantab_status hantab_wait(hantab *table, hantab_handle handle, uint64_t timeout_ns)
{
	hantab_status status;

	if (!table || !(table->defers_reuse || table->destroys_at_once))
		return HANTAB_EINVAL;
	if (timeout_ns > 0 && !grace_may_wait())
		return HANTAB_EDEADLK;
	status = entry_status_of(table, handle);
	if (status != HANTAB_ESTALE)
		return status == HANTAB_EUNKNOWN ? status : HANTAB_EBUSY;
	return wait_until_done(table, look_at_entry, handle, deadline_after(timeout_ns))
		       ? HANTAB_OK
		       : HANTAB_ETIMEDOUT;
}

hantab_status hantab_wait_all(hantab *table, uint64_t timeout_ns)
{
	uint64_t deadline = deadline_after(timeout_ns);

	if (!table)
		return HANTAB_EINVAL;
	if (timeout_ns > 0 && !grace_may_wait())
		return HANTAB_EDEADLK;
	if (wait_until_done(table, look_at_table, HANTAB_NONE, deadline) &&
	    (table->destroys_at_once ||
	     grace_wait_until(target_of_forgotten(table), AT_ONCE, deadline)))
		return HANTAB_OK;
	return HANTAB_ETIMEDOUT;
}
