/*
 * Uses every kind of table and destroys them all, for a leak checker to watch.
 * With the argument forget-table or forget-value it leaks one instead, which must be reported.
 */
#include <stdlib.h>
#include <string.h>

#include <hantab.h>

#include "../common/callbacks.h"
#include "../common/length.h"
#include "../common/require.h"
#include "../common/threads.h"

enum {
	ENTRIES = 5000, /* more than a page of slots */
	VALUE_BYTES = 24
};

static void *new_value(void)
{
	void *value = calloc(1, VALUE_BYTES);

	require(value != NULL);
	return value;
}

static void free_pointer(void *value, hantab_handle handle, void *context)
{
	(void)handle;
	(void)context;
	free(value);
}

static void free_copied_pointer(void *copy, hantab_handle handle, void *context)
{
	free_pointer(*(void **)copy, handle, context);
}

static hantab_handle insert_new_value(hantab *table)
{
	void *value = new_value();
	hantab_handle handle;

	require_ok(hantab_insert_many(table, &value, sizeof value, 1, &handle));
	return handle;
}

static void *use_and_destroy_table(void *arg)
{
	const hantab_options *options = arg;
	hantab_handle handles[ENTRIES];
	hantab *table;
	hantab_ref ref;
	void *taken;

	require_ok(hantab_create(options, &table));
	for (size_t i = 0; i < ENTRIES; i++)
		handles[i] = insert_new_value(table);
	require_ok(hantab_acquire(table, handles[1], &ref));
	for (size_t i = 1; i < ENTRIES; i++)
		require_ok(hantab_remove(table, handles[i]));
	hantab_release(&ref);
	require_ok(hantab_take(table, insert_new_value(table), &taken, sizeof taken));
	free(taken);
	require_ok(hantab_collect(table));
	require_ok(hantab_shrink(table));
	require_ok(hantab_reserve(table, 2 * ENTRIES));

	/* Destroy finds a live value, a removed one and a replaced one. */
	require_ok(hantab_remove(table, insert_new_value(table)));
	if (!options->value_size)
		require_ok(hantab_replace(table, handles[0], new_value()));
	require_ok(hantab_destroy(table));
	return NULL;
}

static void *forget(void *what)
{
	hantab *table;

	require_ok(hantab_create(NULL, &table));
	if (strcmp(what, "forget-value") == 0) {
		/* No destructor frees it. */
		insert_new_value(table);
		require_ok(hantab_destroy(table));
	}
	return NULL;
}

/* A thread that has ended leaves no stray pointer on a stack, where it would hide a leak. */
static void run_on_a_thread(void *(*run)(void *), void *arg)
{
	join_thread(start_thread(run, arg));
}

int main(int argc, char **argv)
{
	hantab_options kinds[] = {
		{ .destructor = free_pointer },
		/* Valgrind's leak check sees these pages, unlike those that the library maps. */
		{ .destructor = free_pointer,
		  .allocate = heap_allocate,
		  .deallocate = heap_deallocate },
		{ .destructor = free_pointer,
		  .flags = HANTAB_NO_THREAD,
		  .reuse = HANTAB_REUSE_WRAP },
		{ .destructor = free_pointer,
		  .flags = HANTAB_DEBUG,
		  .name = "tidy",
		  .report = ignore_report },
		{ .destructor = free_copied_pointer,
		  .value_size = sizeof(void *),
		  .flags = HANTAB_MANUAL_COLLECT },
	};

	if (argc > 1) {
		run_on_a_thread(forget, argv[1]);
		return EXIT_SUCCESS;
	}
	use_and_destroy_table(&kinds[0]);
	for (size_t i = 1; i < LENGTH(kinds); i++)
		run_on_a_thread(use_and_destroy_table, &kinds[i]);
	return EXIT_SUCCESS;
}
