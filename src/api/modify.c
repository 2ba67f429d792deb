/*
 * The lock on each entry, and the calls that run under it.
 *
 * A thread that finds the lock taken sets STATE_WAITERS and sleeps on the state word. An unlock
 * clears the flag and wakes one sleeper, which takes on the duty to wake the next. It sets the flag
 * again when it sleeps or gets the lock, and wakes another sleeper if it gives up.
 */
#include "../core/entry.h"
#include "../core/page.h"
#include "../core/slot.h"
#include "../reclaim/dispose.h"
#include "../reclaim/holders.h"
#include "../sys/atomics.h"
#include "../sys/os.h"
#include "../sys/rcu.h"
#include "../sys/sanitizer.h"
#include "../sys/thread.h"

#ifndef SPINS_BEFORE_SLEEP
#define SPINS_BEFORE_SLEEP 12
#endif

/* For a thread that has slept, and has now got the lock or given up. */
static void pass_wakeup_on(struct slot *slot, bool has_lock)
{
	if (!has_lock)
		os_wake(slot_futex(slot), 1);
	else if (state_references(slot_peek(slot)) > 1)
		slot_request_wakeup(slot);
}

/* Waits holding a reference, which keeps the slot in place. A section would stall every table. */
static SLOW_PATH hantab_status wait_for_lock(hantab *table, hantab_handle handle,
					     enum access access, struct entry *entry)
{
	hantab_status status = hold_take(table, handle, access, HOLD_REFERENCE, entry);
	ck_backoff_t delay = BACKOFF_START;
	int spins = SPINS_BEFORE_SLEEP;
	bool has_slept = false;
	uint64_t state;

	if (status != HANTAB_OK)
		return status;
	while ((status = slot_hold(entry->at.slot, entry->stamp, access, HOLD_LOCK)) ==
	       HANTAB_EBUSY) {
		if (spins > 0) {
			spins--;
			back_off(&delay);
		} else if ((state = slot_request_wakeup(entry->at.slot))) {
			os_wait(slot_futex(entry->at.slot), (uint32_t)state, NO_DEADLINE);
			has_slept = true;
		}
	}
	if (has_slept)
		pass_wakeup_on(entry->at.slot, status == HANTAB_OK);
	hold_drop(table, entry, HOLD_REFERENCE);
	return status;
}

static hantab_status lock_entry(hantab *table, hantab_handle handle, enum access access,
				struct entry *entry)
{
	hantab_status status;

	/* No thread ever holds two locks, so no two threads can wait for each other. */
	if (this_thread()->is_modifying)
		return HANTAB_EDEADLK;
	status = hold_take(table, handle, access, HOLD_LOCK, entry);
	return status == HANTAB_EBUSY ? wait_for_lock(table, handle, access, entry) : status;
}

static void unlock_entry(hantab *table, const struct entry *entry)
{
	ASSERT(state_has(slot_peek(entry->at.slot), STATE_LOCKED));
	/* The section keeps the slot's page there for the wake-up. */
	rcu_enter();
	if (state_has(hold_drop(table, entry, HOLD_LOCK), STATE_WAITERS))
		os_wake(slot_futex(entry->at.slot), 1);
	rcu_leave();
}

static hantab_status modify(hantab *table, hantab_handle handle, enum access access,
			    void (*change)(void *value, void *arg), void *arg)
{
	struct holders *holders;
	hantab_status status;
	struct entry entry;
	void *value;

	if (!table || !change)
		return HANTAB_EINVAL;
	status = lock_entry(table, handle, access, &entry);
	if (status != HANTAB_OK)
		return status;
	this_thread()->is_modifying = true;
	value = hold_value(table, entry.at, &holders);
	msan_note_arguments();
	change(value, arg);
	this_thread()->is_modifying = false;
	if (holders)
		holders_leave(table, holders);
	unlock_entry(table, &entry);
	return HANTAB_OK;
}

hantab_status hantab_modify(hantab *table, hantab_handle handle,
			    void (*change)(void *value, void *arg), void *arg)
{
	return modify(table, handle, ACCESS_HANDLE, change, arg);
}

hantab_status hantab_key_modify(const hantab_key *key, void (*change)(void *value, void *arg),
				void *arg)
{
	return key ? modify(key->table, key->handle, ACCESS_KEY, change, arg) : HANTAB_EINVAL;
}

hantab_status hantab_copy_out(hantab *table, hantab_handle handle, void *out, size_t size)
{
	hantab_status status;
	struct entry entry;

	if (!table || !out || size != storage_size(table))
		return HANTAB_EINVAL;
	status = lock_entry(table, handle, ACCESS_ANY, &entry);
	if (status != HANTAB_OK)
		return status;
	storage_read(table, slot_value(entry.at.slot), out);
	unlock_entry(table, &entry);
	return HANTAB_OK;
}
