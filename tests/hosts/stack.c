/* A destructor has 1 MiB of stack, however small the host's default. */
#include <stdatomic.h>

#include "cases.h"

enum {
	MUSL_DEFAULT_STACK = 128 * 1024,
	PROMISED_STACK = 1024 * 1024,
	STRIDE = 1024
};

/* From the top down, so that it cannot step over the guard page. */
static void fill_stack(void *value, hantab_handle handle, void *context)
{
	volatile char bytes[PROMISED_STACK];

	(void)handle;
	(void)context;
	for (size_t end = sizeof bytes; end > 0; end -= STRIDE)
		bytes[end - STRIDE] = 1;
	*(atomic_bool *)value = bytes[0];
}

static void run_deep_destructor(uint32_t flags)
{
	hantab_options options = { .destructor = fill_stack, .flags = flags };
	atomic_bool has_run = false;
	pthread_attr_t attributes;
	hantab_handle handle;
	hantab *table;

	pthread_attr_init(&attributes);
	require(pthread_attr_setstacksize(&attributes, MUSL_DEFAULT_STACK) == 0);
	require(pthread_setattr_default_np(&attributes) == 0);
	require_ok(hantab_create(&options, &table));
	require_ok(hantab_insert(table, (void *)&has_run, &handle));
	require_ok(hantab_remove(table, handle));
	wait_until(has_run);
	require_ok(hantab_destroy(table));
}

static void shared_thread_gives_destructors_a_mebibyte(void)
{
	run_deep_destructor(0);
}

static void own_thread_gives_destructors_a_mebibyte(void)
{
	run_deep_destructor(HANTAB_OWN_THREAD);
}

const struct host_case stack_cases[] = {
	CASE(shared_thread_gives_destructors_a_mebibyte),
	CASE(own_thread_gives_destructors_a_mebibyte),
	{ 0 },
};
