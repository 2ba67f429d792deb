/* Whether destructors close files as fast as a program opens them. For libhantab only. */
#ifndef BENCH_FILES_H
#define BENCH_FILES_H

#include "workloads.h"

/* Of trial->entries files, those that met EMFILE or were not reached in time. */
struct sample measure_lost_files(const struct trial *trial);

#endif
