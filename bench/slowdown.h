/* What a writer costs a reader of other entries in the same table. */
#ifndef BENCH_SLOWDOWN_H
#define BENCH_SLOWDOWN_H

#include "workloads.h"

/* The reader's time beside a thread that churns, over its time beside one that only spins. */
struct sample measure_slowdown(const struct trial *trial);

#endif
