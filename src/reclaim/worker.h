/*
 * The worker: the library's thread. There is one for the process, asleep unless a table has asked
 * for it (core/wakeup.h). It starts with the first table that needs it, and is joined when the last
 * of them is destroyed.
 */
#ifndef HANTAB_WORKER_H
#define HANTAB_WORKER_H

#include "../sys/base.h"

/* False if the thread cannot be started. */
INTERNAL bool worker_add_table(hantab *table);

/* The caller holds the table's reclaim lock. No wakeup_request may be under way or follow. */
INTERNAL void worker_remove_table(hantab *table);

/* Call both before a fork: the first before liburcu takes its locks, the second after. */
INTERNAL void worker_block_start(void);
INTERNAL void worker_before_fork(void);
INTERNAL void worker_after_fork_in_parent(void);
/* Starts a new thread, if there are tables for it. */
INTERNAL void worker_after_fork_in_child(void);

#endif
