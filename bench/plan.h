/* Which trials a run consists of. */
#ifndef BENCH_PLAN_H
#define BENCH_PLAN_H

#include "results.h"

/* Adds an empty series for each thread count and contender that suits the workload. */
void plan(struct results *results, const struct workload *workload, const struct options *options);

#endif
