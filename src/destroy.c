/*
 * Ending a table.
 *
 * No new call starts during a destroy, but two kinds may be under way: an acquire that has not yet
 * counted itself, inside its caller's section, and a release that has uncounted itself and is still
 * disposing of the slot, inside its own. So: wait for readers, look for holds, and wait again.
 */
#include "create.h"
#include "debug.h"
#include "rcu.h"
#include "reclaim.h"
#include "reclaimer.h"
#include "remove.h"

/* Moves *index up to the first slot that is held, if there is one. */
static bool find_hold(const hantab *table, uint32_t *index)
{
	uint32_t limit = directory_limit(&table->directory);

	rcu_enter();
	while (*index < limit &&
	       !state_is_held(slot_state(directory_slot(&table->directory, *index))))
		++*index;
	rcu_leave();
	return *index < limit;
}

/* A hold may belong to a removed value, whose destructor will release it. */
static bool settle_holds(hantab *table)
{
	uint32_t index = 0;

	reclaim_all(table);
	while (find_hold(table, &index)) {
		/* Going on from the last hold keeps a long chain of them linear. */
		do {
			if (!reclaim_all(table))
				return false;
		} while (find_hold(table, &index));
		/* Those destructors may have taken holds behind the scan. */
		index = 0;
	}
	return true;
}

/* For a table with no holds. Did it run a destructor? */
static bool destroy_values(hantab *table)
{
	size_t before = table->reclaim.destructors_run;
	uint32_t index = 0;

	/* Lets releases finish. After that, nobody is left who could see a value. */
	rcu_wait_for_readers();
	reclaim_gather(table);
	reclaim_promote(table);
	reclaim_drain(table, SIZE_MAX);
	/* One at a time, so that a destructor finds the other entries as it would at any time. */
	do
		reclaim_own_unread(table);
	while (table->destructor && remove_next(table, &index, ACCESS_ANY, NULL));
	return table->reclaim.destructors_run != before;
}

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

hantab_status hantab_destroy(hantab *table)
{
	hantab_status status;
	int cancel;

	if (!table)
		return HANTAB_OK;
	if (rcu_in_section() || this_thread()->is_modifying || thread_in_destructor_of(table))
		return HANTAB_EDEADLK;

	cancel = os_defer_cancel();
	mutex_lock(&table->reclaim.lock);
	status = empty_table(table);
	if (status == HANTAB_OK && table->uses_thread)
		reclaimer_remove_table(table);
	mutex_unlock(&table->reclaim.lock);
	if (status == HANTAB_OK)
		table_free(table);
	os_restore_cancel(cancel);
	return status;
}
