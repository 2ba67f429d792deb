/*
 * An event count: lets threads sleep until a condition changes, with no lock around the condition.
 *
 * A waiter reads the event, tests its condition, and then waits with what it read. A signaller
 * changes the condition, and then signals. The wait returns at once if there has been a signal
 * since the read, so none is missed.
 */
#ifndef HANTAB_EVENT_H
#define HANTAB_EVENT_H

#include <limits.h>

#include "atomics.h"
#include "base.h"
#include "os.h"

/* Set while a thread may be asleep, so that other signals need no system call. */
#define EVENT_SLEEPERS 1U

/* Starts out zeroed. */
struct event {
	_Atomic uint32_t word; /* | count of signals:31 | EVENT_SLEEPERS | */
};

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
