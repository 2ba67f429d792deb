/* The calls that add entries in one step. */
#include "claim.h"
#include "debug.h"
#include "express.h"
#include "storage.h"

#define SLOTS_AHEAD 16U

HOT_PATH void fill_slot(hantab *table, struct seat seat, struct claim claim, void *value,
			hantab_handle *handle)
{
	uint32_t stamp = claim_next_stamp(table, claim);

	/* First, because its place may be inside the value, which others are about to see. */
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

/*
 * Copies come back in runs of neighbours, from the processor that destroyed them. Where no run goes
 * on, the lines ahead most likely hold live entries, and fetching them would slow their readers.
 */
HOT_PATH void prefetch_later_copy(const hantab *table, struct claim claim)
{
	if (slot_link(claim.slot) != claim.index + 1)
		return;
	prefetch_to_write((void *)((uintptr_t)claim.slot + SLOTS_AHEAD * sizeof *claim.slot));
	prefetch_to_write((void *)((uintptr_t)storage_of(table, claim) +
				   SLOTS_AHEAD * table->directory.format.stride));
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
	prefetch_later_copy(table, claim);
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
