/* One set of handlers is installed before the library's, and one after, so they enclose them. */
#include "measures.h"

#include <hantab.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../tests/common/callbacks.h"
#include "../tests/common/require.h"
#include "system.h"

enum {
	FORKS = 20
};

static bool has_inner_handlers;
static uint64_t *total; /* shared with the children; null between measurements */

static void start_clock(void)
{
	if (total)
		__atomic_fetch_sub(total, nanoseconds(CLOCK_MONOTONIC), __ATOMIC_RELAXED);
}

static void stop_clock(void)
{
	if (total)
		__atomic_fetch_add(total, nanoseconds(CLOCK_MONOTONIC), __ATOMIC_RELAXED);
}

/* A child faults at its first look at the clock and at the total. */
static void warm_up_and_start(void)
{
	start_clock();
	stop_clock();
	start_clock();
}

static void install_inner(void)
{
	has_inner_handlers = pthread_atfork(stop_clock, start_clock, warm_up_and_start) == 0;
}

__attribute__((section(".preinit_array"), used)) static void (*const early)(void) = install_inner;

__attribute__((constructor)) static void install_outer(void)
{
	require(pthread_atfork(start_clock, stop_clock, stop_clock) == 0);
}

struct sample measure_fork_handlers(const struct trial *trial)
{
	hantab **tables = calloc(trial->entries, sizeof(hantab *));
	uint64_t sum;

	total = mmap(NULL, sizeof *total, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		     0);
	require(has_inner_handlers && tables && total != MAP_FAILED);
	for (size_t i = 0; i < trial->entries; i++)
		require_ok(hantab_create(
			&(hantab_options){ .destructor = ignore_value, .initial_capacity = 1 },
			&tables[i]));
	for (int i = 0; i < FORKS; i++) {
		pid_t child = fork();

		if (child == 0)
			_exit(EXIT_SUCCESS);
		require(child > 0 && waitpid(child, NULL, 0) == child);
	}
	sum = *total;
	munmap(total, sizeof *total);
	total = NULL;
	for (size_t i = 0; i < trial->entries; i++)
		require_ok(hantab_destroy(tables[i]));
	free(tables);
	return (struct sample){ .value = (double)sum / (FORKS * NS_PER_US) };
}
