/* Where libhantab is not the best choice. */
#ifndef BENCH_LOSSES_H
#define BENCH_LOSSES_H

#include "results.h"

/* Prints every figure in which a thread-safe peer is ahead of a form of the library. */
void report_losses(const struct results *results);

#endif
