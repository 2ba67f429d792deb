/* Counted references. */
#include "express.h"
#include "hold.h"

/* A read and then a compare-and-swap would each fetch a line that another thread wrote last. */
HOT_PATH bool locate_to_write(const hantab *table, hantab_handle handle, struct entry *entry)
{
	if (unlikely(!express_locate(table, handle, entry)))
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
		  slot_try_hold_plain(entry.at.slot, (uint32_t)entry.stamp);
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

HOT_PATH bool express_release(const hantab *table, hantab_handle handle)
{
	struct section section;
	struct entry entry;
	bool is_done;

	if (!rcu_try_enter(&section))
		return false;
	is_done = locate_to_write(table, handle, &entry) &&
		  slot_try_let_go_plain(entry.at.slot, (uint32_t)entry.stamp);
	rcu_leave_entered(section);
	return likely(is_done);
}

void hantab_release(hantab_ref *ref)
{
	hantab_ref held;

	if (unlikely(!ref || !ref->table))
		return;
	/* First, because the reference may live inside the very value that it keeps. */
	held = *ref;
	*ref = (hantab_ref){ 0 };
	if (unlikely(!express_release(held.table, held.handle)))
		release(held.table, held.handle);
}
