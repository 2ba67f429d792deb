/* Random numbers, time, memory and failure. */
#include "stress.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static uint64_t round_number;
static const char *round_configuration = "none";

/* SplitMix64. */
uint64_t next_random(uint64_t *state)
{
	uint64_t bits = *state += 0x9e3779b97f4a7c15;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return bits ^ bits >> 31;
}

uint64_t random_below(uint64_t *state, uint64_t limit)
{
	return next_random(state) % limit;
}

double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

void *allocate_zeroed(size_t count, size_t size)
{
	void *block = calloc(count, size);

	require(block, "the stress program has memory");
	return block;
}

void name_round(uint64_t number, const char *configuration)
{
	round_number = number;
	round_configuration = configuration;
}

void fail(const char *file, int line, const char *promise, const char *detail)
{
	fprintf(stderr, "FAIL in round %" PRIu64 " (%s): %s\n%s:%d: %s\n", round_number,
		round_configuration, promise, file, line, detail);
	_Exit(EXIT_FAILURE);
}

void check_status(hantab_status status, hantab_status expected, const char *file, int line,
		  const char *call)
{
	if (status != expected)
		fail(file, line, call, hantab_strerror(status));
}
