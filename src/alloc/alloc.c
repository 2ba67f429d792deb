/*
 * From a free slot to a new entry: how alloc/ works, and why it is safe.
 *
 * An insert pops a slot from its own stripe's cache or stack. If those are empty it steals one from
 * another stripe's stack, then from its cache, and then tries the reserve (free_list.h).
 * fast_path.h does the common case of this without a call. All of that is lock-free. Only if no
 * slot is free does the insert take a lock and grow the table (grow.c). Inserts may pause while the
 * table is behind with its destructors (throttle.h).
 *
 * No slot is given to two inserts. A free slot is in exactly one place. It leaves a stack by a
 * compare-and-swap on a head that counts its pops (core/stack.h), and a cache as core/slot_cache.h
 * explains.
 *
 * An insert reports a full table, or grows it, only if no slot was free. One look at the stacks and
 * caches cannot show that, since a slot can leave one that the look has yet to reach and join one
 * that it has passed. So the insert takes two snapshots. If both find all of them empty, and the
 * same count of pops and changes, then all were empty together between the two. A slot that is on
 * its way from one place to another counts as in use by that call, which never has more in transit
 * than it frees or asks for. The exception is a shrink, which takes all free slots; an insert sees
 * that one is running, and waits for it.
 */
#include "alloc.h"

#include "../core/counts.h"
#include "../core/slot.h"
#include "../core/stack.h"
#include "../core/stripe.h"
#include "../core/table.h"
#include "../core/wakeup.h"
#include "../sys/atomics.h"
#include "free_list.h"
#include "grow.h"
#include "throttle.h"

/*
 * The loser of a race for a slot waits a few microseconds. The winner then takes many neighbouring
 * slots, so that the two threads' entries do not share cache lines.
 */
#ifndef STEAL_BACKOFF
#define STEAL_BACKOFF 8192U
#endif

static bool find_slot(hantab *table, struct slot_ref *at)
{
	struct stripe_ref mine = own_stripe(&table->stripes);

	if (unlikely(!mine.stripe))
		return false;
	while (unlikely(!free_list_pop(table, mine, at))) {
		enum pop pop = free_list_steal(table, mine.stripe, at);
		ck_backoff_t delay = STEAL_BACKOFF;

		if (pop != POP_CONTENDED)
			return pop == POP_DONE;
		back_off(&delay);
	}
	return true;
}

/*
 * For a table that cannot grow: takes the second snapshot. Returns why there is no slot, or OK if
 * the caller should look again. The count is read between the snapshots, when the stacks are
 * known to have been empty.
 */
static hantab_status confirm_full(const hantab *table, const struct snapshot *first, size_t needed)
{
	size_t uncollected = count_uncollected_slots(table);
	struct snapshot second = free_list_snapshot(table);

	if (second.any_usable || second.any_resting || second.pops != first->pops)
		return HANTAB_OK;
	return uncollected >= needed ? HANTAB_EAGAIN : HANTAB_EFULL;
}

static hantab_status pause_or_grow(hantab *table, const struct snapshot *snapshot, size_t slots)
{
	size_t most = throttle_growth(table, slots, !snapshot->any_resting);

	return most > 0 ? grow_if_still_empty(table, snapshot->pops, most) : HANTAB_OK;
}

/* Called when no slot was found. OK means that the caller should look again. */
static hantab_status make_room(hantab *table, const struct alloc_request *request)
{
	struct snapshot snapshot = free_list_snapshot(table);
	hantab_status status = HANTAB_EFULL;

	/* Such a table has no free list, so every call that would pick a slot gets here. */
	if (table->handles_are_chosen)
		return HANTAB_EINVAL;
	if (snapshot.any_usable)
		return HANTAB_OK;
	wakeup_resume(table);
	if (request->may_reclaim)
		return HANTAB_EAGAIN;
	if (snapshot.any_resting && free_list_rotation_is_long(&snapshot)) {
		free_list_end_rotation(table, &snapshot);
		return HANTAB_OK;
	}
	if (!grow_is_finished(table))
		status = pause_or_grow(table, &snapshot, request->slots);
	/* Ending a rotation early is better than failing. */
	if (status != HANTAB_OK && snapshot.any_resting) {
		free_list_end_rotation(table, &snapshot);
		return HANTAB_OK;
	}
	return status == HANTAB_EFULL ? confirm_full(table, &snapshot, request->slots) : status;
}

hantab_status alloc_slot_for(hantab *table, const struct alloc_request *request,
			     struct slot_ref *at)
{
	hantab_status status = HANTAB_OK;

	ASSERT(request->slots > 0);
	while (status == HANTAB_OK && !find_slot(table, at))
		status = make_room(table, request);
	return status;
}
