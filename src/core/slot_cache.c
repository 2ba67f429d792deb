#include "slot_cache.h"

#include "../sys/atomics.h"
#include "../sys/rcu.h"

static uint64_t cache_ring(const struct slot_cache *cache)
{
	return load_acquire(&cache->ring);
}

bool cache_has_slot(const struct slot_cache *cache, uint32_t *changes)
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

uint32_t cache_steal(struct slot_cache *cache)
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
	/*
	 * Release, for cache_has_slot: whoever finds that a shrink has been here sees that shrink.
	 */
	for (uint32_t age = 0; index == NO_INDEX && age < ring_length(ring); age++)
		index = swap_release(&cache->cells[ring_cell(ring, age)], NO_INDEX);
	add_release(&cache->guard, -ONE_THIEF);
	return index;
}
