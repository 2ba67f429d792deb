/* hantab_collect and hantab_poll: reclaiming on the caller's thread. */
#include "../core/directory.h"
#include "../core/table.h"
#include "../reclaim/reclaim.h"
#include "../sys/lock.h"
#include "../sys/os.h"
#include "../sys/thread.h"

hantab_status hantab_collect(hantab *table)
{
	struct deferred_free deferred = { 0 };
	int cancel;

	if (!table)
		return HANTAB_EINVAL;
	if (!thread_may_wait())
		return HANTAB_EDEADLK;

	cancel = os_defer_cancel();
	mutex_lock(&table->reclaim.lock);
	/* Old directories can use this grace period too, but are not worth waiting for the lock. */
	if (mutex_try_lock(&table->growth.lock)) {
		directory_drop_outgrown(&table->directory, &deferred);
		mutex_unlock(&table->growth.lock);
	}
	reclaim_all(table);
	directory_free_deferred(&table->directory, deferred, &table->memory);
	mutex_unlock(&table->reclaim.lock);
	os_restore_cancel(cancel);
	return HANTAB_OK;
}

size_t hantab_poll(hantab *table, size_t limit)
{
	size_t count = 0;
	size_t before;
	int cancel;

	/* Only try the lock: poll never waits for readers, and its holder may be doing so. */
	if (!table || !table->uses_worker || !thread_may_wait() ||
	    !mutex_try_lock(&table->reclaim.lock))
		return 0;
	cancel = os_defer_cancel();
	before = table->reclaim.destructors_run;
	/* A detached copy has no destructor, and so does not count. */
	while (count < limit && reclaim_drain(table, limit - count) > 0)
		count = table->reclaim.destructors_run - before;
	mutex_unlock(&table->reclaim.lock);
	os_restore_cancel(cancel);
	return count;
}
