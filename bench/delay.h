/* The time from a remove to its destructor, with no reader in the way. For libhantab only. */
#ifndef BENCH_DELAY_H
#define BENCH_DELAY_H

#include "workloads.h"

/* In microseconds, at the workload's percentile. */
struct sample measure_delay(const struct trial *trial);

#endif
