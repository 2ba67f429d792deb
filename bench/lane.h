/* One thread's work: batches in random order, each with its result known beforehand. */
#ifndef BENCH_LANE_H
#define BENCH_LANE_H

#include "population.h"

struct lane {
	const struct population *population;
	size_t batch_count, next_batch;
	uint32_t *order;
	uint64_t *handles;  /* already in that order, so that a lookup loop adds no indirection */
	uint64_t *expected; /* one per batch */
	uint64_t operations;
};

void lane_init(struct lane *lane, const struct population *population, uint64_t seed);
/* Runs and verifies batches until the monotonic clock passes the deadline. Returns the clock. */
uint64_t lane_run_until(struct lane *lane, uint64_t deadline);
void lane_free(struct lane *lane);

#endif
