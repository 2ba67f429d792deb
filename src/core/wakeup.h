/*
 * How a remove wakes a worker (reclaim/worker.c), and how hantab_wait learns that reclaiming has
 * made progress. Neither takes a lock.
 */
#ifndef HANTAB_WAKEUP_H
#define HANTAB_WAKEUP_H

#include "table.h"

/* ---- Waking a worker ---- */

/*
 * A table that has something new to reclaim pushes itself on its worker's stack of requests, unless
 * it has an unanswered request already. Whoever finds that stack empty signals the worker.
 */

/* The part of a worker that other threads use. Starts out zeroed. */
struct wakeup {
	_Atomic(hantab *) requests;
	struct event work;	    /* ends its sleep, and makes it watch its time slice */
	struct event hurry;	    /* ends its pause between rounds */
	_Atomic bool has_no_thread; /* it has quit, or could not start after a fork */
	/* Set in a forked child, until the thread has started. */
	void (*_Atomic start)(struct wakeup *wakeup);
};

/* The table has something new to reclaim. Tells its worker, if it has one, and its waiters. */
INTERNAL void wakeup_request(hantab *table);

/* A thread is waiting for the worker, which should not pause. */
INTERNAL void wakeup_hurry(struct wakeup *wakeup);

/* Starts the table's worker if a fork has left it with work, but no thread. */
INTERNAL void wakeup_resume(const hantab *table);

/* For the worker: takes all requests. next_request leads from the first table to the others. */
INTERNAL hantab *wakeup_take_requests(struct wakeup *wakeup);
/* Answers a request that was taken, just before gathering. The table may then make another. */
INTERNAL void wakeup_answer(hantab *table);

/* ---- Waking a wait ---- */

/*
 * Waiters sleep on one event for the table. Signalling it after every step would make all threads
 * that release references contend for one word. So a waiter sets a flag on every stripe, and a
 * thread that has made progress signals only if it finds the flag on its own.
 *
 * Both sides swap the flag, so one of them comes first. Either the waiter then sees the progress,
 * or the other thread sees the flag.
 *
 * A wait for one entry's holds may be long, and is not woken by any of that. It sets STATE_WAITERS
 * in the slot, and sleeps on an event of its own, which few other entries share.
 */

/* Call this before testing a condition, and wait on the table's event with the result. */
static inline uint32_t progress_watch(hantab *table)
{
	uint32_t seen = event_read(&table->progress);
	uint32_t stripes = stripes_count(&table->stripes);

	for (uint32_t i = 0; i < stripes; i++)
		swap_acq_rel(&table->stripes.array[i].has_waiters, true);
	return seen;
}

/* Any stripe will do. Inside a section or under the reclaim lock, which keep the table there. */
static inline void progress_notify(hantab *table, struct stripe *stripe)
{
	if (swap_acq_rel(&stripe->has_waiters, false))
		event_signal(&table->progress);
}

/* The same with a plain load, on the fast path. A waiter makes up for that with the heavy fence. */
HOT_PATH bool progress_is_watched(const struct stripe *stripe)
{
	light_fence();
	return unlikely(load_relaxed(&stripe->has_waiters));
}

INTERNAL struct event *progress_of_release(const hantab *table, uint32_t index);

#endif
