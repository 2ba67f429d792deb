/*
 * How a remove wakes a worker, the thread in reclaim/worker.c, without taking a lock.
 *
 * A table that has something new to reclaim pushes itself on its worker's stack of requests, unless
 * it has an unanswered request already. Whoever finds that stack empty signals the worker.
 */
#ifndef HANTAB_WAKEUP_H
#define HANTAB_WAKEUP_H

#include "../sys/base.h"
#include "../sys/event.h"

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

/* ---- For the worker ---- */

/* Takes all requests, and returns the first of their tables. next_request leads to the others. */
INTERNAL hantab *wakeup_take_requests(struct wakeup *wakeup);
/* Answers a request that was taken, just before gathering. The table may then make another. */
INTERNAL void wakeup_answer(hantab *table);

#endif
