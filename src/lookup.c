/* The calls that read entries and write nothing. All are wait-free. */
#include "entry.h"
#include "rcu.h"

void hantab_read_lock(void)
{
	rcu_enter();
}

void hantab_read_unlock(void)
{
	rcu_leave();
}

void *hantab_get(const hantab *table, hantab_handle handle)
{
	struct entry entry;
	void *value;

	if (unlikely(!table) || !entry_locate(table, handle, &entry))
		return NULL;
	return slot_resolve(entry.at.slot, entry.stamp, &value) ? value : NULL;
}

hantab_status hantab_status_of(const hantab *table, hantab_handle handle)
{
	hantab_status status = HANTAB_ESTALE;
	struct entry entry;

	if (unlikely(!table))
		return HANTAB_EINVAL;
	rcu_enter();
	if (entry_locate(table, handle, &entry) &&
	    state_is_live(load_acquire(&entry.at.slot->state), entry.stamp))
		status = HANTAB_OK;
	status = entry_status(table, handle, status);
	rcu_leave();
	return status;
}

bool hantab_contains(const hantab *table, hantab_handle handle)
{
	return hantab_status_of(table, handle) == HANTAB_OK;
}
