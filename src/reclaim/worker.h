/*
 * A worker is a library thread that reclaims for some tables, and sleeps unless one has asked for
 * it (core/wakeup.h). A table with HANTAB_OWN_THREAD has a worker to itself. All others share one,
 * which starts with the first of them and is joined when the last is destroyed.
 */
#ifndef HANTAB_WORKER_H
#define HANTAB_WORKER_H

#include "../sys/base.h"

/* For every new table. False if it needs a worker, and there is no memory or thread for that. */
INTERNAL bool worker_add_table(hantab *table, bool has_own_thread);

/* The caller holds the table's reclaim lock. No wakeup_request may be under way or follow. */
INTERNAL void worker_remove_table(hantab *table);

struct workload {
	size_t sum;
	size_t follow_ups; /* rises when destructors remove or replace other values */
};

/*
 * Adds up a measure of the tables whose destructors a running thread has to finish, and hurries
 * those whose measure is not zero. Zeroes if the deadline came before the workers' lock.
 *
 * The measure may set must_flush, and make a request. The worker, or a collect, clears that flag
 * once it has destroyed every value that is removed by now.
 */
INTERNAL struct workload workers_hurry(size_t (*measure)(hantab *table), uint64_t deadline);

/*
 * Each worker starts a thread when it is next asked for work. The callback gets every table whose
 * destructors may have been running, and returns whether it has left some for the worker.
 */
INTERNAL void workers_after_fork_in_child(bool (*take_over_values)(hantab *table));

#endif
