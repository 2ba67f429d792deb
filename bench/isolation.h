/* Runs a trial in a process of its own. */
#ifndef BENCH_ISOLATION_H
#define BENCH_ISOLATION_H

#include "workloads.h"

/* Forks, so no table may have started a thread yet. */
struct sample measure_in_child(const struct trial *trial);

#endif
