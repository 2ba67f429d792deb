/* Times a trial on pinned threads and a new table. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include "workloads.h"

struct sample measure_time(const struct trial *trial);

#endif
