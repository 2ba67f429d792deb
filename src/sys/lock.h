/*
 * Locks that survive a fork. The child has only the thread that forked, so two things must hold
 * there: no lock stays locked, and nothing that a lock guards is half changed.
 *
 * For the first, a mutex remembers the fork generation in which it was initialised, and starts
 * afresh on its first use in a later one, unless the thread that forked holds it. The child thus
 * needs no list of mutexes.
 *
 * For the second, a change that takes several steps runs inside a gate, between fork_block and
 * fork_unblock. A fork closes the gate, and waits until no other thread is inside. Nothing in there
 * may wait for the thread that forks: no callback, allocator, mutex or grace period.
 *
 * The host's own handlers may run after the gate has closed, and wait for a thread that is waiting
 * at it. And a thread inside may have been stopped. So both waits give up in the end.
 */
#ifndef HANTAB_LOCK_H
#define HANTAB_LOCK_H

#include <pthread.h>

#include "base.h"

struct mutex {
	pthread_mutex_t native;
	_Atomic uint32_t initialised_in; /* a fork generation */
	struct mutex *next_held;	 /* by the same thread */
};

#define MUTEX_INITIALIZER                           \
	{                                           \
		.native = PTHREAD_MUTEX_INITIALIZER \
	}

INTERNAL void mutex_init(struct mutex *mutex);
INTERNAL void mutex_finish(struct mutex *mutex);
INTERNAL void mutex_lock(struct mutex *mutex);
INTERNAL bool mutex_try_lock(struct mutex *mutex);
/* False if the deadline came first. */
INTERNAL bool mutex_lock_until(struct mutex *mutex, uint64_t deadline);
INTERNAL void mutex_unlock(struct mutex *mutex);

/* Calls may nest, and do not exclude other threads. Safe in a signal handler. */
INTERNAL void fork_block(void);
INTERNAL void fork_unblock(void);

/* Steps out of the gate, if the thread is inside. Pass the result to fork_block_again. */
INTERNAL uint32_t fork_unblock_all(void);
INTERNAL void fork_block_again(uint32_t depth);

/* How many forks have led to this process. */
INTERNAL uint32_t fork_count(void);

INTERNAL void locks_before_fork(void);
INTERNAL void locks_after_fork_in_parent(void);
/* Begins a new fork generation, which unlocks other threads' mutexes. */
INTERNAL void locks_after_fork_in_child(void);

#endif
