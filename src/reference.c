/* Counted references. */
#include "hold.h"

hantab_status hantab_acquire(hantab *table, hantab_handle handle, hantab_ref *ref)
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

void hantab_release(hantab_ref *ref)
{
	struct entry entry;
	hantab_ref held;

	if (unlikely(!ref || !ref->table))
		return;
	/* First, because the reference may live inside the very value that it keeps. */
	held = *ref;
	*ref = (hantab_ref){ 0 };
	rcu_enter();
	if (likely(entry_locate(held.table, held.handle, &entry)))
		hold_drop(held.table, &entry, HOLD_REFERENCE);
	rcu_leave();
}
