/*
 * Grace periods. One ends once every read section that was open at its start has closed, so
 * whatever was unreachable before it can be freed after it.
 *
 * Threads that wait at the same time share them. Grace periods are numbered, and a "target" names
 * the first one that will start after a given moment. One waiter runs each grace period, while the
 * others sleep until it ends. So no wait takes more than two, however many threads are waiting.
 */
#ifndef HANTAB_GRACE_H
#define HANTAB_GRACE_H

#include <sys/types.h>

#include "base.h"

/* The first grace period to start after this call. Never zero. */
INTERNAL uint64_t grace_target(void);
INTERNAL bool grace_has_passed(uint64_t target);

/* Outside any section. Neither is a cancellation point. */
INTERNAL void grace_wait_until(uint64_t target);
INTERNAL void grace_wait(void);

/* May this thread wait for readers? Inside a section or a callback it could wait for itself. */
INTERNAL bool grace_may_wait(void);

/*
 * Chooses a good moment for a grace period. It affects speed only, and gives up after a
 * millisecond.
 *
 * A busy writer is inside a section most of the time. If the caller has just preempted one, liburcu
 * would find it there and sleep for 10 ms. So this looks at the writers' counters first, and while
 * one stays inside its section, sleeps briefly to let it run.
 */
INTERNAL void wait_for_preempted_writers(void);

/* When the grace period that is under way began, or zero if there is none. */
INTERNAL uint64_t grace_started_at(void);
/* Calls name with each thread that it is still waiting for. */
INTERNAL void grace_list_awaited(void (*name)(pid_t id, void *arg), void *arg);

INTERNAL void grace_after_fork_in_child(void);

#endif
