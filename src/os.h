/* Everything that blocks or tells the time. With rcu and atomics, this is all that schedules. */
#ifndef HANTAB_OS_H
#define HANTAB_OS_H

#include "internal.h"

#include <pthread.h>

#define MILLISECOND UINT64_C(1000000)

struct mutex {
	pthread_mutex_t native;
	_Atomic uint32_t era; /* os_era when it was last initialised */
};

#define MUTEX_INITIALIZER                           \
	{                                           \
		.native = PTHREAD_MUTEX_INITIALIZER \
	}

INTERNAL void mutex_init(struct mutex *mutex);
INTERNAL void mutex_finish(struct mutex *mutex);
INTERNAL void mutex_lock(struct mutex *mutex);
INTERNAL bool mutex_try_lock(struct mutex *mutex);
INTERNAL void mutex_unlock(struct mutex *mutex);

/* One for the process. Any number of threads may be inside, also while one waits to close it. */
INTERNAL void os_gate_enter(void);
INTERNAL void os_gate_leave(void);
INTERNAL void os_gate_close(void);
INTERNAL void os_gate_open(void);

/* In a forked child: opens the gate and unlocks every mutex, with no list of them. */
INTERNAL void os_forget_locks(void);
/* How many times that has been called, in this process and its ancestors. */
INTERNAL uint32_t os_era(void);

/* Sleeps unless *word differs from seen. May return early. */
INTERNAL void os_wait(_Atomic uint32_t *word, uint32_t seen);
/* Wakes all who sleep on word. Takes no lock. */
INTERNAL void os_wake(_Atomic uint32_t *word);

/* Nanoseconds. Neither is a cancellation point. */
INTERNAL uint64_t os_now(void);
INTERNAL void os_sleep(uint64_t duration);

INTERNAL unsigned os_processor_count(void);

/* The thread takes none of the host's signals. */
INTERNAL bool os_thread_start(pthread_t *thread, void *(*run)(void *), void *arg);
INTERNAL void os_thread_name(const char *name);
INTERNAL void os_thread_join(pthread_t thread);

/* Holds off pthread_cancel, which would abandon a lock or a batch of destructors. */
INTERNAL int os_defer_cancel(void);
INTERNAL void os_restore_cancel(int previous);

#endif
