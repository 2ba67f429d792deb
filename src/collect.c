/* Reclaiming on the caller's thread. */
#include "reclaim.h"

hantab_status hantab_collect(hantab *table)
{
	struct page_array *outgrown = NULL;
	int cancel;

	if (!table)
		return HANTAB_EINVAL;
	if (!thread_may_wait())
		return HANTAB_EDEADLK;

	cancel = os_defer_cancel();
	mutex_lock(&table->reclaim.lock);
	/* Old directories can share this grace period, but are not worth waiting for a grower. */
	if (mutex_try_lock(&table->growth.lock)) {
		outgrown = directory_take_outgrown(&table->directory);
		mutex_unlock(&table->growth.lock);
	}
	reclaim_all(table);
	directory_free_arrays(outgrown, &table->memory);
	mutex_unlock(&table->reclaim.lock);
	os_restore_cancel(cancel);
	return HANTAB_OK;
}
