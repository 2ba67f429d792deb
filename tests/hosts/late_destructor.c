/*
 * Linked statically, so that its destructor runs after liburcu's. That one unmaps the readers'
 * counters if no thread is registered, so main leaves the library to other threads.
 */
#include <sys/mman.h>

#include <hantab.h>

#include "../common/callbacks.h"
#include "../common/clock.h"
#include "../common/require.h"
#include "../common/threads.h"

enum {
	THREADS = 40,
	PAGES_TO_FILL_HOLES = 4096
};

static pthread_barrier_t all_have_read;

static void cycle_entry(hantab *table)
{
	hantab_handle handle;

	require_ok(hantab_insert(table, table, &handle));
	hantab_read_lock();
	require(hantab_get(table, handle) == table);
	hantab_read_unlock();
	require_ok(hantab_remove(table, handle));
}

static void *use_table(void *table)
{
	cycle_entry(table);
	pthread_barrier_wait(&all_have_read);
	return NULL;
}

static void *use_table_from_many_threads(void *unused)
{
	pthread_t threads[THREADS];
	hantab *table;

	require_ok(hantab_create(&(hantab_options){ .destructor = count_call }, &table));
	pthread_barrier_init(&all_have_read, NULL, THREADS);
	for (size_t i = 0; i < THREADS; i++)
		threads[i] = start_small_thread(use_table, table);
	for (size_t i = 0; i < THREADS; i++)
		join_thread(threads[i]);
	require_ok(hantab_destroy(table));
	return unused;
}

__attribute__((destructor(101))) static void use_another_table(void)
{
	hantab *table;

	/* Otherwise a new mapping could take the counters' place, and hide a read of them. */
	for (size_t i = 0; i < PAGES_TO_FILL_HOLES; i++)
		require(mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
	require(destructions == THREADS);
	require_ok(hantab_create(&(hantab_options){ .destructor = count_call }, &table));
	cycle_entry(table);
	wait_until(destructions == THREADS + 1);
	require_ok(hantab_destroy(table));
}

int main(void)
{
	join_thread(start_thread(use_table_from_many_threads, NULL));
	return 0;
}
