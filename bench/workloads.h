/* What is measured. */
#ifndef BENCH_WORKLOADS_H
#define BENCH_WORKLOADS_H

#include "contender.h"

enum quantity {
	QUANTITY_TIME,
	QUANTITY_BYTES,
	QUANTITY_EMPTY_BYTES,
	QUANTITY_DELAY
};

struct workload {
	const char *name;
	const char *title;
	size_t entries;
	unsigned most_rounds; /* for tables that take long to fill; 0: no limit */
	unsigned percentile;  /* of a delay */
	enum quantity quantity;
	enum loop loop;
	enum lifetime lifetime;
	bool entries_per_thread; /* else all threads use the same ones */
	bool writes;
	bool without_peers;
};

extern const struct workload workloads[];
extern const size_t workload_count;

/* One workload on one contender. */
struct trial {
	const struct workload *workload;
	const struct contender *contender;
	unsigned threads;
	size_t entries;
	uint64_t nanoseconds;
	uint64_t seed;
};

struct sample {
	double value; /* nanoseconds per operation on each thread, or bytes, or microseconds of
			 delay */
	double cpu;   /* nanoseconds per operation in the whole process, deferred work included */
};

/* Ends the run, naming the trial, unless the two are equal. */
void trial_expect(const struct trial *trial, const char *what, uint64_t got, uint64_t expected);
void *trial_create_table(const struct trial *trial, size_t entries);

#endif
