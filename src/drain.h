/*
 * Running the destructors that are ready, and freeing their slots. For reclaim.c, with the table's
 * reclaim lock held, and outside any section.
 */
#ifndef HANTAB_DRAIN_H
#define HANTAB_DRAIN_H

#include "table.h"

/* Comes before the others. Finishes a turn that a fork has cut short, if there is one. */
INTERNAL void drain_after_fork(hantab *table);

/* Each deals with one turn's values, at most limit, and returns how many. */
INTERNAL size_t drain_stripe(hantab *table, struct stripe *stripe, size_t limit);
INTERNAL size_t drain_old_values(hantab *table, size_t limit);

#endif
