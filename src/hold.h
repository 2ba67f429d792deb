/* Taking and dropping a hold on an entry: a reference, or its lock. Neither needs a section. */
#ifndef HANTAB_HOLD_H
#define HANTAB_HOLD_H

#include "dispose.h"
#include "entry.h"

HOT_PATH hantab_status hold_take(const hantab *table, hantab_handle handle, enum access access,
				 enum hold hold, struct entry *entry)
{
	hantab_status status = HANTAB_ESTALE;

	rcu_enter();
	if (likely(entry_locate(table, handle, entry)))
		status = slot_hold(entry->at.slot, entry->stamp, access, hold);
	status = entry_status(table, handle, status);
	rcu_leave();
	return status;
}

/* Returns the state before. After this, the table may be gone. */
HOT_PATH uint64_t hold_drop(hantab *table, const struct entry *entry, enum hold hold)
{
	struct change change = { 0, 0 };

	rcu_enter();
	if (likely(slot_let_go(entry->at.slot, entry->stamp, hold, &change)))
		dispose_released(table, entry->at, change);
	rcu_leave();
	return change.before;
}

#endif
