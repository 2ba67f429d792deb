/* Inserting an entry, removing it, and waiting until its destructor has run. */
#ifndef BENCH_CLOSING_H
#define BENCH_CLOSING_H

#include "workloads.h"

struct sample measure_closing(const struct trial *trial);

#endif
