/*
 * Locks that survive a fork. The child has only the thread that forked, so two things must hold
 * there: no lock stays locked, and nothing that a lock guards is half changed.
 *
 * For the first, a mutex remembers the fork generation in which it was initialised, and starts
 * afresh on its first use in a later one. The child thus needs no list of mutexes.
 *
 * For the second, a change that takes several steps runs between fork_block and fork_unblock, and a
 * fork waits until no thread is between the two. Destructors and grace periods never run there,
 * because either may be waiting for the thread that forks. For the same reason, reclaiming does not
 * call the allocator there. Growing and shrinking do.
 */
#ifndef HANTAB_LOCK_H
#define HANTAB_LOCK_H

#include <pthread.h>

#include "base.h"

struct mutex {
	pthread_mutex_t native;
	_Atomic uint32_t initialised_in; /* a fork generation */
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

/* The fork lock, shared. Calls may nest, and do not exclude other threads. */
INTERNAL void fork_block(void);
INTERNAL void fork_unblock(void);

/* How many forks have led to this process. */
INTERNAL uint32_t fork_count(void);

/* The fork lock, exclusive. For the fork handlers. */
INTERNAL void locks_before_fork(void);
INTERNAL void locks_after_fork_in_parent(void);
/* Begins a new fork generation, which unlocks every mutex. */
INTERNAL void locks_after_fork_in_child(void);

#endif
