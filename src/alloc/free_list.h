/*
 * A table's free slots: a stack on each stripe, and one more for slots that were reserved ahead.
 * Some tables also keep the top of each stripe's stack in a cache (core/slot_cache.h).
 *
 * A thread takes slots only for the call that it is in. So one that stops hides only that call's
 * slots: one for an insert or a remove, those that an insert_many has taken so far and puts back if
 * it fails, the batch that it is freeing or adding, or all of them in a shrink.
 *
 * A shrink of a sparse table picks an index from which on slots are "avoided": they go to the
 * reserve when they are freed. So entries that are renewed move down, and a later shrink finds
 * whole pages unused. That lasts until an insert finds no other slot.
 *
 * With HANTAB_REUSE_WRAP, reusing the most recently freed slot would run it through its generations
 * quickly, and repeat a handle. So each stripe has a second stack, on which freed slots rest. When
 * the usable stacks are empty, a new "rotation" begins and the two kinds swap roles. A slot is thus
 * used at most once per rotation.
 */
#ifndef HANTAB_FREE_LIST_H
#define HANTAB_FREE_LIST_H

#include "../core/entry.h"

/*
 * A table that can still grow does so rather than end a rotation after fewer inserts than this. A
 * handle with 8 bits of generation then stays dead for 254 * 1024 inserts, or half of that if
 * shrinks give its slot extra uses.
 */
#ifndef SHORTEST_ROTATION
#define SHORTEST_ROTATION 1024U
#endif

/* How many reserved slots a stripe may use before it looks for freed ones on the others again. */
#define RESERVE_STREAK 1024U

/* One look at every stack and cache. alloc.c explains what two of them can prove. */
struct snapshot {
	bool any_usable;
	bool any_resting;
	uint32_t pops; /* and changes of the caches; wraps around */
	uint64_t rotation;
};

/* A stale rotation is harmless here: it only makes one slot be used early or late. */
HOT_PATH struct stack *free_list_usable(const hantab *table, struct stripe *stripe)
{
	return &stripe->free[load_relaxed(&table->rotation) & 1];
}

/* Where freed slots go. In a table that does not rotate, that is the usable stack. */
HOT_PATH struct stack *free_list_resting(const hantab *table, struct stripe *stripe)
{
	return &stripe->free[(load_relaxed(&table->rotation) + table->rotates) & 1];
}

/* The stack to steal from. Victims are numbered by stripe, and the next number is the reserve. */
HOT_PATH struct stack *free_list_victim(hantab *table, uint32_t number)
{
	return number < stripes_count(&table->stripes)
		       ? free_list_usable(table, &table->stripes.array[number])
		       : &table->reserve;
}

/* Counts a slot taken from the reserve. After a long streak, the next steal tries the stripes. */
HOT_PATH void free_list_count_reserved(struct steal_hint *hint)
{
	uint16_t streak = (uint16_t)(load_relaxed(&hint->reserve_streak) + 1);

	store_relaxed(&hint->reserve_streak, streak);
	if (unlikely(streak >= RESERVE_STREAK))
		store_relaxed(&hint->victim, 0);
}

HOT_PATH void free_list_push(const hantab *table, struct stripe *stripe, struct chain chain)
{
	stack_push(free_list_resting(table, stripe), free_links(table), chain);
}

/* Inside a section. Frees one slot, through the caller's cache if it has one. */
HOT_PATH void free_list_push_own(const hantab *table, struct stripe_ref mine, struct slot_ref at,
				 enum path path)
{
	struct stripe *stripe = mine.stripe;

	if (likely(table->caches_slots) && !mine.is_shared && cache_accepts(&stripe->cache)) {
		at.index = cache_push(&stripe->cache, at.index);
		if (likely(at.index == NO_INDEX))
			return;
		at.slot = directory_slot(&table->directory, at.index);
	}
	stack_push(path == FAST_PATH ? &stripe->free[0] : free_list_resting(table, stripe),
		   free_links_on(table, path), chain_of(at));
}

/* From the caller's own stripe only. */
HOT_PATH bool free_list_pop(hantab *table, struct stripe_ref mine, struct slot_ref *at)
{
	uint32_t cached = mine.is_shared ? NO_INDEX : cache_pop(&mine.stripe->cache);
	bool found;

	if (cached != NO_INDEX) {
		*at = slot_at(table, cached);
		return true;
	}
	rcu_enter();
	found = stack_pop(free_list_usable(table, mine.stripe), free_links(table), at);
	rcu_leave();
	return found;
}

/*
 * Takes a slot from any usable stack or cache. It can miss one that moves while it looks.
 *
 * Two threads that share a stack slow each other down several times over, and keep doing so
 * afterwards, because their slots then share cache lines. So a thread that loses a race turns to
 * another stack. POP_CONTENDED means that it has lost, now or just before, on every stack that had
 * a slot.
 */
INTERNAL enum pop free_list_steal(hantab *table, struct stripe *home, struct slot_ref *at);

INTERNAL struct snapshot free_list_snapshot(const hantab *table);

/* Have there been at least SHORTEST_ROTATION pops between these two counts? */
INTERNAL bool free_list_is_rotation_apart(uint32_t earlier_pops, uint32_t pops);
INTERNAL bool free_list_rotation_is_long(const struct snapshot *snapshot);
/* Does nothing if the rotation has already ended since the snapshot. */
INTERNAL void free_list_end_rotation(hantab *table, const struct snapshot *snapshot);

/*
 * Puts the slots that a shrink has marked back on their kind of stack, lowest index first. Pages
 * beyond the first room slots are avoided from now on.
 */
INTERNAL void free_list_return_marked(hantab *table, uint64_t room);

#endif
