/* The library's threads do not keep a process alive once main has left by pthread_exit. */
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "cases.h"
#include "observe.h"

/* Longer than the interval at which a library thread looks whether it is alone. */
#define QUIET_SPAN (1500 * NS_PER_MS)

static hantab *table;
static pthread_t main_thread;
static atomic_bool has_finished;

static void use_table(uint32_t flags)
{
	table = create_observed_table(flags);
	require(destructor_thread_of(table) != gettid());
}

static void process_ends_despite_the_shared_thread(void)
{
	use_table(0);
	pthread_exit(NULL);
}

static void process_ends_despite_a_tables_own_thread(void)
{
	use_table(HANTAB_OWN_THREAD);
	pthread_exit(NULL);
}

static void process_ends_despite_the_watchdog(void)
{
	require_ok(hantab_create(&(hantab_options){ .flags = HANTAB_DEBUG }, &table));
	require(count_threads() > 1);
	pthread_exit(NULL);
}

static void process_ends_despite_threads_of_every_kind(void)
{
	use_table(HANTAB_DEBUG);
	for (int i = 0; i < 4; i++)
		use_table(HANTAB_OWN_THREAD);
	pthread_exit(NULL);
}

static void process_ends_despite_values_that_cannot_be_destroyed(void)
{
	static _Atomic pid_t destroyed_by;
	hantab_handle handles[2];
	hantab_ref ref;

	table = create_observed_table(HANTAB_MANUAL_COLLECT);
	require_ok(hantab_insert(table, (void *)&destroyed_by, &handles[0]));
	require_ok(hantab_insert(table, (void *)&destroyed_by, &handles[1]));
	require_ok(hantab_acquire(table, handles[0], &ref));
	require(hantab_clear(table) == 2);
	hantab_read_lock();
	pthread_exit(NULL);
}

static void *fork_and_leave_child(void *unused)
{
	pid_t child;

	skip_without_glibc("with musl 1.2.3, no such child ends if it has a second thread");
	child = fork();
	if (child == 0) {
		require(destructor_thread_of(table) != gettid());
		pthread_exit(NULL);
	}
	require_child_succeeds(child);
	return unused;
}

static void forked_child_ends(void)
{
	use_table(HANTAB_DEBUG);
	fork_and_leave_child(NULL);
}

static void child_forked_by_another_thread_ends(void)
{
	use_table(0);
	join_thread(start_thread(fork_and_leave_child, NULL));
}

static void clean_up(void)
{
	_Atomic pid_t destroyed_by = 0;
	hantab_handle handle;

	require_ok(hantab_insert(table, (void *)&destroyed_by, &handle));
	require(hantab_clear(table) == 1);
	require_ok(hantab_wait_all(table, HANTAB_FOREVER));
	require(destroyed_by);
	require_ok(hantab_destroy(table));
}

static void exit_handler_can_drain_and_destroy(void)
{
	require(atexit(clean_up) == 0);
	process_ends_despite_the_shared_thread();
}

static void exit_handler_can_drain_and_destroy_with_own_thread(void)
{
	require(atexit(clean_up) == 0);
	use_table(HANTAB_OWN_THREAD | HANTAB_DEBUG);
	pthread_exit(NULL);
}

static void *outlive_main(void *unused)
{
	pid_t library_thread;

	join_thread(main_thread);
	library_thread = destructor_thread_of(table);
	sleep_nanoseconds(QUIET_SPAN);
	/* Its next sleep follows a look at whether it is alone. */
	uint64_t sleeps = count_sleeps_of(library_thread);

	wait_until(count_sleeps_of(library_thread) > sleeps);
	require(destructor_thread_of(table) == library_thread);
	has_finished = true;
	return unused;
}

static void require_finished(void)
{
	require(has_finished);
}

static void library_serves_a_thread_that_outlives_main(void)
{
	require(atexit(require_finished) == 0);
	use_table(0);
	main_thread = pthread_self();
	start_thread(outlive_main, NULL);
	pthread_exit(NULL);
}

static void *use_shared_thread(void *unused)
{
	use_table(0);
	return unused;
}

/* The table's maker ends, which must not be taken for the end of main. */
static void idle_thread_never_wakes_while_main_lives(void)
{
	uint64_t sleeps;
	pid_t library_thread;

	join_thread(start_thread(use_shared_thread, NULL));
	library_thread = destructor_thread_of(table);
	do {
		wait_until(other_threads_are_asleep());
		sleeps = count_sleeps_of(library_thread);
		sleep_nanoseconds(QUIET_SPAN);
	} while (count_sleeps_of(library_thread) != sleeps);
}

const struct host_case main_exit_cases[] = {
	CASE(process_ends_despite_the_shared_thread),
	CASE(process_ends_despite_a_tables_own_thread),
	CASE(process_ends_despite_the_watchdog),
	CASE(process_ends_despite_threads_of_every_kind),
	CASE(process_ends_despite_values_that_cannot_be_destroyed),
	CASE(forked_child_ends),
	CASE(child_forked_by_another_thread_ends),
	CASE(exit_handler_can_drain_and_destroy),
	CASE(exit_handler_can_drain_and_destroy_with_own_thread),
	CASE(library_serves_a_thread_that_outlives_main),
	CASE(idle_thread_never_wakes_while_main_lives),
	{ 0 },
};
