/* Counted references. */
#include "dispose.h"
#include "entry.h"

hantab_status hantab_acquire(hantab *table, hantab_handle handle, hantab_ref *ref)
{
	hantab_status status = HANTAB_ESTALE;
	struct entry entry;

	if (unlikely(!ref))
		return HANTAB_EINVAL;
	*ref = (hantab_ref){ 0 };
	if (unlikely(!table))
		return HANTAB_EINVAL;
	rcu_enter();
	if (likely(entry_locate(table, handle, &entry)))
		status = slot_hold(entry.at.slot, entry.stamp);
	if (likely(status == HANTAB_OK))
		*ref = (hantab_ref){ slot_value(entry.at.slot), handle, table, 0 };
	status = entry_status(table, handle, status);
	rcu_leave();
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
	uint64_t state;

	if (unlikely(!ref || !ref->table))
		return;
	/* First, because the reference may live inside the very value that it keeps. */
	held = *ref;
	*ref = (hantab_ref){ 0 };
	rcu_enter();
	if (likely(entry_locate(held.table, held.handle, &entry)) &&
	    slot_drop(entry.at.slot, entry.stamp, &state) && unlikely(state_is_abandoned(state)))
		dispose_abandoned(held.table, entry.at, state);
	rcu_leave();
}
