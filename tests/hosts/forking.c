/* A child uses its tables with no call beforehand, and repeats none of its parent's destructors. */
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "../common/reader.h"
#include "cases.h"

enum {
	RECORDS = 100,
	TRIES = 50
};

static hantab *table;
static atomic_bool is_inside, may_leave;
static hantab_ref refs[2];

static void open_with(hantab_options options)
{
	options.destructor = options.destructor ? options.destructor : count_call;
	require_ok(hantab_create(&options, &table));
}

static hantab_handle insert_one(void)
{
	hantab_handle handle;

	require_ok(hantab_insert(table, NULL, &handle));
	return handle;
}

static void remove_new(unsigned count)
{
	for (unsigned i = 0; i < count; i++)
		require_ok(hantab_remove(table, insert_one()));
}

static void start_a_thread_by_removing(void)
{
	hantab_handle handle = insert_one();

	require(hantab_contains(table, handle) && count_threads() == 1);
	require_ok(hantab_remove(table, handle));
	wait_until(destructions == 1);
	require_ok(hantab_wait(table, handle, HANTAB_FOREVER));
}

static void child_starts_a_thread_only_for_work(void)
{
	open_with((hantab_options){ .flags = HANTAB_DEBUG });
	run_in_child(start_a_thread_by_removing);
}

static void destroy_only_its_own(void)
{
	require(count_threads() == 1);
	remove_new(1);
	wait_until(destructions == 1);
	require_ok(hantab_wait_all(table, HANTAB_FOREVER));
	for (size_t i = 0; i < 2; i++) {
		hantab_ref copy;

		require_ok(hantab_ref_copy(&refs[i], &copy));
		hantab_release(&refs[i]);
		hantab_release(&copy);
	}
	require_ok(hantab_wait_all(table, HANTAB_FOREVER));
	require(destructions == 1);
	require_ok(hantab_destroy(table));
	require(destructions == 1 + 1);
}

static void fork_once_more(void)
{
	run_in_child(destroy_only_its_own);
	destroy_only_its_own();
}

static void fork_with_values_pending(uint32_t flags)
{
	struct reader reader;

	start_inline_reader(&reader);
	open_with((hantab_options){ .flags = flags });
	remove_new(RECORDS);
	for (size_t i = 0; i < 2; i++)
		require_ok(hantab_acquire(table, insert_one(), &refs[i]));
	require_ok(hantab_remove(table, refs[0].handle));
	require_ok(hantab_replace(table, refs[1].handle, &refs[0]));
	require_ok(hantab_replace(table, refs[1].handle, &refs[1]));
	run_in_child(fork_once_more);
	stop_reader(&reader);
	hantab_release(&refs[0]);
	hantab_release(&refs[1]);
	wait_until(destructions == RECORDS + 3);
}

static void only_the_parent_destroys_what_it_removed_or_replaced(void)
{
	fork_with_values_pending(0);
}

static void only_the_parent_destroys_them_where_inserts_collect(void)
{
	fork_with_values_pending(HANTAB_COLLECT_IN_INSERT);
}

static void poll_them_all(void)
{
	wait_until(hantab_poll(table, 1) == 0 && destructions == RECORDS);
}

static void child_that_polls_destroys_pending_values_too(void)
{
	struct reader reader;

	start_inline_reader(&reader);
	open_with((hantab_options){ .flags = HANTAB_MANUAL_COLLECT });
	remove_new(RECORDS);
	run_in_child(poll_them_all);
	stop_reader(&reader);
}

static void release_and_count(void *value, hantab_handle handle, void *context)
{
	hantab_release(&refs[0]);
	count_call(value, handle, context);
}

static void wait_for_the_held_one(void)
{
	require_ok(hantab_wait(table, refs[0].handle, HANTAB_FOREVER));
}

static void childs_wait_reaches_a_destructor_that_releases(void)
{
	struct reader reader;

	start_inline_reader(&reader);
	open_with((hantab_options){ .destructor = release_and_count,
				    .flags = HANTAB_MANUAL_COLLECT });
	require_ok(hantab_acquire(table, insert_one(), &refs[0]));
	require_ok(hantab_remove(table, refs[0].handle));
	remove_new(1);
	run_in_child(wait_for_the_held_one);
	stop_reader(&reader);
}

static void retry_until_there_is_room(void)
{
	hantab_handle handle;

	wait_until(hantab_insert(table, NULL, &handle) == HANTAB_OK);
	require(destructions == 0);
}

static void child_gets_room_in_a_table_full_of_dead_slots(void)
{
	struct reader reader;

	start_inline_reader(&reader);
	open_with((hantab_options){ .max_capacity = RECORDS });
	remove_new(RECORDS);
	run_in_child(retry_until_there_is_room);
	stop_reader(&reader);
}

/* Several tries, since a busy machine may keep the library's thread from running in time. */
static void fork_first_lets_destructors_run(void)
{
	unsigned in_time = 0;

	open_with((hantab_options){ 0 });
	for (unsigned i = 1; i <= TRIES; i++) {
		pid_t child;

		remove_new(RECORDS);
		child = fork();
		if (child == 0)
			_exit(destructions != i * RECORDS);
		in_time += wait_for_child(child) == 0;
	}
	require(in_time >= TRIES / 5);
}

static void require_held_up_until(void (*leave)(void))
{
	remove_new(1);
	require(hantab_wait_all(table, 0) == HANTAB_ETIMEDOUT);
	/* Long enough for a parent to leave the wait to liburcu. */
	sleep_nanoseconds(50 * NS_PER_MS);
	require(destructions == 0);
	leave();
	wait_until(destructions == 1);
}

static void unlock(void)
{
	hantab_read_unlock();
}

static void go_on_in_the_section(void)
{
	require_held_up_until(unlock);
}

static void section_that_forks_protects_in_the_child(void)
{
	open_with((hantab_options){ 0 });
	hantab_read_lock();
	remove_new(RECORDS);
	run_in_child(go_on_in_the_section);
	hantab_read_unlock();
	wait_until(destructions == RECORDS);
}

static struct reader childs_reader;

static void let_reader_leave(void)
{
	childs_reader.may_leave = true;
}

static void read_on_a_new_thread(void)
{
	for (int i = 0; i < 2; i++) {
		start_inline_reader(&childs_reader);
		destructions = 0;
		require_held_up_until(let_reader_leave);
		stop_reader(&childs_reader);
	}
}

static void childs_new_threads_are_waited_for(void)
{
	struct reader reader;

	start_inline_reader(&reader);
	open_with((hantab_options){ 0 });
	remove_new(1);
	sleep_nanoseconds(50 * NS_PER_MS);
	run_in_child(read_on_a_new_thread);
	stop_reader(&reader);
}

static _Atomic pid_t forked;

static void *finish_in_the_child(void *unused)
{
	require_ok(hantab_wait_all(table, HANTAB_FOREVER));
	require(destructions == 1 + 1);
	require_ok(hantab_destroy(table));
	_exit(EXIT_SUCCESS);
	return unused;
}

static void fork_in_the_first(void *value, hantab_handle handle, void *context)
{
	if (destructions == 0)
		forked = fork();
	if (destructions == 0 && forked == 0) {
		remove_new(1);
		start_thread(finish_in_the_child, NULL);
		sleep_nanoseconds(20 * NS_PER_MS);
		require(destructions == 0);
	}
	count_call(value, handle, context);
}

/* The child returns from the destructor, on what was the library's thread. */
static void destructor_may_fork(void)
{
	struct reader reader;

	skip_without_glibc("with musl 1.2.3, a child hangs once the thread that forked has ended");
	start_inline_reader(&reader);
	open_with((hantab_options){ .destructor = fork_in_the_first });
	remove_new(RECORDS);
	stop_reader(&reader);
	wait_until(destructions == RECORDS);
	require_child_succeeds(forked);
}

static void stop_in_the_first(void *value, hantab_handle handle, void *context)
{
	if (!is_inside) {
		is_inside = true;
		wait_until(may_leave);
	}
	count_call(value, handle, context);
}

static void *remove_one(void *unused)
{
	remove_new(1);
	return unused;
}

static void use_the_only_slot(void)
{
	require_ok(hantab_wait_all(table, HANTAB_FOREVER));
	insert_one();
	require_ok(hantab_destroy(table));
	require(destructions == 1);
}

static void child_gets_the_slot_that_another_thread_was_destroying_at_once(void)
{
	pthread_t remover;

	open_with((hantab_options){ .destructor = stop_in_the_first,
				    .flags = HANTAB_DESTROY_AT_ONCE,
				    .max_capacity = 1 });
	remover = start_thread(remove_one, NULL);
	wait_until(is_inside);
	run_in_child(use_the_only_slot);
	may_leave = true;
	join_thread(remover);
}

static hantab_handle replaced;

/* The second one forks, with a slot and an old value in its thread's queues. */
static void stop_then_fork(void *value, hantab_handle handle, void *context)
{
	static bool has_forked;

	if (is_inside && !has_forked) {
		has_forked = true;
		remove_new(1);
		require_ok(hantab_replace(table, replaced, &replaced));
		forked = fork();
	}
	stop_in_the_first(value, handle, context);
}

static void fork_in_a_destructor_of(void (*end_a_value)(void))
{
	pthread_t remover;

	open_with((hantab_options){
		.destructor = stop_then_fork, .flags = HANTAB_DESTROY_AT_ONCE, .max_capacity = 4 });
	replaced = insert_one();
	remover = start_thread(remove_one, NULL);
	wait_until(is_inside);
	end_a_value();
	require(destructions == 3);
	if (forked == 0) {
		require_ok(hantab_wait_all(table, 0));
		for (int i = 0; i < 3; i++)
			insert_one();
		require(hantab_count(table) == 4);
		require_ok(hantab_destroy(table));
		require(destructions == 3 + 4);
		_exit(EXIT_SUCCESS);
	}
	require_child_succeeds(forked);
	may_leave = true;
	join_thread(remover);
}

static void end_by_remove(void)
{
	remove_new(1);
}

static void end_by_release(void)
{
	require_ok(hantab_acquire(table, insert_one(), &refs[0]));
	require_ok(hantab_remove(table, refs[0].handle));
	hantab_release(&refs[0]);
}

static void end_by_replace(void)
{
	require_ok(hantab_replace(table, replaced, &table));
}

static void remove_may_fork_beside_another_destructor(void)
{
	fork_in_a_destructor_of(end_by_remove);
}

static void release_may_fork_beside_another_destructor(void)
{
	fork_in_a_destructor_of(end_by_release);
}

static void replace_may_fork_beside_another_destructor(void)
{
	fork_in_a_destructor_of(end_by_replace);
}

const struct host_case forking_cases[] = {
	CASE(child_starts_a_thread_only_for_work),
	CASE(only_the_parent_destroys_what_it_removed_or_replaced),
	CASE(only_the_parent_destroys_them_where_inserts_collect),
	CASE(child_that_polls_destroys_pending_values_too),
	CASE(childs_wait_reaches_a_destructor_that_releases),
	CASE(child_gets_room_in_a_table_full_of_dead_slots),
	CASE(fork_first_lets_destructors_run),
	CASE(section_that_forks_protects_in_the_child),
	CASE(childs_new_threads_are_waited_for),
	CASE(destructor_may_fork),
	CASE(child_gets_the_slot_that_another_thread_was_destroying_at_once),
	CASE(remove_may_fork_beside_another_destructor),
	CASE(release_may_fork_beside_another_destructor),
	CASE(replace_may_fork_beside_another_destructor),
	{ 0 },
};
