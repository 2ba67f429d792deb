/* References and keys: the calls that keep a value outside a section. */
#include "../alloc/alloc.h"
#include "../reclaim/dispose.h"
#include "../reclaim/reclaim.h"

/*
 * Asks for the slot's line in exclusive mode. Otherwise the load and the compare-and-swap would
 * each fetch it from the thread that wrote it last.
 */
HOT_PATH bool locate_to_write(const hantab *table, hantab_handle handle, struct entry *entry)
{
	if (unlikely(!fast_locate(table, handle, entry)))
		return false;
	prefetch_to_write(entry->at.slot);
	return true;
}

static SLOW_PATH hantab_status fill_ref(hantab *table, hantab_handle handle, struct slot_ref at,
					ticket held, hantab_ref *ref)
{
	void *value = hold_value(table, at, &held);

	*ref = (hantab_ref){ value, handle, table, held };
	reclaim_finish_call();
	return HANTAB_OK;
}

static SLOW_PATH hantab_status acquire(hantab *table, hantab_handle handle, hantab_ref *ref)
{
	hantab_status status = HANTAB_EINVAL;
	struct entry entry;
	ticket held;

	if (unlikely(!ref))
		return HANTAB_EINVAL;
	msan_note_write(ref, sizeof *ref);
	if (likely(table))
		status = hold_take(table, handle, ACCESS_ANY, HOLD_REFERENCE, &entry, &held);
	if (likely(status == HANTAB_OK))
		return fill_ref(table, handle, entry.at, held, ref);
	*ref = (hantab_ref){ 0 };
	return status;
}

hantab_status hantab_acquire(hantab *table, hantab_handle handle, hantab_ref *ref)
{
	struct section section;
	struct entry entry;
	bool is_held;
	void *value;

	if (unlikely(!table || !ref) || !rcu_try_enter(&section))
		return acquire(table, handle, ref);
	is_held = locate_to_write(table, handle, &entry) &&
		  slot_try_acquire_plain(entry.at.slot, (uint32_t)entry.stamp);
	rcu_leave_entered(section);
	if (unlikely(!is_held))
		return acquire(table, handle, ref);
	/* As in hold_value. */
	value = slot_value(entry.at.slot);
	if (unlikely(state_has(slot_peek(entry.at.slot), STATE_REPLACED)))
		return fill_ref(table, handle, entry.at, TICKET_PLAIN, ref);
	*ref = (hantab_ref){ value, handle, table, TICKET_PLAIN };
	return HANTAB_OK;
}

hantab_status hantab_ref_copy(const hantab_ref *ref, hantab_ref *copy)
{
	hantab_status status = HANTAB_EINVAL;
	struct entry entry;
	uint64_t before = 0;

	/* A copy onto itself would count a reference that nobody has. */
	if (!copy || copy == ref)
		return HANTAB_EINVAL;
	rcu_enter();
	if (ref && ref->table && entry_locate(ref->table, ref->handle, &entry))
		status = slot_hold_again(entry.at.slot, entry.stamp, &before);
	if (state_has(before, STATE_REPLACED) && ref->table->destructor)
		holders_recount(ref->table, entry.at, (ticket)ref->reserved, 1);
	rcu_leave();
	*copy = status == HANTAB_OK ? *ref : (hantab_ref){ 0 };
	msan_note_write(copy, sizeof *copy);
	return status;
}

static SLOW_PATH void release(hantab *table, hantab_handle handle, ticket held)
{
	struct entry entry;

	rcu_enter();
	if (entry_locate(table, handle, &entry))
		hold_drop(table, &entry, HOLD_REFERENCE, held);
	rcu_leave();
	reclaim_finish_call();
}

HOT_PATH bool fast_release(const hantab *table, hantab_handle handle)
{
	struct section section;
	struct entry entry;
	bool is_done;

	if (!rcu_try_enter(&section))
		return false;
	is_done = locate_to_write(table, handle, &entry) &&
		  slot_try_release_plain(entry.at.slot, (uint32_t)entry.stamp);
	rcu_leave_entered(section);
	return likely(is_done);
}

void hantab_release(hantab_ref *ref)
{
	hantab_ref held;

	if (unlikely(!ref || !ref->table))
		return;
	/* Zeroed first, because *ref may be inside the very value that it keeps alive. */
	held = *ref;
	*ref = (hantab_ref){ 0 };
	if (unlikely(!fast_release(held.table, held.handle)))
		release(held.table, held.handle, (ticket)held.reserved);
}

hantab_status hantab_share(const hantab_ref *ref)
{
	hantab_status status = HANTAB_EINVAL;
	struct entry entry;

	rcu_enter();
	if (ref && ref->table && entry_locate(ref->table, ref->handle, &entry))
		status = slot_share(entry.at.slot, entry.stamp);
	rcu_leave();
	return status;
}

/* The calls that use a key are beside their twins that take a handle. */
hantab_status hantab_own(hantab *table, hantab_handle handle, hantab_key *key)
{
	hantab_status status = HANTAB_ESTALE;
	struct entry entry;

	if (!key)
		return HANTAB_EINVAL;
	*key = (hantab_key){ 0 };
	msan_note_write(key, sizeof *key);
	if (!table)
		return HANTAB_EINVAL;
	rcu_enter();
	if (entry_locate(table, handle, &entry))
		status = slot_add_key(entry.at.slot, entry.stamp);
	if (status == HANTAB_OK)
		*key = (hantab_key){ slot_value(entry.at.slot), handle, table, 0 };
	status = entry_status(table, handle, status);
	rcu_leave();
	return status;
}
