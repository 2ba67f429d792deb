/*
 * Thousands of forks while threads and tables come and go, and tables grow and shrink. Each child
 * ends with exit, which runs liburcu's destructor too. An argument sets the number of forks.
 */
#include <hantab.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "../common/callbacks.h"
#include "../common/children.h"
#include "../common/length.h"
#include "../common/parse.h"
#include "../common/require.h"
#include "../common/threads.h"

enum {
	FORKS = 2000,
	ENTRIES = 5000,
	TIMEOUT_SECONDS = 30
};

static hantab *table;
static hantab_handle replaced;
static atomic_bool must_stop;

static hantab_handle insert_in(hantab *own)
{
	hantab_handle handle;

	require_ok(hantab_insert(own, NULL, &handle));
	return handle;
}

static void *remove_and_replace(void *value)
{
	hantab_ref ref;

	require_ok(hantab_acquire(table, insert_in(table), &ref));
	require_ok(hantab_remove(table, ref.handle));
	hantab_release(&ref);
	require_ok(hantab_replace(table, replaced, value));
	return NULL;
}

static void *churn_threads(void *unused)
{
	for (uintptr_t number = 1; !must_stop; number++)
		join_thread(start_small_thread(remove_and_replace, (void *)number));
	return unused;
}

static void *churn_tables(void *unused)
{
	hantab_options options = { .destructor = count_call };

	while (!must_stop) {
		hantab *own;

		options.flags ^= HANTAB_OWN_THREAD | HANTAB_DEBUG;
		require_ok(hantab_create(&options, &own));
		require_ok(hantab_remove(own, insert_in(own)));
		require_ok(hantab_destroy(own));
	}
	return unused;
}

static void *grow_and_shrink(void *unused)
{
	while (!must_stop) {
		require_ok(hantab_reserve(table, ENTRIES));
		require_ok(hantab_shrink(table));
	}
	return unused;
}

static void use_the_table(void)
{
	unsigned before = destructions;

	require_ok(hantab_wait_all(table, HANTAB_FOREVER));
	require(destructions == before);
	require_ok(hantab_remove(table, insert_in(table)));
	require_ok(hantab_wait_all(table, HANTAB_FOREVER));
	require(destructions == before + 1);
	join_thread(start_small_thread(remove_and_replace, NULL));
	require_ok(hantab_shrink(table));
}

int main(int argc, char **argv)
{
	void *(*const churners[])(void *) = { churn_threads, churn_threads, churn_tables,
					      grow_and_shrink };
	uint64_t forks = FORKS;
	pthread_t threads[LENGTH(churners)];

	if (argc > 1 && !parse_number(argv[1], 0, UINT_MAX, &forks))
		fail("\"%s\" is not a number of forks", argv[1]);
	require_ok(hantab_create(&(hantab_options){ .destructor = count_call }, &table));
	replaced = insert_in(table);
	for (size_t i = 0; i < LENGTH(churners); i++)
		threads[i] = start_thread(churners[i], NULL);
	for (unsigned i = 0; i < forks; i++) {
		pid_t child;
		int status;

		alarm(2 * TIMEOUT_SECONDS);
		child = fork();
		if (child == 0) {
			alarm(TIMEOUT_SECONDS);
			if (i % 2)
				use_the_table();
			exit(EXIT_SUCCESS);
		}
		status = wait_for_child(child);
		if (status != 0)
			fail("child %u ended with status %d", i, status);
	}
	must_stop = true;
	for (size_t i = 0; i < LENGTH(churners); i++)
		join_thread(threads[i]);
	require_ok(hantab_destroy(table));
	return EXIT_SUCCESS;
}
