/* References, keys and replace: the calls that keep or change a live entry's value. */
#include "../alloc/fast_path.h"
#include "../core/entry.h"
#include "../core/slot.h"
#include "../core/table.h"
#include "../reclaim/dispose.h"
#include "../reclaim/old_value.h"
#include "../sys/atomics.h"
#include "../sys/rcu.h"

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

static SLOW_PATH hantab_status acquire(hantab *table, hantab_handle handle, hantab_ref *ref)
{
	hantab_status status = HANTAB_EINVAL;
	struct entry entry;

	if (unlikely(!ref))
		return HANTAB_EINVAL;
	if (likely(table))
		status = hold_take(table, handle, ACCESS_ANY, HOLD_REFERENCE, &entry);
	if (likely(status == HANTAB_OK))
		*ref = (hantab_ref){ slot_value(entry.at.slot), handle, table, 0 };
	else
		*ref = (hantab_ref){ 0 };
	return status;
}

hantab_status hantab_acquire(hantab *table, hantab_handle handle, hantab_ref *ref)
{
	struct section section;
	struct entry entry;
	bool is_held;

	if (unlikely(!table || !ref) || !rcu_try_enter(&section))
		return acquire(table, handle, ref);
	is_held = locate_to_write(table, handle, &entry) &&
		  slot_try_acquire_plain(entry.at.slot, (uint32_t)entry.stamp);
	rcu_leave_entered(section);
	if (unlikely(!is_held))
		return acquire(table, handle, ref);
	*ref = (hantab_ref){ slot_value(entry.at.slot), handle, table, 0 };
	return HANTAB_OK;
}

hantab_status hantab_ref_copy(const hantab_ref *ref, hantab_ref *copy)
{
	hantab_status status = HANTAB_EINVAL;
	struct entry entry;

	/* A copy onto itself would count a reference that nobody has. */
	if (!copy || copy == ref)
		return HANTAB_EINVAL;
	rcu_enter();
	if (ref && ref->table && entry_locate(ref->table, ref->handle, &entry))
		status = slot_hold_again(entry.at.slot, entry.stamp);
	rcu_leave();
	*copy = status == HANTAB_OK ? *ref : (hantab_ref){ 0 };
	return status;
}

static SLOW_PATH void release(hantab *table, hantab_handle handle)
{
	struct entry entry;

	rcu_enter();
	if (entry_locate(table, handle, &entry))
		hold_drop(table, &entry, HOLD_REFERENCE);
	rcu_leave();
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
		release(held.table, held.handle);
}

/* The calls that use a key are beside their twins that take a handle. */
hantab_status hantab_own(hantab *table, hantab_handle handle, hantab_key *key)
{
	hantab_status status = HANTAB_ESTALE;
	struct entry entry;

	if (!key)
		return HANTAB_EINVAL;
	*key = (hantab_key){ 0 };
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

static hantab_status replace_held(hantab *table, hantab_handle handle, const struct entry *entry,
				  void *pointer)
{
	hantab_status status = HANTAB_OK;
	void *value = pointer;
	record_id record = 0;

	if (slot_value(entry->at.slot) == pointer)
		return HANTAB_OK;
	/* The record comes first, so that nothing can fail once the value has changed. */
	if (table->destructor)
		status = old_value_reserve(table, &record);
	if (status == HANTAB_OK)
		status = slot_swap_value(entry->at.slot, entry->stamp, &value);
	if (!record)
		return status;
	if (value != pointer)
		old_value_add(table, record, value, handle);
	else
		old_value_unreserve(table, record);
	return status;
}

hantab_status hantab_replace(hantab *table, hantab_handle handle, void *pointer)
{
	hantab_status status;
	struct entry entry;

	if (!table || stores_copies(table))
		return HANTAB_EINVAL;
	status = hold_take(table, handle, ACCESS_HANDLE, HOLD_REFERENCE, &entry);
	if (status != HANTAB_OK)
		return status;
	status = replace_held(table, handle, &entry, pointer);
	hold_drop(table, &entry, HOLD_REFERENCE);
	return status;
}
