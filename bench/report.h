/* Text for people and CSV for programs. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include <stdio.h>

#include "results.h"

void report_legend(const struct options *options);
/* One line that rewrites itself, on a terminal only. */
void report_progress(const struct workload *workload, unsigned done, unsigned rounds);
/* These results are all of one workload. */
void report_workload(const struct results *results);
void report_csv(FILE *file, const struct results *results);

#endif
