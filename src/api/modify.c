/* The lock on each entry, and the calls that run under it. */
#include "../core/entry.h"
#include "../core/slot.h"
#include "../reclaim/dispose.h"
#include "../sys/atomics.h"
#include "../sys/os.h"
#include "../sys/thread.h"

#ifndef SPINS_BEFORE_SLEEP
#define SPINS_BEFORE_SLEEP 12
#endif
#define FUTEX_COUNT 64U

/* Waiters sleep on these shared words, because a slot's page may be gone by the wake-up. */
static struct {
	_Alignas(CACHE_LINE) _Atomic uint32_t unlocks;
} futexes[FUTEX_COUNT];

static _Atomic uint32_t *futex_of(const struct slot *slot)
{
	return &futexes[(uintptr_t)slot / sizeof *slot % FUTEX_COUNT].unlocks;
}

static void sleep_until_unlocked(struct slot *slot)
{
	_Atomic uint32_t *futex = futex_of(slot);
	uint32_t unlocks = load_relaxed(futex);

	if (slot_await_unlock(slot))
		os_wait(futex, unlocks);
}

/* Waits holding a reference, which keeps the slot in place. A section would stall every table. */
static SLOW_PATH hantab_status wait_for_lock(hantab *table, hantab_handle handle,
					     enum access access, struct entry *entry)
{
	hantab_status status = hold_take(table, handle, access, HOLD_REFERENCE, entry);
	ck_backoff_t delay = BACKOFF_START;
	int spins = SPINS_BEFORE_SLEEP;

	if (status != HANTAB_OK)
		return status;
	while ((status = slot_hold(entry->at.slot, entry->stamp, access, HOLD_LOCK)) ==
	       HANTAB_EBUSY) {
		if (spins > 0) {
			spins--;
			back_off(&delay);
		} else {
			sleep_until_unlocked(entry->at.slot);
		}
	}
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
	_Atomic uint32_t *futex = futex_of(entry->at.slot);

	ASSERT(state_has(slot_peek(entry->at.slot), STATE_LOCKED));
	if (state_has(hold_drop(table, entry, HOLD_LOCK), STATE_WAITERS)) {
		add_relaxed(futex, 1);
		os_wake(futex);
	}
}

static hantab_status modify(hantab *table, hantab_handle handle, enum access access,
			    void (*change)(void *value, void *arg), void *arg)
{
	hantab_status status;
	struct entry entry;

	if (!table || !change)
		return HANTAB_EINVAL;
	status = lock_entry(table, handle, access, &entry);
	if (status != HANTAB_OK)
		return status;
	this_thread()->is_modifying = true;
	change(slot_value(entry.at.slot), arg);
	this_thread()->is_modifying = false;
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
