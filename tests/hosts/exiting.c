/* At exit, removed values are destroyed before the program's own handlers run. */
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "cases.h"

enum {
	VALUES = 300
};

static hantab *tables[2];
static hantab_handle handles[VALUES];
static uint64_t destructor_time = NS_PER_MS / 10;

/* A value is the place of its handle, or null if it does not count. */
static void count_slowly(void *value, hantab_handle handle, void *context)
{
	(void)handle;
	(void)context;
	sleep_nanoseconds(destructor_time);
	destructions += value != NULL;
}

static void require_all_destroyed(void)
{
	_exit(destructions == VALUES ? EXIT_SUCCESS : EXIT_FAILURE);
}

static void fill_tables(void (*destructor)(void *, hantab_handle, void *))
{
	require_ok(hantab_create(&(hantab_options){ .destructor = destructor }, &tables[0]));
	require_ok(hantab_create(
		&(hantab_options){ .destructor = destructor, .flags = HANTAB_OWN_THREAD },
		&tables[1]));
	for (size_t i = 0; i < VALUES; i++)
		require_ok(hantab_insert(tables[i % 2], &handles[i], &handles[i]));
}

static void *clear_and_exit(void *unused)
{
	hantab_clear(tables[0]);
	hantab_clear(tables[1]);
	exit(EXIT_FAILURE);
	return unused;
}

static void add_late_handler(void)
{
	skip_without_glibc("only glibc lets a library go before later handlers");
	require(atexit(require_all_destroyed) == 0);
}

static void destructors_come_before_a_later_handler(void)
{
	fill_tables(count_slowly);
	add_late_handler();
	clear_and_exit(NULL);
}

static void *fill_on_this_thread(void *unused)
{
	fill_tables(count_slowly);
	return unused;
}

static void exit_finishes_tables_that_another_thread_made(void)
{
	join_thread(start_thread(fill_on_this_thread, NULL));
	add_late_handler();
	clear_and_exit(NULL);
}

static void add_handler_clear_and_exit(void)
{
	add_late_handler();
	clear_and_exit(NULL);
}

static void exit_finishes_what_a_child_has_removed(void)
{
	skip_without_glibc("only glibc lets a library go before later handlers");
	fill_tables(count_slowly);
	run_in_child(add_handler_clear_and_exit);
}

static void any_thread_may_exit_after_the_destructors(void)
{
	require(atexit(require_all_destroyed) == 0);
	fill_tables(count_slowly);
	join_thread(start_thread(clear_and_exit, NULL));
}

static void exit_waits_for_as_long_as_destructors_make_progress(void)
{
	destructor_time = 15 * NS_PER_MS;
	any_thread_may_exit_after_the_destructors();
}

static void remove_the_next(void *value, hantab_handle handle, void *context)
{
	size_t next = (size_t)((hantab_handle *)value - handles) + 1;

	if (next < VALUES && next % 10 != 0)
		require_ok(hantab_remove(tables[next % 2], handles[next]));
	count_slowly(value, handle, context);
}

static void values_that_destructors_remove_are_destroyed_too(void)
{
	require(atexit(require_all_destroyed) == 0);
	fill_tables(remove_the_next);
	for (size_t i = 0; i < VALUES; i += 10)
		require_ok(hantab_remove(tables[0], handles[i]));
	exit(EXIT_FAILURE);
}

static void remove_one_that_does_not_count(void)
{
	hantab_handle handle;

	require_ok(hantab_insert(tables[0], NULL, &handle));
	require_ok(hantab_remove(tables[0], handle));
}

static atomic_bool has_removed;

static void *remove_for_ever(void *unused)
{
	for (;; has_removed = true) {
		remove_one_that_does_not_count();
		sleep_nanoseconds(destructor_time / 2);
	}
	return unused;
}

static void thread_that_goes_on_removing_does_not_prolong_exit(void)
{
	require(atexit(require_all_destroyed) == 0);
	fill_tables(count_slowly);
	start_thread(remove_for_ever, NULL);
	wait_until(has_removed);
	clear_and_exit(NULL);
}

static void *remove_and_collect_for_ever(void *unused)
{
	for (;; has_removed = true) {
		remove_one_that_does_not_count();
		require_ok(hantab_collect(tables[0]));
	}
	return unused;
}

static void threads_that_collect_do_not_prolong_exit(void)
{
	destructor_time = 100 * NS_PER_MS;
	fill_tables(count_slowly);
	for (int i = 0; i < 6; i++)
		start_thread(remove_and_collect_for_ever, NULL);
	wait_until(has_removed);
}

static void clear_tables(void)
{
	hantab_clear(tables[0]);
	hantab_clear(tables[1]);
}

static void values_that_a_later_handler_removes_are_destroyed_too(void)
{
	require(atexit(require_all_destroyed) == 0);
	fill_tables(count_slowly);
	require(atexit(clear_tables) == 0);
}

static void *fill_and_fork(void *unused)
{
	exit_finishes_what_a_child_has_removed();
	return unused;
}

static void exit_finishes_them_in_a_child_of_another_thread(void)
{
	join_thread(start_thread(fill_and_fork, NULL));
}

static void make_a_successor(void *value, hantab_handle handle, void *context)
{
	if (!value)
		remove_one_that_does_not_count();
	count_slowly(value, handle, context);
}

static void exit_gives_up_on_an_endless_chain(void)
{
	require(atexit(require_all_destroyed) == 0);
	fill_tables(make_a_successor);
	remove_one_that_does_not_count();
	clear_and_exit(NULL);
}

static void *stall(void *unused)
{
	hantab_read_lock();
	remove_one_that_does_not_count();
	has_removed = true;
	for (;;)
		pause();
	return unused;
}

static void exit_gives_up_on_a_stalled_reader(void)
{
	fill_tables(count_slowly);
	start_thread(stall, NULL);
	wait_until(has_removed);
}

const struct host_case exiting_cases[] = {
	CASE(destructors_come_before_a_later_handler),
	CASE(exit_finishes_tables_that_another_thread_made),
	CASE(exit_finishes_what_a_child_has_removed),
	CASE(any_thread_may_exit_after_the_destructors),
	CASE(exit_waits_for_as_long_as_destructors_make_progress),
	CASE(values_that_destructors_remove_are_destroyed_too),
	CASE(thread_that_goes_on_removing_does_not_prolong_exit),
	CASE(threads_that_collect_do_not_prolong_exit),
	CASE(values_that_a_later_handler_removes_are_destroyed_too),
	CASE(exit_finishes_them_in_a_child_of_another_thread),
	CASE(exit_gives_up_on_an_endless_chain),
	CASE(exit_gives_up_on_a_stalled_reader),
	{ 0 },
};
