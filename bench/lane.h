/* One thread's work: batches in a prepared order, each with its result known beforehand. */
#ifndef BENCH_LANE_H
#define BENCH_LANE_H

#include "population.h"

/* In LOOP_MIXED, one entry in this many is rewritten, each by one lane, and the rest are read. */
enum {
	REWRITTEN_STRIDE = 16
};

struct lane {
	const struct population *population;
	unsigned number;
	struct batch batch;
	size_t batch_count, next_batch;
	uint32_t *order;    /* the entries to write */
	uint64_t *lookups;  /* already shuffled, so that a lookup loop adds no indirection */
	uint64_t *expected; /* one per batch */
	uint64_t operations;
};

void lane_init(struct lane *lane, const struct population *population, unsigned number);
/* Runs and verifies batches until the monotonic clock passes the deadline. Returns the clock. */
uint64_t lane_run_until(struct lane *lane, uint64_t deadline);
/* Gives the population the handles that changed, and frees the rest. */
void lane_finish(struct lane *lane);

#endif
