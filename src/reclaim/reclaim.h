/* The steps from a dead slot to a free one: see reclaim.c. Each needs the table's reclaim lock. */
#ifndef HANTAB_RECLAIM_H
#define HANTAB_RECLAIM_H

#include "../sys/base.h"

struct gathered {
	bool any;
	bool on_own_stripe; /* if so, the caller's own destructors may have removed them */
};

/* Queues the newly dead slots and old values, to wait for a grace period. */
INTERNAL struct gathered reclaim_gather(hantab *table);

/*
 * Makes all that is waiting ready. There must have been a grace period, or a fork, since the last
 * gather.
 */
INTERNAL void reclaim_promote(hantab *table);

/* Outside any section. Destroys and frees at most limit ready values, and returns how many. */
INTERNAL size_t reclaim_drain(hantab *table, size_t limit);

INTERNAL bool reclaim_has_ready(const hantab *table);

/*
 * For a table that has no readers left: destroys what the caller has removed, and what those
 * destructors remove in turn, with no grace period.
 */
INTERNAL void reclaim_without_readers(hantab *table);

/*
 * Runs all the steps, and returns whether there was anything to reclaim. It always waits for
 * readers, and does so a second time if other threads are removing.
 */
INTERNAL bool reclaim_all(hantab *table);

#endif
