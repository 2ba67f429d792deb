/* Futexes, clocks and threads. The race explorer replaces the C library calls behind these. */
#ifndef HANTAB_OS_H
#define HANTAB_OS_H

#include <limits.h>
#include <pthread.h>
#include <sys/types.h>
#include <time.h>

#include "atomics.h"

#define MILLISECOND UINT64_C(1000000)
#define SECOND (1000 * MILLISECOND)
#define NO_DEADLINE UINT64_MAX
/* For a wait that is needed only if another thread is preempted, and so is not worth a signal. */
#define POLL_INTERVAL (MILLISECOND / 50)

/* Sleeps until the deadline, unless *word differs from seen. May return early. */
INTERNAL void os_wait(_Atomic uint32_t *word, uint32_t seen, uint64_t deadline);
/* Wakes at most this many of the threads that sleep on word. Takes no lock. */
INTERNAL void os_wake(_Atomic uint32_t *word, int threads);

/* Times are in nanoseconds, on the monotonic clock. Neither call is a cancellation point. */
INTERNAL uint64_t os_now(void);
INTERNAL void os_sleep(uint64_t duration);
/* How long to sleep before the next look, after waiting this long: little in comparison. */
INTERNAL uint64_t os_nap_after(uint64_t waited);
/* The time left, but at most a day, which fits every platform's time_t. */
INTERNAL struct timespec os_time_until(uint64_t deadline);

/* The kernel's ID of the calling thread. */
INTERNAL pid_t os_thread_id(void);

struct thread_name {
	char text[16];
};

/* Of any thread of this process. Empty if /proc does not say. */
INTERNAL struct thread_name os_thread_name(pid_t id);

/* The threads of this process that have not ended, or zero if /proc does not say. */
INTERNAL unsigned os_thread_count(void);

/* Disables cancellation, which would abandon a lock or a batch of destructors. */
INTERNAL int os_defer_cancel(void);
INTERNAL void os_restore_cancel(int previous);

/*
 * An event count: lets threads sleep until a condition changes, with no lock around the condition.
 *
 * A waiter reads the event, tests its condition, and then waits with what it read. A signaller
 * changes the condition, and then signals. The wait returns at once if there has been a signal
 * since the read, so none is missed.
 */
struct event {
	_Atomic uint32_t word; /* | count of signals:31 | EVENT_SLEEPERS |; starts out zero */
};

/* Set while a thread may be asleep, so that other signals need no system call. */
#define EVENT_SLEEPERS 1U

static inline uint32_t event_read(const struct event *event)
{
	/* Acquire, for event_signal: whoever sees a signal sees the reason for it. */
	return load_acquire(&event->word) | EVENT_SLEEPERS;
}

HOT_PATH bool event_has_changed(const struct event *event, uint32_t seen)
{
	return (load_relaxed(&event->word) | EVENT_SLEEPERS) != seen;
}

/* May return early. */
static inline void event_wait(struct event *event, uint32_t seen, uint64_t deadline)
{
	if ((or_relaxed(&event->word, EVENT_SLEEPERS) | EVENT_SLEEPERS) == seen)
		os_wait(&event->word, seen, deadline);
}

/* Wakes every waiter. Lock-free. */
static inline void event_signal(struct event *event)
{
	uint32_t word = load_relaxed(&event->word);

	while (!cas_release(&event->word, &word, (word | EVENT_SLEEPERS) + 1))
		continue;
	if (word & EVENT_SLEEPERS)
		os_wake(&event->word, INT_MAX);
}

#endif
