/* Times walks over a table that nothing else uses, since some peers allow no more. */
#ifndef BENCH_WALK_H
#define BENCH_WALK_H

#include "workloads.h"

struct sample measure_walk(const struct trial *trial);
/* Of hantab alone. Each thread scans one range, and the walk takes as long as the slowest. */
struct sample measure_split_walk(const struct trial *trial);

#endif
