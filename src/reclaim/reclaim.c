/*
 * From a dead entry to a free slot: how reclaim/ works, and why it is safe.
 *
 * A remove makes its entry DEAD with one compare-and-swap. If the entry has a hold, nothing more
 * happens until the last one is dropped. The thread whose step leaves the slot DEAD with no hold
 * owns the slot, and disposes of it (dispose.h). It frees the slot at once if no reader can need
 * it, as in a pointer table with no destructor. Otherwise it puts the slot on a dead list
 * (dead_list.h) and wakes the worker. This file has the remaining steps:
 *
 *   dead --gather--> waiting --a grace period, then promote--> ready --drain--> free
 *
 * Draining runs the destructor and pushes the slot on a free stack. A value that a replace
 * displaced takes the same steps on lists of its own (old_value.h). The steps are normally run by
 * the library's thread (worker.c), and otherwise by collect, poll, wait and destroy.
 *
 * A value is destroyed only once, because only one step can leave its slot DEAD with no hold, and
 * only that step's thread puts the slot on a list.
 *
 * Nobody can see a value when it is destroyed. No hold exists, and each was dropped with release
 * ordering that the owner's step acquired. A reader that found the entry LIVE did so in a section
 * that began before the slot was gathered. Each gather notes the next grace period to start, which
 * waits for that section, and nothing is promoted until it has ended. A section that begins later
 * finds the entry DEAD. Destroy alone skips that grace period, once the last reader has left.
 *
 * Every step runs under the table's reclaim lock, and leaves its results in the table and not on a
 * thread's stack. So a table's destructors never overlap, and whoever holds the lock can reach all
 * outstanding work. That is how collect can promise to finish it, and how a forked child takes it
 * over.
 *
 * The exception is HANTAB_COLLECT_IN_INSERT, where inserts drain too (collector.h).
 */
#include "reclaim.h"

#include "../alloc/free_list.h"
#include "../core/entry.h"
#include "../core/page.h"
#include "../core/progress.h"
#include "../core/slot.h"
#include "../core/stack.h"
#include "../core/stripe.h"
#include "../core/table.h"
#include "../sys/grace.h"
#include "../sys/lock.h"
#include "../sys/rcu.h"
#include "../sys/sanitizer.h"
#include "../sys/thread.h"
#include "collector.h"
#include "dead_list.h"
#include "dispose.h"
#include "old_value.h"
#include "record.h"
#include "slice.h"

#define OLD_VALUES_PER_BATCH 256U

uint64_t reclaim_gather(hantab *table)
{
	bool any;

	if (table->reclaim.target)
		return table->reclaim.target;
	dead_list_gather_orphans(table);
	fork_block();
	old_value_gather(table);
	any = table->old_values.waiting != 0;
	for (uint32_t i = 0; i < stripes_count(&table->stripes); i++) {
		struct stripe *stripe = &table->stripes.array[i];

		dead_list_gather(table, stripe, STAGE_WAITING);
		any |= stripe->queues[STAGE_WAITING].first != NO_INDEX;
	}
	table->reclaim.target = any ? grace_target() : 0;
	table->reclaim.gathers++;
	fork_unblock();
	return table->reclaim.target;
}

void reclaim_promote(hantab *table)
{
	uint32_t stripes = stripes_count(&table->stripes);

	if (!table->reclaim.target || !grace_has_passed(table->reclaim.target))
		return;
	fork_block();
	old_value_promote(table);
	for (uint32_t i = 0; i < stripes; i++) {
		if (table->collects_in_insert)
			collector_promote(table, &table->stripes.array[i]);
		else
			dead_list_promote(table, &table->stripes.array[i]);
	}
	table->reclaim.target = 0;
	fork_unblock();
	/* Waiters run this table's destructors themselves. */
	if (table->is_polled)
		progress_notify(table, table->stripes.array);
}

static uint64_t promote_and_gather(hantab *table)
{
	reclaim_promote(table);
	return reclaim_gather(table);
}

static void wait_for_readers(hantab *table, uint64_t target, enum lock_use use)
{
	if (use == DROP_LOCK)
		mutex_unlock(&table->reclaim.lock);
	grace_wait_until(target, AT_ONCE, NO_DEADLINE);
	if (use == DROP_LOCK)
		mutex_lock(&table->reclaim.lock);
}

/*
 * A remove that has returned may have set its bit in a bitmap that another thread has yet to push.
 * That thread is inside a section, so only a gather after a grace period is sure to find the slot.
 * The gather before it is a shortcut, which usually leaves the later one nothing to wait for.
 */
void reclaim_catch_up(hantab *table, enum lock_use use)
{
	uint64_t complete_gather;
	uint64_t target;

	promote_and_gather(table);
	wait_for_readers(table, grace_target(), use);
	complete_gather = table->reclaim.gathers + 1;
	/*
	 * Another caller may gather while the lock is dropped. A gather needs the one before it to
	 * have been promoted, so once there has been a later one, ours is done.
	 */
	while ((target = promote_and_gather(table)) && table->reclaim.gathers <= complete_gather)
		wait_for_readers(table, target, use);
}

/* The lowest bits of a word, at most this many. */
static uint64_t lowest_bits(uint64_t bits, size_t most)
{
	uint64_t rest = bits;

	if (most >= BITMAP_SLOTS)
		return bits;
	for (; rest && most > 0; most--)
		rest &= rest - 1;
	return bits ^ rest;
}

/*
 * Runs the destructors of some of the current slots. Each slot leaves the mask before its
 * destructor runs, so that a child forked meanwhile runs exactly the remaining ones.
 */
static void destroy_slots(hantab *table, struct slot_mask *current, uint64_t slots,
			  struct slice *slice)
{
	struct slot_ref first = slot_at(table, current->start);
	struct destructor_frame frame;
	size_t destroyed = 0;

	prefetch_values(table, first, slots);
	thread_begin_destructors(&frame, table);
	for (; slots; slots &= slots - 1) {
		current->slots &= current->slots - 1;
		destroyed += destroy_value_in(table, lowest_slot(first, slots));
		if (slice_has_ended(slice))
			break;
	}
	thread_end_destructors(&frame);
	table->reclaim.destructors_run += destroyed;
}

/* Frees the slots, and chains those that belong on the free list. Returns how many it freed. */
static size_t free_slots(hantab *table, struct slot_mask spent, struct chain *chain)
{
	struct links links = links_of(&table->directory);
	struct slot_ref first = slot_at(table, spent.start);
	struct chain longer = *chain;
	size_t count = 0;

	for (; spent.slots; spent.slots &= spent.slots - 1, count++) {
		struct slot_ref dead = lowest_slot(first, spent.slots);

		if (free_slot(table, dead, state_stamp(slot_peek(dead.slot))))
			chain_append(&longer, links, dead);
	}
	*chain = longer;
	return count;
}

/* Frees the slots of the batch, whose destructors have run. Returns how many. */
static size_t finish_batch(hantab *table)
{
	struct draining *draining = &table->reclaim.draining;
	struct stripe *stripe = draining->stripe;
	const struct slot_mask *current = &stripe->current;
	struct chain chain = { 0 };
	size_t count = 0;

	fork_block();
	begin_freeing(stripe);
	for (uint32_t i = 0; i < draining->count; i++) {
		struct slot_mask spent = draining->masks[i];

		/* Some are still waiting for their destructors if a slice or a fork cut in. */
		if (spent.start == current->start)
			spent.slots &= ~current->slots;
		count += free_slots(table, spent, &chain);
	}
	draining->count = 0;
	/* They go to the stripe that queued them, whose thread most likely wants them. */
	free_list_push(table, stripe, chain);
	counter_add((struct stripe_ref){ stripe, true }, COUNTER_RECLAIMED, (ptrdiff_t)count);
	end_freeing(stripe);
	fork_unblock();
	progress_notify(table, stripe);
	return count;
}

/*
 * Adds the next ready slots to the batch, and returns them. They stay in the stripe's current mask.
 */
static uint64_t extend_batch(hantab *table, struct stripe *stripe, size_t most)
{
	struct draining *draining = &table->reclaim.draining;
	struct slot_mask next;

	ASSERT(draining->count < BITMAPS_PER_BATCH);
	fork_block();
	dead_list_refill_current(table, stripe);
	next = (struct slot_mask){ lowest_bits(stripe->current.slots, most),
				   stripe->current.start };
	draining->stripe = stripe;
	draining->masks[draining->count++] = next;
	fork_unblock();
	return next.slots;
}

/* Reclaims one batch of at most limit slots, and returns how many. */
static size_t drain_batch(hantab *table, struct stripe *stripe, size_t limit, struct slice *slice)
{
	const struct draining *draining = &table->reclaim.draining;

	while (limit > 0 && !slice->is_over && draining->count < BITMAPS_PER_BATCH &&
	       dead_list_has_ready(stripe)) {
		uint64_t slots = extend_batch(table, stripe, limit);

		if (table->destructor)
			destroy_slots(table, &stripe->current, slots, slice);
		else
			stripe->current.slots &= ~slots;
		limit -= (size_t)__builtin_popcountll(slots);
	}
	return draining->count > 0 ? finish_batch(table) : 0;
}

static size_t drain_stripe(hantab *table, struct stripe *stripe, size_t limit, struct slice *slice)
{
	return table->collects_in_insert ? collector_drain(table, stripe, limit, slice)
					 : drain_batch(table, stripe, limit, slice);
}

static void finish_old_value(hantab *table)
{
	record_id allocated;

	fork_block();
	allocated = old_value_destroyed(table, table->reclaim.draining.old_value);
	table->reclaim.draining.old_value = 0;
	fork_unblock();
	/*
	 * Not while forks are blocked, since the thread that forks may hold the allocator's lock. A
	 * child that is forked just now leaks this record.
	 */
	if (allocated)
		record_free(table, allocated);
}

static size_t drain_old_values(hantab *table, size_t limit, struct slice *slice)
{
	struct destructor_frame frame;
	size_t count = 0;

	thread_begin_destructors(&frame, table);
	while (count < min_u64(limit, OLD_VALUES_PER_BATCH) && table->old_values.ready) {
		struct record record;

		fork_block();
		table->reclaim.draining.old_value = old_value_take(table, &record);
		fork_unblock();
		msan_note_arguments();
		table->destructor(record.value, record.handle, table->context);
		finish_old_value(table);
		count++;
		if (slice_has_ended(slice))
			break;
	}
	thread_end_destructors(&frame);
	table->reclaim.destructors_run += count;
	if (count > 0)
		progress_notify(table, table->stripes.array);
	return count;
}

/* Finishes a batch that a fork has cut short, if there is one. */
static void drain_after_fork(hantab *table)
{
	if (unlikely(table->reclaim.draining.count > 0))
		finish_batch(table);
	if (unlikely(table->reclaim.draining.old_value)) {
		finish_old_value(table);
		progress_notify(table, table->stripes.array);
	}
}

size_t reclaim_drain(hantab *table, size_t limit, struct slice *slice)
{
	uint32_t stripes = stripes_count(&table->stripes);
	size_t count = 0;

	ASSERT(!rcu_in_section());
	drain_after_fork(table);
	/*
	 * Serve the stripes and the old values one after another, resuming where the last call
	 * stopped, so that none is starved. Stop once all of them have nothing.
	 */
	for (uint32_t idle = 0; idle <= stripes && count < limit && !slice->is_over;) {
		uint32_t source = table->reclaim.next_source % (stripes + 1);
		size_t drained = source == stripes
					 ? drain_old_values(table, limit - count, slice)
					 : drain_stripe(table, &table->stripes.array[source],
							limit - count, slice);

		table->reclaim.next_source = source + 1;
		count += drained;
		idle = drained ? 0 : idle + 1;
	}
	return count;
}

/* No insert is left to take a turn, so this bypasses the stripe's collector, if it has one. */
void reclaim_without_readers(hantab *table)
{
	struct stripe *stripe = own_stripe(&table->stripes).stripe;

	while (stripe &&
	       (dead_list_gather(table, stripe, STAGE_READY) || dead_list_has_ready(stripe)))
		drain_batch(table, stripe, SIZE_MAX, UNLIMITED_SLICE);
}

bool reclaim_has_ready(const hantab *table)
{
	uint32_t stripes = stripes_count(&table->stripes);

	for (uint32_t i = 0; i < stripes; i++) {
		if (table->collects_in_insert ? collector_has_work(&table->stripes.collectors[i])
					      : dead_list_has_ready(&table->stripes.array[i]))
			return true;
	}
	return table->old_values.ready != 0;
}
