/*
 * Ending a table.
 *
 * No new call starts during a destroy, but two kinds may be under way: an acquire that has not yet
 * counted itself, and a release that has uncounted itself and is still disposing of the slot. Both
 * are inside sections. So: wait for readers, look for holds, and wait for readers again.
 */
#include "create.h"
#include "dispose.h"
#include "reclaim.h"

/* Inside a section, as are all reads of the directory. */
static uint64_t state_at(const hantab *table, uint32_t index)
{
	/* Acquire, for slot_drop: a holder's last touch of the slot comes before it is freed. */
	return load_acquire(&directory_slot(&table->directory, index)->state);
}

/* Moves *index up to the first slot that is held, if there is one. */
static bool find_hold(const hantab *table, uint32_t *index)
{
	uint32_t limit = directory_limit(&table->directory);

	rcu_enter();
	while (*index < limit && !state_is_held(state_at(table, *index)))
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
		if (!reclaim_all(table))
			return !find_hold(table, &index);
	}
	return true;
}

/* Kills the first live entry at or after *index. */
static bool kill_next(hantab *table, uint32_t *index)
{
	uint32_t limit = directory_limit(&table->directory);
	bool killed = false;

	rcu_enter();
	for (; !killed && *index < limit; ++*index) {
		struct claim entry = { directory_slot(&table->directory, *index), *index };
		uint64_t state;

		killed = slot_kill(entry.slot, slot_stamp(entry.slot), &state) == HANTAB_OK;
		if (killed)
			dispose_killed(table, entry, state);
	}
	rcu_leave();
	return killed;
}

/* One at a time, so that a destructor finds the other entries as it would at any other time. */
static bool destroy_entries(hantab *table)
{
	uint32_t index = 0;
	bool any = false;

	reclaim_own_unread(table);
	while (table->destructor && kill_next(table, &index)) {
		reclaim_own_unread(table);
		any = true;
	}
	return any;
}

static hantab_status empty_table(hantab *table)
{
	bool ran_destructors;

	/* Destructors may insert and acquire, so this goes on until a pass has run none. */
	do {
		if (!settle_holds(table))
			return HANTAB_EBUSY;
		/* Lets releases finish. After that, nobody is left who could see a value. */
		rcu_wait_for_readers();
		ran_destructors = reclaim_gather(table).any;
		reclaim_promote(table);
		reclaim_drain(table, SIZE_MAX);
		ran_destructors |= destroy_entries(table);
	} while (ran_destructors);
	return HANTAB_OK;
}

hantab_status hantab_destroy(hantab *table)
{
	hantab_status status;
	int cancel;

	if (!table)
		return HANTAB_OK;
	if (rcu_in_section() || thread_in_destructor_of(table))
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
