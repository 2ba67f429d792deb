/* How many values a table has in each condition. Exact only while no writer is active. */
#ifndef HANTAB_COUNTS_H
#define HANTAB_COUNTS_H

#include "../sys/base.h"

INTERNAL size_t count_live(const hantab *table);

/* Removed or replaced, and not yet reclaimed. A race can make it too high, but never too low. */
INTERNAL size_t count_uncollected(const hantab *table);
/* The slots that uncollected values and records occupy. */
INTERNAL size_t count_uncollected_slots(const hantab *table);
/* The uncollected values that wait for a hold to end. */
INTERNAL size_t count_held(const hantab *table);
/* The other uncollected values, which wait only for readers or for their destructors. */
INTERNAL size_t count_backlog(const hantab *table);

#endif
