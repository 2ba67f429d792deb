/* The ways to take one sample. */
#ifndef BENCH_MEASURES_H
#define BENCH_MEASURES_H

#include "workloads.h"

/* timing.c: a loop, on pinned threads and a new table. */
struct sample measure_time(const struct trial *trial);
/* fill.c: inserts into a new table, with all its growth and page faults. */
struct sample measure_fill(const struct trial *trial);
/* handoff.c: one thread of a pair inserts, and the other removes. An operation is both. */
struct sample measure_handoff(const struct trial *trial);
/* closing.c: an insert, a remove, and a wait until the destructor has run. */
struct sample measure_closing(const struct trial *trial);
/* latency.c: the 99.9th percentile and the worst of single calls, with the clock's own cost. */
struct sample measure_latency(const struct trial *trial);
/* walk.c: over a table that nothing else uses, since some peers allow no more. */
struct sample measure_walk(const struct trial *trial);

/*
 * footprint.c: resident bytes, without the objects. Both need a process of their own, where no
 * other table has left memory in the allocator.
 */
struct sample measure_bytes_per_entry(const struct trial *trial);
struct sample measure_bytes_per_empty_table(const struct trial *trial);

/* The rest measure libhantab alone. */

/* walk.c: each thread scans one range, and the walk takes as long as the slowest. */
struct sample measure_split_walk(const struct trial *trial);
/* delay.c: microseconds from a remove to its destructor, at the workload's percentile. */
struct sample measure_delay(const struct trial *trial);
/* forks.c: microseconds in the fork handlers, on both sides, with this many idle tables. */
struct sample measure_fork_handlers(const struct trial *trial);
/* files.c: of trial->entries files, those that met EMFILE or were not reached in time. */
struct sample measure_lost_files(const struct trial *trial);

/* slowdown.c: a reader's time beside a thread that churns, over that beside one that spins. */
struct sample measure_slowdown(const struct trial *trial);
/* A loop's time after many threads have written to another table, over its time before. */
struct sample measure_late_thread(const struct trial *trial);

/* waits.c: mean microseconds beside a busy reader. */
struct sample measure_take(const struct trial *trial);
/* Create, one insert and destroy, of a table with a destructor. */
struct sample measure_table_life(const struct trial *trial);
/* Per link, where each destructor removes the next entry and no thread calls a wait. */
struct sample measure_chain(const struct trial *trial);

#endif
