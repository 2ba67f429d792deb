/* Collect, poll and wait: the calls that see removed values through to their destructors. */
#include "../core/directory.h"
#include "../core/entry.h"
#include "../core/table.h"
#include "../core/wakeup.h"
#include "../reclaim/reclaim.h"
#include "../reclaim/wait.h"
#include "../sys/grace.h"
#include "../sys/lock.h"
#include "../sys/os.h"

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
	struct slice slice = { .deadline = NO_DEADLINE, .sharing = SKIP_IF_BUSY };
	size_t count = 0;
	size_t before;
	int cancel;

	/* Only try the lock: poll never waits for readers, and its holder may be doing so. */
	if (!table || !table->uses_worker || !grace_may_wait() ||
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
