/* Times inserts into a new table, with all its growth and page faults. */
#ifndef BENCH_FILL_H
#define BENCH_FILL_H

#include "workloads.h"

struct sample measure_fill(const struct trial *trial);

#endif
