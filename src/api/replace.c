/* Giving an entry a new value under its readers and references. */
#include "../alloc/throttle.h"
#include "../core/entry.h"
#include "../core/page.h"
#include "../core/slot.h"
#include "../core/table.h"
#include "../reclaim/dispose.h"
#include "../reclaim/holders.h"
#include "../reclaim/old_value.h"
#include "../reclaim/record.h"
#include "../sys/rcu.h"

/* Returns false if the record is unused, because another replace has stored the same pointer. */
static bool swap_value(hantab *table, const struct entry *entry, record_id record, void *pointer)
{
	void *old;

	if (table->counts_holders)
		return holders_replace(table, entry, record, pointer);
	old = slot_swap_value(entry->at.slot, pointer);
	if (old == pointer)
		return false;
	rcu_enter();
	if (record) {
		old_value_add(table, entry->at, record, old, entry_handle(table, entry));
	} else {
		slot_mark_replaced(entry->at.slot);
		counter_add(own_stripe(&table->stripes), COUNTER_FORGOTTEN, 1);
	}
	rcu_leave();
	return true;
}

static hantab_status replace_pinned(hantab *table, const struct entry *entry, void *pointer)
{
	hantab_status status = HANTAB_OK;
	record_id record = 0;

	if (slot_value(entry->at.slot) == pointer)
		return HANTAB_OK;
	/* The record comes first, so that nothing can fail once the value has changed. */
	if (table->destructor)
		status = old_value_reserve(table, entry->at, &record);
	if (status == HANTAB_OK)
		status = state_admits(slot_peek(entry->at.slot), entry->stamp, ACCESS_HANDLE);
	if ((status != HANTAB_OK || !swap_value(table, entry, record, pointer)) && record)
		record_free(table, record);
	return status;
}

hantab_status hantab_replace(hantab *table, hantab_handle handle, void *pointer)
{
	hantab_status status;
	struct entry entry;

	if (!table || stores_copies(table))
		return HANTAB_EINVAL;
	/* Before the pin, which would make take, detach and own fail meanwhile. */
	if (table->destructor)
		throttle_replace(table);
	status = hold_take(table, handle, ACCESS_HANDLE, HOLD_PIN, &entry);
	if (status != HANTAB_OK)
		return status;
	status = replace_pinned(table, &entry, pointer);
	hold_drop(table, &entry, HOLD_PIN);
	return status;
}
