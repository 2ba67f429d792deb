/*
 * How a remove wakes the worker, the library's thread in reclaim/worker.c, without taking a lock.
 *
 * A table that has new dead slots pushes itself on a stack of requests, unless it is there already.
 * Whoever finds that stack empty changes a futex word and wakes the worker. The worker reads the
 * word before it takes the requests, and sleeps only while the word is unchanged, so no request is
 * missed.
 */
#ifndef HANTAB_WAKEUP_H
#define HANTAB_WAKEUP_H

#include "../sys/base.h"

/* The table has something to reclaim. Does nothing if the table does not use the worker. */
INTERNAL void wakeup_request(hantab *table);

/* Is the worker running destructors? A hint. */
INTERNAL bool worker_is_draining(void);

/* ---- For the worker ---- */

/* Takes all requests, and returns the first of their tables. */
INTERNAL hantab *wakeup_take_requests(void);
/* Lets a table that was taken make a new request, and returns the next one. */
INTERNAL hantab *wakeup_acknowledge(hantab *table);

/* Read this before looking for work, and pass it to wakeup_wait if there is none. */
INTERNAL uint32_t wakeup_sequence(void);
INTERNAL void wakeup_wait(uint32_t sequence);
INTERNAL void wakeup_signal(void);

INTERNAL void worker_set_draining(bool is_draining);

#endif
