/*
 * A worker is a library thread that reclaims for some tables, and sleeps unless one has asked for
 * it (core/wakeup.h). A table with HANTAB_OWN_THREAD has a worker to itself. All others share one,
 * which starts with the first of them and is joined when the last is destroyed.
 */
#ifndef HANTAB_WORKER_H
#define HANTAB_WORKER_H

#include "../sys/base.h"

/* False if there is no memory or thread for it. */
INTERNAL bool worker_add_table(hantab *table, bool has_own_thread);

/* The caller holds the table's reclaim lock. No wakeup_request may be under way or follow. */
INTERNAL void worker_remove_table(hantab *table);

INTERNAL void workers_before_fork(void);
INTERNAL void workers_after_fork_in_parent(void);
/* Starts new threads for the tables that the child has. */
INTERNAL void workers_after_fork_in_child(void);

#endif
