/* Getting a free slot for a new entry. alloc.c explains how. */
#ifndef HANTAB_ALLOC_H
#define HANTAB_ALLOC_H

#include "free_list.h"

/*
 * Allocates one slot. How many the call still needs decides between EAGAIN and EFULL. A caller that
 * may reclaim gets EAGAIN when no slot is free, and neither pauses nor grows the table.
 */
INTERNAL hantab_status alloc_slot(hantab *table, size_t needed, bool may_reclaim,
				  struct slot_ref *at);

/* The stamp of the entry that a newly allocated slot is about to get. */
HOT_PATH uint32_t next_stamp(const hantab *table, struct slot_ref at)
{
	return layout_next_stamp(&table->layout, at.index, state_stamp(slot_peek(at.slot)));
}

/* ---- Growth, which allocates and takes a lock, but waits for no reader ---- */

/*
 * Takes the lock that guards table->growth and the directory, and blocks forks. They can still come
 * during a call of the allocator, so the table must be whole at each of those.
 */
INTERNAL void growth_lock(hantab *table);
/* Also brings grow_is_finished up to date. */
INTERNAL void growth_unlock(hantab *table);

/* Adds slots to the reserve until the table has this many. ENOMEM leaves it as it was. */
INTERNAL hantab_status grow_to(hantab *table, uint64_t capacity);

/*
 * Under the growth lock, while handles are chosen: makes a page present. All of its slots then
 * count as in use, and none is on a list.
 */
INTERNAL hantab_status grow_by_page(hantab *table, uint32_t number);

/* Has the table put its last possible slot on the free list? */
static inline bool grow_is_finished(const hantab *table)
{
	/* Acquire, for growth_unlock: a snapshot after this finds those slots. */
	return load_acquire(&table->growth.finished);
}

/* ---- The fast paths ---- */

/*
 * Building blocks for the fast paths of the calls that add, remove, acquire and release entries.
 *
 * A fast path takes the same atomic steps as the general path. It either finishes, or changes no
 * entry and leaves the call to the general path. It always does the latter under ThreadSanitizer,
 * and in a thread's first section. Insert and remove also leave to it debug mode,
 * HANTAB_REUSE_WRAP, poisoned copies, shared stripes, and a lost race for a slot. Insert leaves it
 * backpressure too.
 */

/* Inside a section. As entry_locate, but quicker for a 32-bit index. */
HOT_PATH bool fast_locate(const hantab *table, hantab_handle handle, struct entry *entry)
{
	const struct hantab_inline_slot *slot;

	if (unlikely(!hantab_inline_locate(hantab_inline_view(table), (uint32_t)handle, &slot)))
		return entry_locate(table, handle, entry) && entry->stamp <= UINT32_MAX;
	*entry = (struct entry){ { (struct slot *)(uintptr_t)slot, (uint32_t)handle },
				 handle >> 32 };
	return true;
}

#define ANY_DETOUR UINT32_MAX

/* The thread's stripe, if it has one to itself, and the table has none of these detours. */
HOT_PATH bool fast_stripe(const hantab *table, uint32_t detours, struct stripe_ref *mine)
{
	return likely(!(load_relaxed(&table->detours) & detours)) &&
	       find_owned_stripe(&table->stripes, mine);
}

/* Inside a section. */
HOT_PATH enum pop fast_pop(hantab *table, struct stripe *stripe, struct slot_ref *at)
{
	struct steal_hint *hint = &stripe->steal;
	uint32_t victim;
	enum pop pop;

	if (table->caches_slots && likely((at->index = cache_pop(&stripe->cache)) != NO_INDEX)) {
		at->slot = directory_slot(&table->directory, at->index);
		return POP_DONE;
	}
	/* A table that does not rotate uses only the first stack of each stripe. */
	pop = stack_try_pop(&stripe->free[0], free_links_on(table, FAST_PATH), at);
	if (likely(pop != POP_EMPTY))
		return pop;
	/* A thread that only inserts gets all its slots by stealing, so that must be fast too. */
	if (unlikely(load_relaxed(&hint->lost_race)))
		return POP_CONTENDED;
	victim = load_relaxed(&hint->victim);
	pop = stack_try_pop(free_list_victim(table, victim), free_links_on(table, FAST_PATH), at);
	if (unlikely(pop == POP_CONTENDED))
		store_relaxed(&hint->lost_race, true);
	else if (pop == POP_DONE && victim >= stripes_count(&table->stripes))
		free_list_count_reserved(hint);
	return pop;
}

#endif
