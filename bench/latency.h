/* Times single calls while a table grows or shrinks. */
#ifndef BENCH_LATENCY_H
#define BENCH_LATENCY_H

#include "workloads.h"

/* The 99.9th percentile and the worst, each with the cost of reading the clock. */
struct sample measure_latency(const struct trial *trial);

#endif
