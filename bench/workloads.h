/* What is measured. */
#ifndef BENCH_WORKLOADS_H
#define BENCH_WORKLOADS_H

#include "contender.h"

enum quantity {
	QUANTITY_TIME,
	QUANTITY_BYTES,
	QUANTITY_EMPTY_BYTES,
	QUANTITY_DELAY,
	QUANTITY_LATENCY,
	QUANTITY_WAIT, /* beside a busy reader */
	QUANTITY_LOST_FILES,
	QUANTITY_SLOWDOWN,
	QUANTITY_GRACE_PERIODS
};

enum threading {
	THREADS_ONE,
	THREADS_TWO,
	THREADS_EIGHT,
	THREADS_EACH,  /* each of the run's thread counts */
	THREADS_PAIRS, /* the even ones */
	THREADS_CROWD  /* four to a CPU */
};

/* Which handles are looked up, or churned. */
enum access {
	ACCESS_RANDOM,
	ACCESS_FIFO, /* of LOOP_CHURN: the oldest entry is removed */
	ACCESS_HOT,
	ACCESS_STALE,
	ACCESS_APART /* of LOOP_MIXED: no cache line of slots is both read and rewritten */
};

struct trial;

struct workload {
	const char *name;
	const char *title;
	struct sample (*measure)(const struct trial *trial);
	size_t entries;
	unsigned rounds;	  /* by default; 0: as many as the headline workloads */
	unsigned percentile;	  /* of a delay */
	unsigned reads_per_write; /* of LOOP_MIXED */
	unsigned burst_length;	  /* of LOOP_BURST; a power of two */
	unsigned slots_per_entry; /* of a walk */
	enum quantity quantity;
	enum threading threading;
	enum access access;
	enum loop loop;
	enum lifetime lifetime;
	const char *only_with;	 /* if set, the contenders beside hantab, with commas between */
	bool entries_per_thread; /* else all threads use the same ones */
	bool writes;
	bool closes;	   /* sleeps until each destructor has run */
	bool shrinks;	   /* of a latency: else the table grows */
	bool large;	   /* leaves out the minor contenders */
	bool isolated;	   /* each trial has a process of its own, and need not empty its table */
	bool shares_table; /* leaves out a table that allows only one writer */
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
	double value; /* in the unit of the workload's quantity */
	double cpu;   /* of a time: per operation in the whole process, deferred work included */
	double worst; /* of a latency */
	bool ran_out; /* of lost files: some open failed with EMFILE */
};

/* Ends the run, naming the trial, unless the two are equal. */
void trial_expect(const struct trial *trial, const char *what, uint64_t got, uint64_t expected);
void *trial_create_table(const struct trial *trial, size_t entries);
void trial_drain_table(const struct trial *trial, void *table);
void trial_destroy_table(const struct trial *trial, void *table);

#endif
