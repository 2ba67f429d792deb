/*
 * The library's thread: one for the process, asleep unless a table has called for it. It starts
 * with the first table that needs it, and is joined when the last of them is destroyed.
 */
#ifndef HANTAB_RECLAIMER_H
#define HANTAB_RECLAIMER_H

#include "table.h"

/* False if the thread cannot be started. */
INTERNAL bool reclaimer_add_table(hantab *table);

/* With the table's reclaim lock held, and no reclaimer_call under way or to come. */
INTERNAL void reclaimer_remove_table(hantab *table);

/* The table has something to gather. Lock-free. Does nothing if the table uses no thread. */
INTERNAL void reclaimer_call(hantab *table);

/* Is the thread running destructors? A hint. */
INTERNAL bool reclaimer_is_draining(void);

/* Both come before a fork: the first before liburcu takes its locks, the second after. */
INTERNAL void reclaimer_hold_off_start(void);
INTERNAL void reclaimer_before_fork(void);
INTERNAL void reclaimer_after_fork_in_parent(void);
/* Starts a new thread, if there are tables for it. */
INTERNAL void reclaimer_after_fork_in_child(void);

#endif
