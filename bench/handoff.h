/* Times pairs of threads, of which one inserts and the other removes. */
#ifndef BENCH_HANDOFF_H
#define BENCH_HANDOFF_H

#include "workloads.h"

/* An operation is one entry's insert and remove. */
struct sample measure_handoff(const struct trial *trial);

#endif
