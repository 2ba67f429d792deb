/*
 * A stripe's cache of its most recently freed slots, which its own thread uses with plain stores.
 * That saves two of the three atomic steps of a remove and an insert.
 *
 * The cache is a ring, and acts as the top of the stripe's free stack: a pop takes the newest slot,
 * and a push into a full ring spills the oldest onto the stack. So one thread gets its slots in the
 * same order as with no cache.
 *
 * Other threads must be able to take these slots, even if the cache's thread has stopped or exited.
 * A thief first closes the cache and runs the heavy half of a fence (sys/rcu.h), and only then
 * reads which cells are in the ring. The cache's thread first takes a cell out of the ring and runs
 * the light half, and only then looks whether the cache is closed. So either the thief does not see
 * that cell, or the cache's thread sees the cache closed. In a closed cache both take a cell by
 * swapping it with NO_INDEX, which only one of them can win.
 *
 * A closed cache takes no more slots, so a thread that lives on another's removes soon needs no
 * more fences. Its own thread reopens it after many removes, but never while a thief is at work.
 */
#ifndef HANTAB_SLOT_CACHE_H
#define HANTAB_SLOT_CACHE_H

#include "../sys/rcu.h"

/* A power of two. One cell stays free, so that a push can come before its spill. */
#ifndef CACHE_CELLS
#define CACHE_CELLS 8U
#define PUSHES_BEFORE_REOPENING 4096U
#endif

/* The guard is | thieves at work:30 | UNREACHABLE | FENCED |. Either flag closes the cache. */
#define FENCED 1U
/* The fence failed. The cache stays closed, and only its own thread can use its slots. */
#define UNREACHABLE 2U
#define ONE_THIEF 4U

/* Starts out zeroed. */
struct slot_cache {
	/* | changes:32 | position of the newest cell:24 | length:8 |. Only its thread writes it. */
	_Alignas(8) _Atomic uint64_t ring;
	_Atomic uint32_t guard; /* zero while it is open */
	uint32_t refused_pushes;
	_Atomic uint32_t cells[CACHE_CELLS]; /* indexes, or NO_INDEX where a thief has been */
};

#define RING_CHANGE (UINT64_C(1) << 32)
#define RING_POSITION (UINT64_C(1) << 8)

HOT_PATH uint32_t ring_length(uint64_t ring)
{
	return (uint8_t)ring;
}

/* The cell that is this many older than the newest. */
HOT_PATH uint32_t ring_cell(uint64_t ring, uint32_t age)
{
	return (uint32_t)(ring / RING_POSITION - age) % CACHE_CELLS;
}

/* ---- For the cache's thread ---- */

/* Takes a cell's slot, given the ring without that cell. NO_INDEX if a thief has it. */
HOT_PATH uint32_t cache_take(struct slot_cache *cache, uint32_t cell, uint64_t shorter_ring)
{
	/* Release, for cache_ring: whoever misses this slot sees the earlier pushes of ours. */
	store_release(&cache->ring, shorter_ring);
	light_fence();
	if (likely(load_relaxed(&cache->guard) == 0))
		return load_relaxed(&cache->cells[cell]);
	/* Release, for cache_has_slot: whoever finds the cell empty then sees the new ring. */
	return swap_release(&cache->cells[cell], NO_INDEX);
}

/* The newest slot, or NO_INDEX. */
HOT_PATH uint32_t cache_pop(struct slot_cache *cache)
{
	uint64_t ring = load_relaxed(&cache->ring);
	uint32_t index = NO_INDEX;

	while (index == NO_INDEX && ring_length(ring) > 0) {
		uint32_t newest = ring_cell(ring, 0);

		ring += RING_CHANGE - RING_POSITION - 1;
		index = cache_take(cache, newest, ring);
	}
	return index;
}

/* Is it open? If not, this now and then reopens it for the next push. */
HOT_PATH bool cache_accepts(struct slot_cache *cache)
{
	uint32_t no_thieves = FENCED;

	if (likely(load_relaxed(&cache->guard) == 0))
		return true;
	/* Acquire, for cache_steal: the cells that it emptied are seen to be empty. */
	if (++cache->refused_pushes % PUSHES_BEFORE_REOPENING == 0)
		cas_acquire(&cache->guard, &no_thieves, 0);
	return false;
}

/*
 * Into an open cache. Returns a slot that must go on the stack, or NO_INDEX. The new slot goes in
 * first, so that a thread that stops here hides only one.
 */
HOT_PATH uint32_t cache_push(struct slot_cache *cache, uint32_t index)
{
	uint64_t ring = load_relaxed(&cache->ring) + RING_CHANGE + RING_POSITION + 1;

	/* Only in a forked child, if the cache's thread in the parent was about to spill. */
	if (unlikely(ring_length(ring) > CACHE_CELLS))
		return index;
	store_relaxed(&cache->cells[ring_cell(ring, 0)], index);
	/* Release, for cache_ring: the cell is set, and its slot is free. */
	store_release(&cache->ring, ring);
	if (likely(ring_length(ring) < CACHE_CELLS))
		return NO_INDEX;
	return cache_take(cache, ring_cell(ring, CACHE_CELLS - 1), ring + RING_CHANGE - 1);
}

/* ---- For any thread ---- */

static inline uint64_t cache_ring(const struct slot_cache *cache)
{
	return load_acquire(&cache->ring);
}

/* Does it have a slot? Adds a number to *changes that differs whenever it has gained one since. */
static inline bool cache_has_slot(const struct slot_cache *cache, uint32_t *changes)
{
	uint64_t ring = cache_ring(cache);

	*changes += (uint32_t)(ring / RING_CHANGE);
	if (ring_length(ring) > 0 && (load_relaxed(&cache->guard) & UNREACHABLE))
		return false;
	/* Acquire, for cache_take and cache_steal: an empty cell brings the reason with it. */
	for (uint32_t age = 0; age < ring_length(ring); age++) {
		if (load_acquire(&cache->cells[ring_cell(ring, age)]) != NO_INDEX)
			return true;
	}
	return false;
}

/* A slot, or NO_INDEX. It makes a system call if the cache has a slot and is open. */
static inline uint32_t cache_steal(struct slot_cache *cache)
{
	uint32_t index = NO_INDEX;
	uint32_t changes = 0;
	uint64_t ring;

	if (!cache_has_slot(cache, &changes))
		return NO_INDEX;
	/* Acquire, for the release below: an earlier thief's fence serves this one too. */
	if (!(add_acquire(&cache->guard, ONE_THIEF) & FENCED)) {
		if (!heavy_fence()) {
			or_relaxed(&cache->guard, UNREACHABLE);
			return NO_INDEX;
		}
		or_release(&cache->guard, FENCED);
	}
	ring = cache_ring(cache);
	/* Release, for cache_has_slot: whoever finds a shrink's empty cell sees that shrink. */
	for (uint32_t age = 0; index == NO_INDEX && age < ring_length(ring); age++)
		index = swap_release(&cache->cells[ring_cell(ring, age)], NO_INDEX);
	add_release(&cache->guard, -ONE_THIEF);
	return index;
}

#endif
