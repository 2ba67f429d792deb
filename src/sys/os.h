/* Futexes, clocks and threads. The race explorer replaces the C library calls behind these. */
#ifndef HANTAB_OS_H
#define HANTAB_OS_H

#include <pthread.h>

#include "base.h"

#define MILLISECOND UINT64_C(1000000)

/* Sleeps unless *word differs from seen. May return early. */
INTERNAL void os_wait(_Atomic uint32_t *word, uint32_t seen);
/* Wakes all who sleep on word. Takes no lock. */
INTERNAL void os_wake(_Atomic uint32_t *word);

/* Times are in nanoseconds, on the monotonic clock. Neither call is a cancellation point. */
INTERNAL uint64_t os_now(void);
INTERNAL void os_sleep(uint64_t duration);

INTERNAL unsigned os_processor_count(void);

/* The new thread blocks the host's signals. */
INTERNAL bool os_thread_start(pthread_t *thread, void *(*run)(void *), void *arg);
INTERNAL void os_thread_name(const char *name);
INTERNAL void os_thread_join(pthread_t thread);

/* Disables cancellation, which would abandon a lock or a batch of destructors. */
INTERNAL int os_defer_cancel(void);
INTERNAL void os_restore_cancel(int previous);

#endif
