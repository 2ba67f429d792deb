/*
 * HANTAB_COLLECT_IN_INSERT: inserts run the destructors, so that memory is freed by the thread that
 * is about to allocate it again, and destructors scale with the writers.
 *
 * The worker still gathers, waits for readers and promotes. Then every seventh insert of a stripe
 * takes a turn: it runs seven of that stripe's ready destructors, and keeps their slots. So does an
 * insert that finds no free slot. The worker drains a stripe only if its inserts have stopped or do
 * not keep up, or if a thread is waiting.
 *
 * Such a table's stripes are not drained under the reclaim lock alone. Each has a lock, which
 * guards its current mask and is held during its destructors, so each slot is taken once. The ready
 * queues share their bitmaps, so one short lock for the table guards them all.
 *
 * A stripe's has_work is set before a slot is made ready, and cleared only when its queue is empty
 * and no destructor of it is running. So collect and destroy, which take the lock of each stripe
 * that has work, also wait for destructors on other threads. In a forked child that lock is free
 * again, and its next holder frees the slot whose destructor was cut short.
 */
#ifndef HANTAB_COLLECTOR_H
#define HANTAB_COLLECTOR_H

#include "../core/stripe.h"
#include "../core/table.h"
#include "../sys/atomics.h"
#include "../sys/base.h"
#include "slice.h"

/* glibc keeps this many freed blocks of a size for each thread, where they are cheapest. */
#ifndef INSERTS_PER_TURN
#define INSERTS_PER_TURN 7U
#endif

/* Runs at most limit of the stripe's destructors, if the caller may, and returns how many. */
INTERNAL size_t collector_take_turn(hantab *table, struct stripe_ref mine, size_t limit);

HOT_PATH struct collector *collector_of(const hantab *table, const struct stripe *stripe)
{
	return &table->stripes.collectors[stripe - table->stripes.array];
}

/* Before a call adds this many entries, to any table. Sharers of a stripe may lose a count. */
HOT_PATH void collector_count_inserts(hantab *table, size_t count)
{
	struct stripe_ref mine;

	if (!table->collects_in_insert)
		return;
	mine = own_stripe(&table->stripes);
	if (unlikely(!mine.stripe))
		return;
	count += load_relaxed(&mine.stripe->inserts);
	if (likely(count < INSERTS_PER_TURN)) {
		store_relaxed(&mine.stripe->inserts, (uint32_t)count);
		return;
	}
	store_relaxed(&mine.stripe->inserts, 0);
	collector_take_turn(table, mine, count);
}

/* ---- Under the reclaim lock ---- */

/* As dead_list_promote. */
INTERNAL void collector_promote(hantab *table, struct stripe *stripe);
/* Reclaims at most limit slots, and returns how many. */
INTERNAL size_t collector_drain(hantab *table, struct stripe *stripe, size_t limit,
				struct slice *slice);

static inline bool collector_has_work(const struct collector *collector)
{
	/* Acquire, for refill: if it has none, its destructors have returned. */
	return load_acquire(&collector->has_work);
}

#endif
