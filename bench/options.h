/* The command line. */
#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

enum {
	DEFAULT_ROUNDS = 11,
	MAX_ROUNDS = 255,
	MAX_THREAD_COUNTS = 32
};

struct options {
	const char *workloads, *contenders; /* names between commas; NULL selects all */
	unsigned threads[MAX_THREAD_COUNTS];
	size_t thread_counts;
	unsigned rounds; /* 0: each workload's own */
	unsigned milliseconds;
	size_t entries; /* 0: each workload's own */
	const char *csv;
	bool verify_only;
};

struct options options_parse(int argc, char **argv);
bool is_selected(const char *list, const char *name);

#endif
