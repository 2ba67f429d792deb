/*
 * Mistakes that ThreadSanitizer must report, each with a correct twin that it must not.
 *
 * Every control is one schedule: insert, read on another thread, remove, free. The threads take
 * turns through a relaxed atomic, which fixes their order in time but, to the sanitizer, orders
 * nothing. So the verdict depends on the library's synchronisation alone, and never on luck.
 */
#include <hantab.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../tests/common/length.h"
#include "../../tests/common/require.h"
#include "../../tests/common/threads.h"

enum {
	PAYLOAD = 42,
	EXIT_USAGE = 2
};
enum stage {
	STARTED,
	READER_READY,
	INSERTED,
	READ,
	FREED
};

static const struct control {
	const char *name;
	bool has_destructor, reads_after_section, skips_grace_period;
} controls[] = {
	{ "use-in-section", .has_destructor = true },
	{ "use-after-section", .has_destructor = true, .reads_after_section = true },
	{ "free-after-grace-period", .skips_grace_period = false },
	{ "free-before-grace-period", .skips_grace_period = true },
	/* Correct as it stands: the mistake is in the library that it is built with. */
	{ "publish", .has_destructor = true },
};

static const struct control *control;
static hantab *table;
static _Atomic hantab_handle shared_handle;
static _Atomic enum stage stage;

static void announce(enum stage next)
{
	atomic_store_explicit(&stage, next, memory_order_relaxed);
}

static void await(enum stage wanted)
{
	while (atomic_load_explicit(&stage, memory_order_relaxed) != wanted)
		sched_yield();
}

/* run.sh looks for these three names in the sanitizer's report. */
static __attribute__((noinline)) void write_value(uint64_t *value)
{
	*value = PAYLOAD;
}

static __attribute__((noinline)) void read_value(const uint64_t *value)
{
	require(*value == PAYLOAD);
}

static __attribute__((noinline)) void free_value(void *value, hantab_handle handle, void *context)
{
	(void)handle;
	(void)context;
	free(value);
}

static void *reader(void *unused)
{
	const uint64_t *value;

	/* A thread's first section takes a mutex, which must not come between the accesses. */
	hantab_read_lock();
	hantab_read_unlock();
	announce(READER_READY);
	await(INSERTED);

	hantab_read_lock();
	do
		value = hantab_get(table,
				   atomic_load_explicit(&shared_handle, memory_order_relaxed));
	while (!value);
	if (!control->reads_after_section)
		read_value(value);
	hantab_read_unlock();
	if (control->reads_after_section)
		read_value(value);

	announce(READ);
	await(FREED); /* a thread's exit takes that mutex too */
	return unused;
}

static void run_control(void)
{
	hantab_options options = {
		.initial_capacity = 1,
		.destructor = control->has_destructor ? free_value : NULL,
	};
	hantab_handle handle;
	pthread_t thread;

	require_ok(hantab_create(&options, &table));
	uint64_t *value = malloc(sizeof *value);
	require(value);
	thread = start_thread(reader, NULL);
	await(READER_READY);

	write_value(value);
	require_ok(hantab_insert(table, value, &handle));
	atomic_store_explicit(&shared_handle, handle, memory_order_relaxed);
	announce(INSERTED);
	await(READ);

	require_ok(hantab_remove(table, handle));
	if (!control->skips_grace_period)
		require_ok(hantab_collect(table));
	if (!control->has_destructor)
		free_value(value, handle, NULL);
	announce(FREED);

	join_thread(thread);
	require_ok(hantab_destroy(table));
}

int main(int argc, char **argv)
{
	for (size_t row = 0; argc == 2 && row < LENGTH(controls); row++) {
		if (strcmp(argv[1], controls[row].name) == 0) {
			control = &controls[row];
			run_control();
			return EXIT_SUCCESS;
		}
	}
	fputs("Usage: controls NAME\n", stderr);
	return EXIT_USAGE;
}
