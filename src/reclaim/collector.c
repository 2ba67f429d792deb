#include "collector.h"

#include "../core/entry.h"
#include "../core/page.h"
#include "../core/progress.h"
#include "../core/slot.h"
#include "../core/stripe.h"
#include "../core/table.h"
#include "../sys/atomics.h"
#include "../sys/grace.h"
#include "../sys/lock.h"
#include "../sys/os.h"
#include "../sys/thread.h"
#include "dead_list.h"
#include "dispose.h"
#include "slice.h"

/* The worker takes over from inserts that have had no turn, or have not caught up, for this long.
 */
#ifndef LONGEST_GAP
#define LONGEST_GAP (2 * MILLISECOND)
#endif
#define LONGEST_LAG (50 * MILLISECOND)

void collector_promote(hantab *table, struct stripe *stripe)
{
	struct collector *collector = collector_of(table, stripe);

	if (stripe->queues[STAGE_WAITING].first == NO_INDEX)
		return;
	mutex_lock(&table->ready_lock);
	if (!load_relaxed(&collector->has_work))
		collector->has_work_since = os_now();
	store_relaxed(&collector->has_work, true);
	dead_list_promote(table, stripe);
	mutex_unlock(&table->ready_lock);
}

/* False if the stripe has no more ready slots. */
static bool refill(hantab *table, struct stripe *stripe, struct collector *collector)
{
	fork_block();
	mutex_lock(&table->ready_lock);
	if (dead_list_has_ready(stripe))
		dead_list_refill_current(table, stripe);
	else
		store_release(&collector->has_work, false);
	mutex_unlock(&table->ready_lock);
	fork_unblock();
	return stripe->current.slots != 0;
}

HOT_PATH void free_destroyed(hantab *table, struct stripe *stripe, struct stripe_ref receiver,
			     struct slot_ref dead)
{
	begin_freeing(stripe);
	collector_of(table, stripe)->running = NO_INDEX;
	dispose_now(table, receiver, dead, state_stamp(slot_peek(dead.slot)));
	counter_add(receiver, COUNTER_RECLAIMED, 1);
	end_freeing(stripe);
}

struct progress {
	size_t slots;
	size_t destructors;
};

/* With the stripe's lock held, which it drops. The slots go to the receiver, which is that stripe.
 */
HOT_PATH struct progress run_and_unlock(hantab *table, struct stripe_ref receiver, size_t limit,
					struct slice *slice)
{
	struct stripe *stripe = receiver.stripe;
	struct collector *collector = collector_of(table, stripe);
	struct destructor_frame frame = { table, this_thread()->destructors };
	struct slot_ref first = { NULL, NO_INDEX };
	struct progress done = { 0, 0 };

	/* Only a fork can have left either of these unfinished. */
	if (unlikely(collector->running != NO_INDEX))
		free_destroyed(table, stripe, receiver, slot_at(table, collector->running));
	if (unlikely(load_relaxed(&stripe->batch_steps) % 2))
		end_freeing(stripe);
	this_thread()->destructors = &frame;
	while (done.slots < limit && (stripe->current.slots || refill(table, stripe, collector))) {
		struct slot_ref dead;

		/* The page is held only by slots that are still dead, so look it up after a refill.
		 */
		if (!first.slot)
			first = slot_at(table, stripe->current.start);
		dead = lowest_slot(first, stripe->current.slots);
		stripe->current.slots &= stripe->current.slots - 1;
		collector->running = dead.index;
		if (!stripe->current.slots)
			first.slot = NULL;
		done.destructors += destroy_value_in(table, dead);
		free_destroyed(table, stripe, receiver, dead);
		done.slots++;
		if (slice && slice_has_ended(slice))
			break;
	}
	this_thread()->destructors = frame.outer;
	progress_notify(table, stripe);
	mutex_unlock(&collector->lock);
	return done;
}

size_t collector_take_turn(hantab *table, struct stripe_ref mine, size_t limit)
{
	struct collector *collector = collector_of(table, mine.stripe);
	size_t count;
	int cancel;

	if (!grace_may_wait())
		return 0;
	store_relaxed(&collector->turns, load_relaxed(&collector->turns) + 1);
	if (!load_relaxed(&collector->has_work) || !mutex_try_lock(&collector->lock))
		return 0;
	cancel = os_defer_cancel();
	count = run_and_unlock(table, mine, limit, NULL).slots;
	os_restore_cancel(cancel);
	return count;
}

static bool is_served_by_inserts(struct collector *collector)
{
	uint32_t turns = load_relaxed(&collector->turns);
	uint64_t now = os_now();

	if (turns != collector->turns_seen) {
		collector->turns_seen = turns;
		collector->turn_seen_at = now;
	}
	return now - collector->turn_seen_at < LONGEST_GAP &&
	       now - collector->has_work_since < LONGEST_LAG;
}

size_t collector_drain(hantab *table, struct stripe *stripe, size_t limit, struct slice *slice)
{
	struct collector *collector = collector_of(table, stripe);
	struct progress done;

	if (!collector_has_work(collector) ||
	    (slice->sharing == SKIP_IF_SERVED && is_served_by_inserts(collector)))
		return 0;
	if (slice->sharing == WAIT_FOR_INSERTS)
		mutex_lock(&collector->lock);
	else if (!mutex_try_lock(&collector->lock))
		return 0;
	done = run_and_unlock(table, (struct stripe_ref){ stripe, true },
			      (size_t)min_u64(limit, BITMAPS_PER_BATCH * BITMAP_SLOTS), slice);
	table->reclaim.destructors_run += done.destructors;
	return done.slots;
}
