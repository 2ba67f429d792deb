/* The wall and CPU time of one thread, without what it leaves to background threads. */
#ifndef BENCH_STOPWATCH_H
#define BENCH_STOPWATCH_H

#include "system.h"
#include "workloads.h"

struct stopwatch {
	uint64_t wall, cpu;
};

static inline struct stopwatch stopwatch_start(void)
{
	return (struct stopwatch){ .cpu = nanoseconds(CLOCK_THREAD_CPUTIME_ID),
				   .wall = nanoseconds(CLOCK_MONOTONIC) };
}

static inline struct sample stopwatch_per_operation(struct stopwatch start, uint64_t operations)
{
	uint64_t wall = nanoseconds(CLOCK_MONOTONIC) - start.wall;
	uint64_t cpu = nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start.cpu;

	return (struct sample){ .value = (double)wall / (double)operations,
				.cpu = (double)cpu / (double)operations };
}

static inline struct sample mean_sample(const struct sample *samples, unsigned count)
{
	struct sample mean = { 0 };

	for (unsigned i = 0; i < count; i++) {
		mean.value += samples[i].value / count;
		mean.cpu += samples[i].cpu / count;
	}
	return mean;
}

#endif
