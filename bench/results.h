/* The samples of a run, and their statistics. */
#ifndef BENCH_RESULTS_H
#define BENCH_RESULTS_H

#include "options.h"
#include "workloads.h"

/* A trial's sample from each round. */
struct series {
	struct trial trial;
	unsigned rounds;
	struct sample samples[MAX_ROUNDS];
};

struct results {
	struct series *series;
	size_t count;
};

struct summary {
	double low, median, high; /* the quartiles */
};

/* NULL if it was not measured. */
const struct series *results_find(const struct results *results, const char *workload,
				  const char *contender, unsigned threads);

/* Sorts the values. */
double quantile_of(double *values, unsigned count, double fraction);

struct summary summarise_values(const struct series *series);
struct summary summarise_cpu(const struct series *series);
/* Divides within each round, so that a drift in the machine's speed cancels. */
struct summary summarise_ratios(const struct series *over, const struct series *under);

#endif
