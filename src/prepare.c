/* Inserting in two steps. */
#include "claim.h"
#include "debug.h"
#include "entry.h"
#include "storage.h"

hantab_status hantab_prepare(hantab *table, hantab_ref *ref)
{
	hantab_status status;
	struct claim claim;
	uint32_t stamp;

	if (!ref)
		return HANTAB_EINVAL;
	*ref = (hantab_ref){ 0 };
	status = table ? claim_slot(table, &claim) : HANTAB_EINVAL;
	if (status != HANTAB_OK)
		return status;
	if (debugging(table))
		debug_note_insert(table, claim, CALLER);
	stamp = claim_next_stamp(table, claim);
	if (stores_copies(table))
		ref->value = memset(storage_open(table, claim), 0, table->value_size);
	ref->handle = layout_handle(&table->layout, claim.index, stamp);
	ref->table = table;
	slot_prepare(claim.slot, stamp);
	return HANTAB_OK;
}

hantab_status hantab_publish(hantab_ref *ref, void *pointer)
{
	hantab_status status = HANTAB_EINVAL;
	hantab_ref prepared;
	struct entry entry;
	hantab *table;

	if (!ref || !ref->table || (pointer && stores_copies(ref->table)))
		return HANTAB_EINVAL;
	/* First, because the reference may live inside the value, which others are about to see. */
	prepared = *ref;
	*ref = (hantab_ref){ 0 };
	table = prepared.table;

	rcu_enter();
	if (entry_locate(table, prepared.handle, &entry))
		status = slot_publish(entry.at.slot, entry.stamp,
				      stores_copies(table) ? storage_of(table, entry.at) : pointer);
	if (status == HANTAB_OK)
		tally_add(stripes_seat(&table->stripes), TALLY_LIVE, 1);
	else
		*ref = prepared;
	rcu_leave();
	return status;
}
