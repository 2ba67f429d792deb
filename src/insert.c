/* The calls that add entries. */
#include "claim.h"
#include "debug.h"
#include "entry.h"
#include "express.h"
#include "storage.h"

HOT_PATH uint32_t next_stamp(const hantab *table, struct claim claim)
{
	return layout_next_stamp(&table->layout, state_stamp(slot_peek(claim.slot)));
}

HOT_PATH void fill_slot(hantab *table, struct seat seat, struct claim claim, void *value,
			hantab_handle *handle)
{
	uint32_t stamp = next_stamp(table, claim);

	/* First, because the handle's place may be inside the value, which others are about to see.
	 */
	*handle = layout_handle(&table->layout, claim.index, stamp);
	tally_add(seat, TALLY_LIVE, 1);
	slot_fill(claim.slot, stamp, value);
}

static void fill_from_bytes(hantab *table, struct claim claim, const void *bytes,
			    hantab_handle *handle, const void *caller)
{
	if (debugging(table))
		debug_note_insert(table, claim, caller);
	fill_slot(table, stripes_seat(&table->stripes), claim, storage_write(table, claim, bytes),
		  handle);
}

static SLOW_PATH hantab_status insert_one(hantab *table, const void *bytes, hantab_handle *handle,
					  const void *caller)
{
	struct claim claim;
	hantab_status status = claim_slot(table, &claim);

	if (status == HANTAB_OK)
		fill_from_bytes(table, claim, bytes, handle, caller);
	else
		*handle = HANTAB_NONE;
	return status;
}

static hantab_status refuse_insert(hantab_handle *handles, size_t count, hantab_status status)
{
	for (size_t i = 0; handles && i < count; i++)
		handles[i] = HANTAB_NONE;
	return status;
}

/* By itself, so that hantab_insert has no variable whose address is taken. */
static SLOW_PATH hantab_status insert_pointer(hantab *table, void *pointer, hantab_handle *handle,
					      const void *caller)
{
	return insert_one(table, (const void *)&pointer, handle, caller);
}

hantab_status hantab_insert(hantab *table, void *pointer, hantab_handle *handle)
{
	struct claim claim;
	struct seat seat;

	if (unlikely(!table || !handle || stores_copies(table)))
		return refuse_insert(handle, 1, HANTAB_EINVAL);
	if (unlikely(!express_claim(table, &seat, &claim)))
		return insert_pointer(table, pointer, handle, CALLER);
	fill_slot(table, seat, claim, pointer, handle);
	return HANTAB_OK;
}

hantab_status hantab_insert_copy(hantab *table, const void *bytes, size_t size,
				 hantab_handle *handle)
{
	struct claim claim;
	struct seat seat;

	if (unlikely(!table || !bytes || !handle || !stores_copies(table) ||
		     size != table->value_size))
		return refuse_insert(handle, 1, HANTAB_EINVAL);
	if (unlikely(!express_claim(table, &seat, &claim)))
		return insert_one(table, bytes, handle, CALLER);
	fill_slot(table, seat, claim, memcpy(storage_of(table, claim), bytes, size), handle);
	return HANTAB_OK;
}

static void return_slots(hantab *table, const hantab_handle *indexes, size_t count)
{
	struct run run = { 0 };

	for (size_t i = 0; i < count; i++)
		run_append(&run, links_of(&table->directory),
			   claim_at(table, (uint32_t)indexes[i]));
	if (count > 0)
		free_list_push(table, stripes_seat(&table->stripes).stripe, run);
}

/* Claims all the slots or none, and notes their indexes. */
static hantab_status claim_slots(hantab *table, hantab_handle *indexes, size_t count)
{
	struct demand demand = { .slots = count };

	if (count > table->directory.max_slots)
		return HANTAB_EFULL;
	for (size_t i = 0; i < count; i++, demand.slots--) {
		struct claim claim;
		hantab_status status = claim_towards(table, &demand, &claim);

		if (status != HANTAB_OK) {
			return_slots(table, indexes, i);
			return status;
		}
		indexes[i] = claim.index;
	}
	return HANTAB_OK;
}

hantab_status hantab_insert_many(hantab *table, const void *values, size_t size, size_t count,
				 hantab_handle *handles)
{
	hantab_status status;

	/* No such arrays can exist, so the handles are left alone. */
	if (count > PTRDIFF_MAX / sizeof *handles)
		return HANTAB_EINVAL;
	if (!table || size != storage_size(table) || count > PTRDIFF_MAX / size ||
	    (count > 0 && (!values || !handles)))
		return refuse_insert(handles, count, HANTAB_EINVAL);
	status = claim_slots(table, handles, count);
	if (status != HANTAB_OK)
		return refuse_insert(handles, count, status);
	for (size_t i = 0; i < count; i++)
		fill_from_bytes(table, claim_at(table, (uint32_t)handles[i]),
				(const char *)values + i * size, &handles[i], CALLER);
	return HANTAB_OK;
}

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
	stamp = next_stamp(table, claim);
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
