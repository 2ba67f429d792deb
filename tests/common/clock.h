/* Reading clocks, sleeping and waiting. */
#ifndef COMMON_CLOCK_H
#define COMMON_CLOCK_H

#include <stdint.h>
#include <time.h>

#define NS_PER_US UINT64_C(1000)
#define NS_PER_MS (1000 * NS_PER_US)
#define NS_PER_SECOND (1000 * NS_PER_MS)

uint64_t nanoseconds(clockid_t clock);
double seconds_on(clockid_t clock);

/* For when time itself is the point. To let something happen, use wait_until. */
static inline void sleep_nanoseconds(uint64_t duration)
{
	struct timespec span = { (time_t)(duration / NS_PER_SECOND),
				 (long)(duration % NS_PER_SECOND) };

	nanosleep(&span, NULL);
}

/* Looks again every millisecond. The program's timeout is the deadline. */
#define wait_until(condition)                         \
	do {                                          \
		while (!(condition))                  \
			sleep_nanoseconds(NS_PER_MS); \
	} while (0)

#endif
