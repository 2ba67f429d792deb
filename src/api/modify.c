/*
 * The lock on each entry, and the calls that run under it.
 *
 * A thread that finds the lock taken sets STATE_WAITERS and sleeps on the state word. An unlock
 * clears the flag and wakes one sleeper, which takes on the duty to wake the next. It sets the flag
 * again when it sleeps or gets the lock, and wakes another sleeper if it gives up.
 *
 * No two threads can wait for each other. Only hantab_modify_many holds more than one lock, all in
 * one table, and it takes them in the order of their indexes. A callback may take none.
 */
#include "../reclaim/dispose.h"
#include "../reclaim/reclaim.h"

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
					     enum access access, struct entry *entry, ticket *held)
{
	ticket waiting;
	hantab_status status = hold_take(table, handle, access, HOLD_REFERENCE, entry, &waiting);
	ck_backoff_t delay = BACKOFF_START;
	int spins = SPINS_BEFORE_SLEEP;
	bool has_slept = false;
	uint64_t state = 0;

	if (status != HANTAB_OK)
		return status;
	while ((status = slot_hold(entry->at.slot, entry->stamp, access, HOLD_LOCK, &state)) ==
	       HANTAB_EBUSY) {
		if (spins > 0) {
			spins--;
			back_off(&delay);
		} else if ((state = slot_request_wakeup(entry->at.slot))) {
			os_wait(slot_futex(entry->at.slot), (uint32_t)state, NO_DEADLINE);
			has_slept = true;
		}
	}
	*held = ticket_for(state);
	if (has_slept)
		pass_wakeup_on(entry->at.slot, status == HANTAB_OK);
	hold_drop(table, entry, HOLD_REFERENCE, waiting);
	return status;
}

static hantab_status lock_entry(hantab *table, hantab_handle handle, enum access access,
				struct entry *entry, ticket *held)
{
	hantab_status status;

	if (this_thread()->is_modifying)
		return HANTAB_EDEADLK;
	status = hold_take(table, handle, access, HOLD_LOCK, entry, held);
	return status == HANTAB_EBUSY ? wait_for_lock(table, handle, access, entry, held) : status;
}

static void unlock_entry(hantab *table, const struct entry *entry, ticket held)
{
	ASSERT(state_has(slot_peek(entry->at.slot), STATE_LOCKED));
	/* The section keeps the slot's page there for the wake-up. */
	rcu_enter();
	if (state_has(hold_drop(table, entry, HOLD_LOCK, held), STATE_WAITERS))
		os_wake(slot_futex(entry->at.slot), 1);
	rcu_leave();
}

static void begin_change(void)
{
	this_thread()->is_modifying = true;
	/* Getting the lock may have ended an old value, whose destructor must take no lock now. */
	reclaim_finish_call();
	msan_note_arguments();
}

static hantab_status modify(hantab *table, hantab_handle handle, enum access access,
			    void (*change)(void *value, void *arg), void *arg)
{
	hantab_status status;
	struct entry entry;
	ticket held;

	if (!table || !change)
		return HANTAB_EINVAL;
	status = lock_entry(table, handle, access, &entry, &held);
	if (status == HANTAB_OK) {
		void *value = hold_value(table, entry.at, &held);

		begin_change();
		change(value, arg);
		this_thread()->is_modifying = false;
		unlock_entry(table, &entry, held);
	}
	reclaim_finish_call();
	return status;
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

/* One of the entries of a hantab_modify_many. */
struct member {
	hantab_handle handle;
	size_t position; /* in the caller's array */
	struct entry entry;
	ticket held;
};

static bool is_locked_before(const struct layout *layout, hantab_handle a, hantab_handle b)
{
	uint32_t index_a = layout_index(layout, a);
	uint32_t index_b = layout_index(layout, b);

	return index_a != index_b ? index_a < index_b : a < b;
}

/* Puts the handles in the order of locking. False if one comes twice. */
static bool sort_members(const hantab *table, const hantab_handle *handles, size_t count,
			 struct member *members)
{
	for (size_t i = 0; i < count; i++) {
		size_t place = i;

		for (; place > 0 &&
		       is_locked_before(&table->layout, handles[i], members[place - 1].handle);
		     place--)
			members[place] = members[place - 1];
		if (place > 0 && members[place - 1].handle == handles[i])
			return false;
		members[place] = (struct member){ .handle = handles[i], .position = i };
	}
	return true;
}

/* A remove ignores the lock, so an entry may have died while we waited for a later one. */
static bool are_all_live(const struct member *members, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (!state_is_live(slot_peek(members[i].entry.at.slot), members[i].entry.stamp))
			return false;
	}
	return true;
}

static void change_members(hantab *table, struct member *members, size_t count,
			   void (*change)(void *const *values, void *arg), void *arg)
{
	void *values[HANTAB_MODIFY_MAX];

	for (size_t i = 0; i < count; i++)
		values[members[i].position] =
			hold_value(table, members[i].entry.at, &members[i].held);
	msan_note_write(values, count * sizeof *values);
	begin_change();
	change(values, arg);
	this_thread()->is_modifying = false;
}

hantab_status hantab_modify_many(hantab *table, const hantab_handle *handles, size_t count,
				 void (*change)(void *const *values, void *arg), void *arg)
{
	struct member members[HANTAB_MODIFY_MAX];
	hantab_status status = HANTAB_OK;
	size_t locked = 0;

	if (!table || !change || count > HANTAB_MODIFY_MAX || (count > 0 && !handles) ||
	    !sort_members(table, handles, count, members))
		return HANTAB_EINVAL;
	if (this_thread()->is_modifying)
		return HANTAB_EDEADLK;
	while (locked < count &&
	       (status = lock_entry(table, members[locked].handle, ACCESS_HANDLE,
				    &members[locked].entry, &members[locked].held)) == HANTAB_OK)
		locked++;
	if (status == HANTAB_OK && !are_all_live(members, count))
		status = HANTAB_ESTALE;
	if (status == HANTAB_OK)
		change_members(table, members, count, change, arg);
	while (locked-- > 0)
		unlock_entry(table, &members[locked].entry, members[locked].held);
	reclaim_finish_call();
	return status;
}

hantab_status hantab_copy_out(hantab *table, hantab_handle handle, void *out, size_t size)
{
	hantab_status status;
	struct entry entry;
	ticket held;

	if (!table || !out || size != storage_size(table))
		return HANTAB_EINVAL;
	status = lock_entry(table, handle, ACCESS_ANY, &entry, &held);
	if (status == HANTAB_OK) {
		storage_read(table, slot_value(entry.at.slot), out);
		unlock_entry(table, &entry, held);
	}
	reclaim_finish_call();
	return status;
}
