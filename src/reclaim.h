/*
 * From dead slots to destructors and back to the free list, in steps that collect, destroy and the
 * library's thread share:
 *
 *   dead --gather--> waiting --(a grace period) promote--> ready --drain--> free
 *
 * Every step needs the table's reclaim lock, and leaves its batch in the table. So whoever holds
 * the lock has all outstanding work within reach, and destructors never run side by side.
 */
#ifndef HANTAB_RECLAIM_H
#define HANTAB_RECLAIM_H

#include "table.h"

struct harvest {
	bool any;
	bool on_own_stripe; /* so some may have been removed by destructors that the caller ran */
};

INTERNAL struct harvest reclaim_gather(hantab *table);

/* The caller vouches that a grace period began and ended after the last gather, or a fork. */
INTERNAL void reclaim_promote(hantab *table);

/* Outside any section. Deals with at most limit values, and returns how many. */
INTERNAL size_t reclaim_drain(hantab *table, size_t limit);

INTERNAL bool reclaim_has_ready(const hantab *table);

/*
 * For a table that has no readers left: destroys what the caller has removed, and what those
 * destructors remove in turn, with no grace period.
 */
INTERNAL void reclaim_own_unread(hantab *table);

/*
 * All of the steps. It waits for readers even if there is nothing to do, and a second time if other
 * threads are removing. Was there anything?
 */
INTERNAL bool reclaim_all(hantab *table);

#endif
