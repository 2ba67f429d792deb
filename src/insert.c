/* The calls that add entries. */
#include "claim.h"
#include "grow.h"

HOT_PATH hantab_handle fill_slot(hantab *table, struct claim claim, void *value)
{
	uint32_t stamp = layout_next_stamp(&table->layout, slot_stamp(claim.slot));
	hantab_handle handle = layout_handle(&table->layout, claim.index, stamp);

	tally_add(stripes_seat(&table->stripes), TALLY_LIVE, 1);
	slot_fill(claim.slot, stamp, value);
	return handle;
}

hantab_status hantab_insert(hantab *table, void *pointer, hantab_handle *handle)
{
	struct claim claim;
	hantab_status status;

	if (unlikely(!handle))
		return HANTAB_EINVAL;
	status = likely(table) ? claim_slot(table, &claim) : HANTAB_EINVAL;
	*handle = likely(status == HANTAB_OK) ? fill_slot(table, claim, pointer) : HANTAB_NONE;
	return status;
}

hantab_status hantab_reserve(hantab *table, uint64_t capacity)
{
	return table ? grow_to(table, capacity) : HANTAB_EINVAL;
}
