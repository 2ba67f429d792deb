/* The calls that add entries: in one step, or in two with prepare and publish. */
#include <string.h>

#include "../alloc/alloc.h"
#include "../alloc/throttle.h"
#include "../reclaim/dispose.h"
#include "../reclaim/reclaim.h"
#include "api.h"
#include "debug.h"

/* A value of once to twice this size is copied inline, as two halves that may overlap. */
#define HALF_COPY ((size_t)16)
#define SLOTS_AHEAD 16U

HOT_PATH void fill_slot(hantab *table, struct stripe_ref mine, struct slot_ref at, void *value,
			hantab_handle *handle)
{
	uint32_t stamp = next_stamp(table, at);

	/* Stored first, because *handle may be inside the value, which others are about to see. */
	*handle = layout_handle(&table->layout, at.index, stamp);
	counter_add(mine, COUNTER_INSERTED, 1);
	slot_fill(at.slot, stamp, value);
}

HOT_PATH void fill_from_bytes(hantab *table, struct slot_ref at, const void *bytes,
			      hantab_handle *handle, const void *caller)
{
	if (debugging(table))
		debug_note_insert(table, at, caller);
	msan_note_write(handle, sizeof *handle);
	fill_slot(table, own_stripe(&table->stripes), at, storage_write(table, at, bytes), handle);
	epilogue_note_insert(table, at.index);
}

static hantab_status refuse_insert(hantab_handle *handles, size_t count, hantab_status status)
{
	for (size_t i = 0; handles && i < count; i++) {
		handles[i] = HANTAB_NONE;
		msan_note_write(&handles[i], sizeof *handles);
	}
	return status;
}

/* A caller that finds no free slot takes a turn, if it can, before it pauses, grows or fails. */
static hantab_status alloc_or_reclaim(hantab *table, size_t needed, struct slot_ref *at)
{
	struct stripe *stripe = own_stripe(&table->stripes).stripe;
	bool may_reclaim = table->inserts_per_turn && stripe;
	hantab_status status;

	while ((status = alloc_slot(table, needed, may_reclaim, at)) == HANTAB_EAGAIN &&
	       may_reclaim)
		may_reclaim = reclaim_for_insert(table, stripe);
	return status;
}

/* Inside a section. Frees a slot that a turn has left, for the caller to use. */
HOT_PATH bool pop_reusable(hantab *table, struct stripe_ref mine, bool has_copies,
			   struct slot_ref *at)
{
	struct links links = { &table->directory, !has_copies };
	bool is_usable;

	if (stack_try_pop(&mine.stripe->reusable, links, at) != POP_DONE)
		return false;
	is_usable = free_slot(table, *at, state_stamp(slot_peek(at->slot)), FAST_PATH);
	counter_add(mine, COUNTER_RECLAIMED, 1);
	return likely(is_usable);
}

/*
 * Inside a section. The worker frees slots as runs of neighbours, which it leaves in its own cache.
 * Outside such a run the lines ahead most likely hold live entries, whose readers must keep them.
 */
HOT_PATH bool pop_and_prefetch(hantab *table, struct stripe *stripe, bool has_copies,
			       struct slot_ref *at)
{
	if (fast_pop(table, stripe, at) != POP_DONE)
		return false;
	if (has_copies && slot_link(at->slot) == at->index + 1) {
		prefetch_to_write((void *)((uintptr_t)at->slot + SLOTS_AHEAD * sizeof *at->slot));
		prefetch_to_write((void *)((uintptr_t)storage_of(table, *at) +
					   SLOTS_AHEAD * table->directory.format.stride));
	}
	return true;
}

/* Where the fast path looks for a slot. */
enum source {
	FREE_SLOTS,
	REUSABLE_POINTERS,
	REUSABLE_COPIES
};

/* After a reusable source, the caller must call finish_reuse. */
HOT_PATH bool fast_alloc(hantab *table, enum source source, struct stripe_ref *mine,
			 struct slot_ref *at)
{
	struct section section;
	bool is_done;

	if (unlikely(!rcu_try_enter(&section)))
		return false;
	if (unlikely(!fast_stripe(table, ANY_DETOUR, mine)))
		is_done = false;
	else if (source == FREE_SLOTS)
		is_done = fast_pop(table, mine->stripe, at) == POP_DONE;
	else
		is_done = reclaim_try_count(mine->stripe, 1) &&
			  (pop_reusable(table, *mine, source == REUSABLE_COPIES, at) ||
			   pop_and_prefetch(table, mine->stripe, source == REUSABLE_COPIES, at));
	rcu_leave_entered(section);
	return likely(is_done);
}

static SLOW_PATH hantab_status tell_waiters(hantab *table, struct stripe *stripe)
{
	progress_notify(table, stripe);
	return HANTAB_OK;
}

/* A wait may have found the slot DEAD just before it was reused. */
HOT_PATH hantab_status finish_reuse(hantab *table, struct stripe *stripe)
{
	return progress_is_watched(stripe) ? tell_waiters(table, stripe) : HANTAB_OK;
}

/* Takes a turn if one is due, which is the usual reason for the fast path to fail. */
HOT_PATH hantab_status alloc_one(hantab *table, struct slot_ref *at)
{
	enum source source = stores_copies(table) ? REUSABLE_COPIES : REUSABLE_POINTERS;
	struct stripe_ref mine;
	unsigned long *counter;

	if (fast_stripe(table, ANY_DETOUR, &mine) && hantab_inline_counter(&counter)) {
		bool is_done;

		reclaim_before_fast_insert(table, mine.stripe);
		is_done = fast_alloc(table, source, &mine, at);
		finish_reuse(table, mine.stripe);
		if (is_done)
			return HANTAB_OK;
	} else {
		reclaim_before_inserts(table, 1);
		throttle_inserts(table, 1);
	}
	return alloc_or_reclaim(table, 1, at);
}

static SLOW_PATH hantab_status insert_one(hantab *table, const void *bytes, hantab_handle *handle,
					  const void *caller)
{
	struct slot_ref at;
	hantab_status status = alloc_one(table, &at);

	if (status != HANTAB_OK)
		return refuse_insert(handle, 1, status);
	fill_from_bytes(table, at, bytes, handle, caller);
	return HANTAB_OK;
}

/* A separate function, so that hantab_insert need not keep the pointer in memory. */
static SLOW_PATH hantab_status insert_pointer(hantab *table, void *pointer, hantab_handle *handle,
					      const void *caller)
{
	return insert_one(table, &(const void *){ pointer }, handle, caller);
}

HOT_PATH hantab_status insert_pointer_from(hantab *table, enum source source, void *pointer,
					   hantab_handle *handle, const void *caller)
{
	struct stripe_ref mine;
	struct slot_ref at;

	if (!fast_alloc(table, source, &mine, &at))
		return insert_pointer(table, pointer, handle, caller);
	fill_slot(table, mine, at, pointer, handle);
	return source == FREE_SLOTS ? HANTAB_OK : finish_reuse(table, mine.stripe);
}

/* A function for each source, so that neither pays for the registers of the other. */
static SLOW_PATH hantab_status insert_in_free_slot(hantab *table, void *pointer,
						   hantab_handle *handle, const void *caller)
{
	return insert_pointer_from(table, FREE_SLOTS, pointer, handle, caller);
}

static SLOW_PATH hantab_status insert_in_reusable_slot(hantab *table, void *pointer,
						       hantab_handle *handle, const void *caller)
{
	return insert_pointer_from(table, REUSABLE_POINTERS, pointer, handle, caller);
}

hantab_status hantab_insert(hantab *table, void *pointer, hantab_handle *handle)
{
	if (unlikely(!table) || unlikely(!handle) || unlikely(stores_copies(table)))
		return refuse_insert(handle, 1, HANTAB_EINVAL);
	if (table->inserts_per_turn)
		return insert_in_reusable_slot(table, pointer, handle, CALLER);
	return insert_in_free_slot(table, pointer, handle, CALLER);
}

/* A separate function, so that the usual sizes need no call. */
static SLOW_PATH hantab_status fill_with_memcpy(hantab *table, struct stripe *stripe,
						struct slot_ref at, const void *bytes,
						hantab_handle *handle)
{
	fill_slot(table, (struct stripe_ref){ stripe, false }, at,
		  memcpy(storage_of(table, at), bytes, table->value_size), handle);
	return finish_reuse(table, stripe);
}

hantab_status hantab_insert_copy(hantab *table, const void *bytes, size_t size,
				 hantab_handle *handle)
{
	struct stripe_ref mine;
	struct slot_ref at;
	char *copy;

	if (unlikely(!table || !bytes || size != table->value_size || !handle ||
		     !stores_copies(table)))
		return refuse_insert(handle, 1, HANTAB_EINVAL);
	if (!fast_alloc(table, REUSABLE_COPIES, &mine, &at))
		return insert_one(table, bytes, handle, CALLER);
	if (size < HALF_COPY || size > 2 * HALF_COPY)
		return fill_with_memcpy(table, mine.stripe, at, bytes, handle);
	copy = memcpy(storage_of(table, at), bytes, HALF_COPY);
	memcpy(copy + size - HALF_COPY, (const char *)bytes + size - HALF_COPY, HALF_COPY);
	fill_slot(table, mine, at, copy, handle);
	return finish_reuse(table, mine.stripe);
}

static void return_slots(hantab *table, const hantab_handle *indexes, size_t count)
{
	struct chain chain = { 0 };

	for (size_t i = 0; i < count; i++)
		chain_append(&chain, free_links(table), slot_at(table, (uint32_t)indexes[i]));
	if (count > 0)
		free_list_push(table, own_stripe(&table->stripes).stripe, chain);
}

/* Allocates all the slots or none, and stores their indexes. */
static hantab_status alloc_slots(hantab *table, hantab_handle *indexes, size_t count)
{
	if (count > table->directory.max_slots)
		return HANTAB_EFULL;
	reclaim_before_inserts(table, count);
	throttle_inserts(table, count);
	for (size_t i = 0; i < count; i++) {
		struct slot_ref at;
		hantab_status status = alloc_or_reclaim(table, count - i, &at);

		if (status != HANTAB_OK) {
			return_slots(table, indexes, i);
			return status;
		}
		indexes[i] = at.index;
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
	if (!table || table->handles_are_chosen || size != storage_size(table) ||
	    count > PTRDIFF_MAX / size || (count > 0 && (!values || !handles)))
		return refuse_insert(handles, count, HANTAB_EINVAL);
	status = alloc_slots(table, handles, count);
	if (status != HANTAB_OK)
		return refuse_insert(handles, count, status);
	for (size_t i = 0; i < count; i++)
		fill_from_bytes(table, slot_at(table, (uint32_t)handles[i]),
				(const char *)values + i * size, &handles[i], CALLER);
	return HANTAB_OK;
}

/* Inlined, because a call here makes a C++ emplace a third slower. */
__attribute__((always_inline)) inline void insert_pending(hantab *table, const struct entry *entry,
							  hantab_ref *ref, const void *caller)
{
	if (debugging(table))
		debug_note_insert(table, entry->at, caller);
	if (stores_copies(table))
		ref->value = memset(storage_open(table, entry->at), 0, table->value_size);
	ref->handle = entry_handle(table, entry);
	ref->table = table;
	slot_prepare(entry->at.slot, (uint32_t)entry->stamp);
	epilogue_note_insert(table, entry->at.index);
}

hantab_status hantab_prepare(hantab *table, hantab_ref *ref)
{
	hantab_status status;
	struct slot_ref at;

	if (!ref)
		return HANTAB_EINVAL;
	*ref = (hantab_ref){ 0 };
	msan_note_write(ref, sizeof *ref);
	if (!table)
		return HANTAB_EINVAL;
	status = alloc_one(table, &at);
	if (status != HANTAB_OK)
		return status;
	insert_pending(table, &(struct entry){ at, next_stamp(table, at) }, ref, CALLER);
	return HANTAB_OK;
}

/*
 * A cancel has overtaken a publish that had stored its value. If handles are chosen, the stamp can
 * be live both before and after this entry, so a slow lookup may return that value. The caller
 * must then not be told that it is free to destroy it: the publish counts as having come first.
 */
static SLOW_PATH hantab_status settle_overtaken_publish(hantab *table, const struct entry *entry)
{
	if (!table->handles_are_chosen)
		return HANTAB_ESTALE;
	counter_add(own_stripe(&table->stripes), COUNTER_INSERTED, 1);
	counter_add(own_stripe(&table->stripes), COUNTER_REMOVED, 1);
	slot_restore_destructor(entry->at.slot);
	hold_drop(table, entry, HOLD_REFERENCE, TICKET_PLAIN);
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
	/* Zeroed first, because *ref may be inside the value, which others are about to see. */
	prepared = *ref;
	*ref = (hantab_ref){ 0 };
	table = prepared.table;

	rcu_enter();
	epilogue_visit(table);
	if (fast_locate(table, prepared.handle, &entry))
		status = slot_publish(entry.at.slot, entry.stamp,
				      stores_copies(table) ? storage_of(table, entry.at) : pointer);
	if (status == HANTAB_OK)
		counter_add(own_stripe(&table->stripes), COUNTER_INSERTED, 1);
	else if (status == HANTAB_EAGAIN)
		status = settle_overtaken_publish(table, &entry);
	if (status != HANTAB_OK)
		*ref = prepared;
	rcu_leave();
	reclaim_finish_call();
	return status;
}
