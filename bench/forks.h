#ifndef BENCH_FORKS_H
#define BENCH_FORKS_H

#include "workloads.h"

/* Microseconds in the library's fork handlers, on both sides, with this many idle tables. */
struct sample measure_fork_handlers(const struct trial *trial);

#endif
