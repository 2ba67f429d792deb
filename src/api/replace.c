/* Giving an entry a new value under its readers and references. See reclaim/old_value.h. */
#include "../alloc/throttle.h"
#include "../reclaim/dispose.h"
#include "../reclaim/reclaim.h"

/* Finds the calls that would do nothing, before they allocate or hold anything. */
HOT_PATH bool looks_due(const hantab *table, hantab_handle handle,
			const struct replacement *replacement, hantab_status *status,
			bool *lacks_heads)
{
	struct entry entry;
	void *value = NULL;

	*status = HANTAB_ESTALE;
	rcu_enter();
	if (entry_locate(table, handle, &entry))
		*status = slot_look(entry.at.slot, entry.stamp, ACCESS_HANDLE, &value);
	*lacks_heads = *status == HANTAB_OK && table->destructor && !record_head(table, entry.at);
	*status = entry_status(table, handle, *status);
	rcu_leave();
	return replacement_is_due(replacement, value, status);
}

/* With no destructor, nothing follows the old value. */
HOT_PATH hantab_status forget_old_value(hantab *table, const struct entry *entry,
					const struct replacement *replacement)
{
	uint64_t state;
	hantab_status status = slot_begin_era(entry->at.slot, entry->stamp, &state);
	void *value = slot_value(entry->at.slot);

	while (replacement_is_due(replacement, value, &status)) {
		if (slot_try_swap_value(entry->at.slot, &value, replacement->pointer)) {
			counter_add(own_stripe(&table->stripes), COUNTER_FORGOTTEN, 1);
			break;
		}
	}
	return status;
}

/* EAGAIN if the entry's page has no heads. Chosen handles can bring an entry back in a new page. */
HOT_PATH hantab_status hold_and_replace(hantab *table, hantab_handle handle,
					struct replacement *replacement)
{
	hantab_status status;
	struct entry entry;
	ticket held;

	rcu_enter();
	status = hold_take(table, handle, ACCESS_HANDLE, HOLD_REFERENCE, &entry, &held);
	if (status == HANTAB_OK) {
		bool is_holding = true;

		if (!table->destructor)
			status = forget_old_value(table, &entry, replacement);
		else if (unlikely(!record_head(table, entry.at)))
			status = HANTAB_EAGAIN;
		else
			is_holding = holders_replace(table, &entry, &held, replacement, &status);
		if (is_holding)
			hold_drop(table, &entry, HOLD_REFERENCE, held);
	}
	rcu_leave();
	return status;
}

/* It pauses and allocates before its hold, which keeps a value and makes take and detach fail. */
static hantab_status replace(hantab *table, hantab_handle handle, struct replacement *replacement)
{
	hantab_status status;
	bool lacks_heads;

	if (!table || stores_copies(table))
		return HANTAB_EINVAL;
	while (looks_due(table, handle, replacement, &status, &lacks_heads)) {
		if (table->destructor && !replacement->record) {
			throttle_replace(table);
			status = old_value_allocate(table, &replacement->record);
		}
		if (status == HANTAB_OK && unlikely(lacks_heads))
			status = old_value_allocate_heads(table,
							  layout_index(&table->layout, handle));
		if (status != HANTAB_OK ||
		    (status = hold_and_replace(table, handle, replacement)) != HANTAB_EAGAIN)
			break;
	}
	if (unlikely(replacement->record))
		old_value_free(table, replacement->record);
	reclaim_finish_call();
	return status;
}

hantab_status hantab_replace(hantab *table, hantab_handle handle, void *pointer)
{
	return replace(table, handle, &(struct replacement){ .pointer = pointer });
}

hantab_status hantab_replace_if(hantab *table, hantab_handle handle, void *expected, void *pointer)
{
	return replace(table, handle, &(struct replacement){ pointer, expected, true, 0 });
}
