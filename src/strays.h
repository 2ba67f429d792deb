/*
 * Rows that a fork has left on no stack.
 *
 * A thread can be between the two steps of push_dead when another forks. In the child that row has
 * a dead slot and will never be stacked, and so it would swallow every later remove among its
 * slots.
 */
#ifndef HANTAB_STRAYS_H
#define HANTAB_STRAYS_H

#include "table.h"

/*
 * With the reclaim lock held, and outside any section. Does nothing unless there has been a fork
 * since the last call; then it reads every row, and may wait for readers. Did it queue any slot?
 */
INTERNAL bool strays_gather(hantab *table);

#endif
