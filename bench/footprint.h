/* Resident bytes per entry, without the objects themselves. */
#ifndef BENCH_FOOTPRINT_H
#define BENCH_FOOTPRINT_H

#include "workloads.h"

/* Forks, so no table may have started a thread yet. */
struct sample measure_bytes(const struct trial *trial);

#endif
