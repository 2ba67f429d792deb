/* What the library is meant to reach. */
#ifndef BENCH_TARGETS_H
#define BENCH_TARGETS_H

#include "results.h"

/* Prints each target that was measured as met or missed, and how many were not measured. */
void report_targets(const struct results *results);

#endif
