/* Resident bytes per entry, without the objects themselves, or per empty table. */
#ifndef BENCH_FOOTPRINT_H
#define BENCH_FOOTPRINT_H

#include "workloads.h"

/* Both need a process of their own, where no other table has left memory in the allocator. */
struct sample measure_bytes_per_entry(const struct trial *trial);
struct sample measure_bytes_per_empty_table(const struct trial *trial);

#endif
