/* Giving an entry a new value under its readers and references. */
#include "hold.h"
#include "old_value.h"

static hantab_status replace_held(hantab *table, hantab_handle handle, const struct entry *entry,
				  void *pointer)
{
	hantab_status status = HANTAB_OK;
	void *value = pointer;
	record_id record = 0;

	if (slot_value(entry->at.slot) == pointer)
		return HANTAB_OK;
	/* First, so that nothing can fail once the value has changed. */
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
