/* The headline workloads and the scaling curves, as SVG. */
#ifndef BENCH_CHART_H
#define BENCH_CHART_H

#include <stdio.h>

#include "results.h"

/* Leaves out whatever the run did not measure. */
void chart_write(FILE *file, const struct results *results);

#endif
