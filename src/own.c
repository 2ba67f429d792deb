/* Making an owner key. The calls that use one stand beside their twins that take a handle. */
#include "entry.h"
#include "rcu.h"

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
		status = slot_own(entry.at.slot, entry.stamp);
	if (status == HANTAB_OK)
		*key = (hantab_key){ slot_value(entry.at.slot), handle, table, 0 };
	status = entry_status(table, handle, status);
	rcu_leave();
	return status;
}
