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
#include "../sys/rcu.h"
#include "../sys/thread.h"
#include "dead_list.h"
#include "dispose.h"
#include "slice.h"

/* The worker takes over from inserts that have had no turn, or not caught up, for this long. */
#ifndef LONGEST_GAP
#define LONGEST_GAP (2 * MILLISECOND)
#endif
#define LONGEST_LAG (50 * MILLISECOND)

/* About one round of the worker's, at full speed. */
#define TURNS_BEFORE_CATCHING_UP 4096U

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
	if (!stripe->current.slots) {
		collector->streak = 0;
		return false;
	}
	prefetch_values(table, slot_at(table, stripe->current.start), stripe->current.slots);
	return true;
}

/* One run of a stripe's destructors: an insert's turn, or a call of collector_drain. */
struct drain {
	struct stripe_ref receiver; /* the stripe, and whether the caller may use its cache */
	struct slice *slice;	    /* null in an insert */
	struct slot_ref first;	    /* of the current mask's bitmap; null until it is looked up */
};

/*
 * A fork that cuts start_next or finish_running short loses that slot in the child. An insert
 * accepts that, as a remove does. But no program can time a fork around the worker, so
 * collector_drain blocks forks during both.
 */
HOT_PATH struct slot_ref start_next(hantab *table, struct collector *collector, struct drain *drain)
{
	struct slot_mask *current = &drain->receiver.stripe->current;
	struct slot_ref dead;

	if (!drain->first.slot)
		drain->first = slot_at(table, current->start);
	dead = lowest_slot(drain->first, current->slots);
	if (drain->slice)
		fork_block();
	current->slots &= current->slots - 1;
	/* A child must never find the slot both running and still to come. */
	light_fence();
	collector->running = dead.index;
	if (drain->slice)
		fork_unblock();
	if (!current->slots)
		drain->first.slot = NULL;
	return dead;
}

HOT_PATH void finish_running(hantab *table, struct collector *collector, const struct drain *drain,
			     struct slot_ref dead)
{
	if (drain->slice)
		fork_block();
	begin_freeing(drain->receiver.stripe);
	collector->running = NO_INDEX;
	dispose_now(table, drain->receiver, dead, state_stamp(slot_peek(dead.slot)));
	counter_add(drain->receiver, COUNTER_RECLAIMED, 1);
	end_freeing(drain->receiver.stripe);
	if (drain->slice)
		fork_unblock();
}

/* With the stripe's lock held, which it drops. Returns how many slots it freed. */
HOT_PATH size_t run_and_unlock(hantab *table, struct drain drain, size_t limit)
{
	struct stripe *stripe = drain.receiver.stripe;
	struct collector *collector = collector_of(table, stripe);
	struct destructor_frame frame;
	size_t count = 0;

	/* Only a fork can have left either of these unfinished. */
	if (unlikely(collector->running != NO_INDEX))
		finish_running(table, collector, &drain, slot_at(table, collector->running));
	if (unlikely(load_relaxed(&stripe->batch_steps) % 2))
		end_freeing(stripe);
	thread_begin_destructors(&frame, table);
	while (count < limit && (stripe->current.slots || refill(table, stripe, collector))) {
		struct slot_ref dead = start_next(table, collector, &drain);

		if (destroy_value_in(table, dead) && drain.slice)
			table->reclaim.destructors_run++;
		finish_running(table, collector, &drain, dead);
		count++;
		if (drain.slice && slice_has_ended(drain.slice))
			break;
	}
	thread_end_destructors(&frame);
	progress_notify(table, stripe);
	mutex_unlock(&collector->lock);
	return count;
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
	/* One for one would never shorten a backlog. */
	limit += ++collector->streak > TURNS_BEFORE_CATCHING_UP;
	cancel = os_defer_cancel();
	count = run_and_unlock(table, (struct drain){ .receiver = mine }, limit);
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

	if (!collector_has_work(collector) ||
	    (slice->sharing == SKIP_IF_SERVED && is_served_by_inserts(collector)))
		return 0;
	if (slice->sharing == WAIT_FOR_INSERTS)
		mutex_lock(&collector->lock);
	else if (!mutex_try_lock(&collector->lock))
		return 0;
	return run_and_unlock(table, (struct drain){ .receiver = { stripe, true }, .slice = slice },
			      (size_t)min_u64(limit, BITMAPS_PER_BATCH * BITMAP_SLOTS));
}
