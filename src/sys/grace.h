/*
 * Grace periods. One ends once every read section that was open at its start has closed, so
 * whatever was unreachable before it can be freed after it. grace.c has the argument.
 *
 * All threads share them. They are numbered, and a "target" names the first one that will start
 * after a given moment. So no wait takes more than two, however many threads are waiting.
 */
#ifndef HANTAB_GRACE_H
#define HANTAB_GRACE_H

#include <sys/types.h>

#include "base.h"

/* The first grace period to start after this call. Never zero. */
INTERNAL uint64_t grace_target(void);
INTERNAL bool grace_has_passed(uint64_t target);

/* A grace period interrupts every running thread, so those that nobody waits for are spaced out. */
enum urgency {
	SPACED_OUT,
	AT_ONCE
};

/* Takes what spaced-out steps it can without blocking, anywhere. Has the target passed? */
INTERNAL bool grace_poll(uint64_t target, uint64_t now);

/* Is one that is spaced out about to start? What is gathered now then waits least. */
INTERNAL bool grace_is_imminent(uint64_t now);

/* Outside any section. False if the deadline came first. Neither is a cancellation point. */
INTERNAL bool grace_wait_until(uint64_t target, enum urgency urgency, uint64_t deadline);
INTERNAL void grace_wait(void);

/* May this thread wait for readers? Inside a section or a callback it could wait for itself. */
INTERNAL bool grace_may_wait(void);

/* When the grace period began that readers are holding up, or zero if there is none. */
INTERNAL uint64_t grace_started_at(void);
/* Calls name with each thread that it is still waiting for. */
INTERNAL void grace_list_awaited(void (*name)(pid_t id, void *arg), void *arg);

INTERNAL void grace_after_fork_in_child(void);

#endif
