/*
 * From a free slot to a new entry: how alloc/ works, and why it is safe.
 *
 * An insert pops a slot from its own stripe's stack. If that is empty it steals one from another
 * stripe, and then tries the reserve (free_list.h). fast_path.h does the common case of this
 * without a call. All of that is lock-free. Only if every stack is empty does the insert take a
 * lock and grow the table (grow.c). A table that is far behind with its destructors pauses before
 * it grows, in the hope that slots come back.
 *
 * No slot is given to two inserts. A free slot is on exactly one stack, and leaves it by a
 * compare-and-swap on a head that counts its pops (core/stack.h).
 *
 * An insert reports a full table, or grows it, only if no slot was free. One look at the stacks
 * cannot show that, since a slot can be popped from a stack that the look has yet to reach and
 * pushed on one that it has passed. So the insert takes two snapshots. If both find every stack
 * empty, and the same count of pops, then all stacks were empty together between the two. This
 * relies on free slots never being in transit: a thread takes a slot off a stack only to use it.
 * The exception is a shrink, which takes whole stacks; an insert sees that one is running, and
 * waits for it.
 */
#include "alloc.h"

#include "../core/slot.h"
#include "../core/stack.h"
#include "../core/stripe.h"
#include "../core/table.h"
#include "../core/wakeup.h"
#include "../sys/atomics.h"
#include "../sys/os.h"
#include "../sys/thread.h"
#include "free_list.h"
#include "grow.h"

/* A table is far behind when its backlog is this long, and at least this share of its capacity. */
#define LONG_BACKLOG 65536U
#define BACKLOG_SHARE 8U

#define PAUSE (MILLISECOND / 10)
#define LONGEST_PAUSE (10 * MILLISECOND)
/*
 * Inserts stop pausing once nothing has been reclaimed for this long, so that a stalled reader
 * blocks no writer. The first limit must outlast an ordinary grace period on a busy machine, which
 * liburcu waits for in steps of 10 ms.
 */
#define PATIENCE_WITH_READERS (40 * MILLISECOND)
#define PATIENCE_WITH_A_DESTRUCTOR (2000 * MILLISECOND)

/*
 * The loser of a race for a slot waits a few microseconds. The winner then takes many neighbouring
 * slots, so that the two threads' entries do not share cache lines.
 */
#ifndef STEAL_BACKOFF
#define STEAL_BACKOFF 8192U
#endif

static bool find_slot(hantab *table, struct slot_ref *at)
{
	struct stripe *stripe = own_stripe(&table->stripes).stripe;

	if (unlikely(!stripe))
		return false;
	while (unlikely(!free_list_pop(table, stripe, at))) {
		enum pop pop = free_list_steal(table, stripe, at);
		ck_backoff_t delay = STEAL_BACKOFF;

		if (pop != POP_CONTENDED)
			return pop == POP_DONE;
		back_off(&delay);
	}
	return true;
}

/*
 * For a table that cannot grow: takes the second snapshot. Returns why there is no slot, or OK if
 * the caller should look again. The backlog is read between the snapshots, when the stacks are
 * known to have been empty.
 */
static hantab_status confirm_full(const hantab *table, const struct snapshot *first, size_t needed)
{
	size_t uncollected = count_uncollected(&table->stripes);
	struct snapshot second = free_list_snapshot(table);

	if (second.any_usable || second.any_resting || second.pops != first->pops)
		return HANTAB_OK;
	return uncollected >= needed ? HANTAB_EAGAIN : HANTAB_EFULL;
}

enum throttle {
	THROTTLE_OFF,	 /* grow as usual */
	THROTTLE_PAUSED, /* look for a slot again */
	THROTTLE_SPENT	 /* this insert has paused enough: grow by just what it needs */
};

static bool is_far_behind(const hantab *table)
{
	uint32_t capacity = load_relaxed(&table->growth.capacity);

	return capacity >= LONG_BACKLOG &&
	       count_backlog(&table->stripes) >= max_u64(LONG_BACKLOG, capacity / BACKLOG_SHARE);
}

/* Racing inserts can overwrite each other's updates here, which only moves the end of a pause. */
static bool is_catching_up(hantab *table, uint64_t now)
{
	size_t reclaimed = counter_sum(&table->stripes, COUNTER_RECLAIMED);
	uint64_t moved_at = load_relaxed(&table->throttle.moved_at);

	if (moved_at != 0 && reclaimed == load_relaxed(&table->throttle.reclaimed))
		return now < moved_at + (worker_is_draining() ? PATIENCE_WITH_A_DESTRUCTOR
							      : PATIENCE_WITH_READERS);
	store_relaxed(&table->throttle.moved_at, now);
	store_relaxed(&table->throttle.reclaimed, reclaimed);
	return true;
}

/*
 * Many removers can outrun the one thread that runs destructors. They are slowed down here, where
 * an insert has left the fast path anyway. *deadline is zero until the insert first pauses.
 */
static enum throttle throttle_growth(hantab *table, uint64_t *deadline)
{
	uint64_t now;

	/*
	 * A pause helps only if the worker runs the destructors, and the caller is not the worker.
	 */
	if (!table->uses_worker || table->is_polled || thread_in_callback() ||
	    !is_far_behind(table))
		return THROTTLE_OFF;
	now = os_now();
	if (!is_catching_up(table, now))
		return THROTTLE_OFF;
	if (*deadline == 0)
		*deadline = now + LONGEST_PAUSE;
	if (now >= *deadline)
		return THROTTLE_SPENT;
	os_sleep(PAUSE);
	return THROTTLE_PAUSED;
}

static hantab_status pause_or_grow(hantab *table, const struct snapshot *snapshot,
				   struct alloc_request *request)
{
	enum throttle throttle = throttle_growth(table, &request->end_of_pause);

	if (throttle == THROTTLE_PAUSED)
		return HANTAB_OK;
	return grow_if_still_empty(table, snapshot->pops,
				   throttle == THROTTLE_SPENT ? request->slots : SIZE_MAX);
}

/* Called when no slot was found. OK means that the caller should look again. */
static hantab_status make_room(hantab *table, struct alloc_request *request)
{
	struct snapshot snapshot = free_list_snapshot(table);
	hantab_status status = HANTAB_EFULL;

	if (snapshot.any_usable)
		return HANTAB_OK;
	if (snapshot.any_resting && free_list_rotation_is_long(&snapshot)) {
		free_list_end_rotation(table, &snapshot);
		return HANTAB_OK;
	}
	if (!grow_is_finished(table))
		status = pause_or_grow(table, &snapshot, request);
	/* Ending a rotation early is better than failing. */
	if (status != HANTAB_OK && snapshot.any_resting) {
		free_list_end_rotation(table, &snapshot);
		return HANTAB_OK;
	}
	return status == HANTAB_EFULL ? confirm_full(table, &snapshot, request->slots) : status;
}

hantab_status alloc_slot_for(hantab *table, struct alloc_request *request, struct slot_ref *at)
{
	hantab_status status = HANTAB_OK;

	ASSERT(request->slots > 0);
	while (status == HANTAB_OK && !find_slot(table, at))
		status = make_room(table, request);
	return status;
}
