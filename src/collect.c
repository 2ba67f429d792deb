/* Reclaiming on the caller's thread. */
#include "reclaim.h"

hantab_status hantab_collect(hantab *table)
{
	struct litter litter = { 0 };
	int cancel;

	if (!table)
		return HANTAB_EINVAL;
	if (!thread_may_wait())
		return HANTAB_EDEADLK;

	cancel = os_defer_cancel();
	mutex_lock(&table->reclaim.lock);
	/* Old directories can share this grace period, but are not worth waiting for a grower. */
	if (mutex_try_lock(&table->growth.lock)) {
		directory_drop_outgrown(&table->directory, &litter);
		mutex_unlock(&table->growth.lock);
	}
	reclaim_all(table);
	directory_free_litter(&table->directory, litter, &table->memory);
	mutex_unlock(&table->reclaim.lock);
	os_restore_cancel(cancel);
	return HANTAB_OK;
}

size_t hantab_poll(hantab *table, size_t limit)
{
	size_t count = 0;
	size_t before;
	int cancel;

	/* Whoever has the lock may be waiting for readers. */
	if (!table || !table->uses_thread || !thread_may_wait() ||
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
