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

/* The fields of a sample. */
enum figure {
	FIGURE_VALUE,
	FIGURE_CPU,
	FIGURE_WORST
};

struct summary {
	double low, median, high; /* the quartiles */
};

/* NULL if it was not measured. */
const struct series *results_find(const struct results *results, const char *workload,
				  const char *contender, unsigned threads);

/* Sorts the values. */
double quantile_of(double *values, unsigned count, double fraction);

struct summary summarise_series(const struct series *series, enum figure figure);
/* Divides within each round, so that a drift in the machine's speed cancels. */
struct summary summarise_ratios(const struct series *over, const struct series *under,
				enum figure figure);
/* Threads that take turns on a CPU do not contend, which makes any lock look good. */
bool series_lacked_cpus(const struct series *series);

#endif
