/* Times walks over a table that nothing else uses, since some peers allow no more. */
#ifndef BENCH_WALK_H
#define BENCH_WALK_H

#include "workloads.h"

struct sample measure_walk(const struct trial *trial);

#endif
