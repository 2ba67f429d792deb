/* The calls that end entries. */
#include "dispose.h"
#include "entry.h"

hantab_status hantab_remove(hantab *table, hantab_handle handle)
{
	hantab_status status = HANTAB_ESTALE;
	struct entry entry;
	uint64_t state;

	if (unlikely(!table))
		return HANTAB_EINVAL;
	rcu_enter();
	if (likely(entry_locate(table, handle, &entry)))
		status = slot_kill(entry.at.slot, entry.stamp, &state);
	if (likely(status == HANTAB_OK))
		dispose_killed(table, entry.at, state);
	status = entry_status(table, handle, status);
	rcu_leave();
	return status;
}
