/* The steps from a dead slot to a free one: see reclaim.c. Each needs the table's reclaim lock. */
#ifndef HANTAB_RECLAIM_H
#define HANTAB_RECLAIM_H

#include "../sys/base.h"
#include "slice.h"

/* If the waiting values have had their grace period, makes them ready. */
INTERNAL void reclaim_promote(hantab *table);

/*
 * Queues the newly dead slots and old values, unless earlier ones are still waiting. Returns the
 * grace period that the waiting values need, or zero if there are none.
 */
INTERNAL uint64_t reclaim_gather(hantab *table);

/* What to do with the reclaim lock during a wait for readers. */
enum lock_use {
	KEEP_LOCK,
	DROP_LOCK /* so that other callers can wait for the same grace period */
};

/*
 * Makes ready every value whose remove and last release have returned. It always waits for readers,
 * and up to three times if other threads are removing.
 */
INTERNAL void reclaim_catch_up(hantab *table, enum lock_use use);

/* Outside any section. Destroys and frees at most limit ready values, and returns how many. */
INTERNAL size_t reclaim_drain(hantab *table, size_t limit, struct slice *slice);

INTERNAL bool reclaim_has_ready(const hantab *table);

/*
 * For a table that has no readers left: destroys what the caller has removed, and what those
 * destructors remove in turn, with no grace period.
 */
INTERNAL void reclaim_without_readers(hantab *table);

#endif
