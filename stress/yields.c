/* The random choice behind yields.h. Link with --wrap=parse_settings, which brings it the seed. */
#include "stress.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

void maybe_yield(void);
struct settings __real_parse_settings(int argc, char **argv);
struct settings __wrap_parse_settings(int argc, char **argv);

enum {
	STEPS_PER_YIELD = 64
};

/* Only through __sync builtins, which do not yield. */
static uint64_t next_seed;
static unsigned long yields;

void maybe_yield(void)
{
	static _Thread_local uint64_t random;

	if (!random) {
		uint64_t seed = __sync_add_and_fetch(&next_seed, 1);

		random = next_random(&seed);
	}
	if (next_random(&random) % STEPS_PER_YIELD == 0) {
		__sync_add_and_fetch(&yields, 1);
		sched_yield();
	}
}

static void report_yields(void)
{
	unsigned long count = __sync_add_and_fetch(&yields, 0);

	printf("%s: %lu yields injected\n", count ? "PASS" : "FAIL", count);
	fflush(stdout);
	if (!count)
		_Exit(EXIT_FAILURE);
}

struct settings __wrap_parse_settings(int argc, char **argv)
{
	struct settings settings = __real_parse_settings(argc, argv);

	next_seed = settings.seed;
	atexit(report_yields);
	return settings;
}
