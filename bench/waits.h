/* Work that must wait for a busy reader, in mean microseconds. For libhantab only. */
#ifndef BENCH_WAITS_H
#define BENCH_WAITS_H

#include "workloads.h"

struct sample measure_take(const struct trial *trial);
/* Create, one insert and destroy, of a table with a destructor. */
struct sample measure_table_life(const struct trial *trial);
/* Per link, where each destructor removes the next entry and no thread calls a wait. */
struct sample measure_chain(const struct trial *trial);

#endif
