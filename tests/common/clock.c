#include "clock.h"

uint64_t nanoseconds(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

double seconds_on(clockid_t clock)
{
	return (double)nanoseconds(clock) / NS_PER_SECOND;
}
