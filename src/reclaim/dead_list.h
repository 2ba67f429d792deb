/*
 * The lists on which dead slots wait for a grace period and for their destructors.
 *
 * The lists do not link slots but bitmaps, each of which covers 64 neighbours (struct dead_bitmap).
 * So neighbours are freed in index order, whatever the order of their removal. A list of slots
 * would shuffle them a little more at each reuse, until every insert missed the cache.
 *
 * Each stripe has a lock-free stack of bitmaps with newly dead slots, and a queue for each later
 * stage, under the reclaim lock. A bitmap has a word of bits for each of the three, and is on a
 * list while that word is not zero. A DEAD slot keeps its page from being dropped, so a listed
 * bitmap needs no section.
 *
 * A bitmap with dead slots can briefly be on no list, because a remover first sets its bit, and
 * then pushes the bitmap if that bit was the first. In between, other removers can add bits that no
 * gather would find. Both steps are inside one section, so reclaim_catch_up closes the gap by
 * gathering after a grace period. In a forked child the second step may never come, which leaves
 * the bitmap an "orphan" that would swallow every later remove among its slots. The child searches
 * for those once.
 */
#ifndef HANTAB_DEAD_LIST_H
#define HANTAB_DEAD_LIST_H

#include "../core/directory.h"
#include "../core/entry.h"
#include "../core/page.h"
#include "../core/slot.h"
#include "../core/stripe.h"
#include "../core/table.h"
#include "../sys/atomics.h"
#include "../sys/base.h"

/* Inside a section. Returns true if the stack was empty: the caller must then wake the worker. */
HOT_PATH bool dead_list_push(hantab *table, struct stripe_ref mine, struct slot_ref dead)
{
	uint32_t position = bitmap_position(&table->directory, dead.index);
	struct dead_bitmap *bitmap = bitmap_of(&table->directory, dead);
	uint32_t earlier;

	ASSERT(table->defers_reuse);
	ASSERT(state_is_reclaimable(slot_peek(dead.slot)));
	/*
	 * Pairs with take_dead. Release: the gatherer sees the slot dead. Acquire: it has finished
	 * reading the link that we may overwrite.
	 */
	if (likely(add_acq_rel(&bitmap->dead, UINT64_C(1) << position) != 0))
		return false;
	earlier = load_relaxed(&mine.stripe->dead);
	/*
	 * This stack is only ever emptied whole, so it needs no tag. Release, for dead_list_gather.
	 */
	do
		bitmap->next_dead = earlier;
	while (unlikely(!cas_release(&mine.stripe->dead, &earlier, dead.index - position)));
	return unlikely(earlier == NO_INDEX);
}

/* ---- Under the reclaim lock. With collectors, collector.h says what guards ready slots. ---- */

/* Moves the stripe's stack of bitmaps to a queue. Was there anything on it? */
INTERNAL bool dead_list_gather(const hantab *table, struct stripe *stripe, enum stage stage);

/*
 * Outside any section. Does nothing unless there has been a fork since the last call. Then it reads
 * every bitmap, and may wait for readers.
 */
INTERNAL void dead_list_gather_orphans(hantab *table);

/* Moves the waiting queue to the end of the ready one. Forks are blocked. */
INTERNAL void dead_list_promote(const hantab *table, struct stripe *stripe);

static inline bool dead_list_has_ready(const struct stripe *stripe)
{
	return stripe->current.slots || stripe->queues[STAGE_READY].first != NO_INDEX;
}

/* Refills stripe->current if it is empty. The stripe has ready slots, and forks are blocked. */
INTERNAL void dead_list_refill_current(const hantab *table, struct stripe *stripe);

/* The lowest of some slots of the bitmap that begins with this one. */
HOT_PATH struct slot_ref lowest_slot(struct slot_ref first, uint64_t slots)
{
	uint32_t position = (uint32_t)__builtin_ctzll(slots);

	return (struct slot_ref){ first.slot + position, first.index + position };
}

/* Most destructors free their pointer. Copies are adjacent, and need no help. */
HOT_PATH void prefetch_values(const hantab *table, struct slot_ref first, uint64_t slots)
{
	for (uint64_t rest = stores_copies(table) ? 0 : slots; rest; rest &= rest - 1)
		prefetch_to_write(slot_value(lowest_slot(first, rest).slot));
}

#endif
