/* Resident bytes per entry, without the objects themselves, or per empty table. */
#ifndef BENCH_FOOTPRINT_H
#define BENCH_FOOTPRINT_H

#include "workloads.h"

/* Forks, so no table may have started a thread yet. */
struct sample measure_bytes(const struct trial *trial);

#endif
