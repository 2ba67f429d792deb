/* What a forked child can do. */
#include "../common/callbacks.h"
#include "process.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
	FORKS = 100,
	/* Values that only a child inserts, two for each generation. */
	FIRST_OF_CHILD = 100,
	EXEC_STATUS = 42
};

static size_t next_value = FIRST_OF_CHILD;
static atomic_uint destructor_entered, destructor_may_return;

static void open_with_residents(void)
{
	OPEN_TABLE(.destructor = count_unless_filler);
	insert_values(RESIDENTS);
}

static void use_the_table(void)
{
	size_t collected = next_value++;

	ck_assert(residents_resolve());
	assert_reclaims_unasked(next_value++);
	assert_ok(hantab_remove(table, insert_value(collected)));
	assert_ok(hantab_collect(table));
	ck_assert_uint_eq(values[collected].destructions, 1);
	ck_assert(can_grow_and_shrink());
}

/* For a child. Not close_table, which would miss the slots that other threads had in hand. */
static void use_and_destroy_the_table(void)
{
	use_the_table();
	assert_ok(hantab_destroy(table));
	for (size_t i = 0; i < RESIDENTS; i++)
		ck_assert_uint_eq(values[i].destructions, 1);
}

static void fork_repeatedly(int count, int expected, void (*child)(void))
{
	start_workload();
	for (int i = 0; i < count; i++) {
		pause_randomly();
		assert_child_exits_with(expected, child);
	}
	stop_workload();
	assert_holds_values(RESIDENTS);
}

START_TEST(child_of_a_busy_parent_goes_on_using_its_table)
{
	open_with_residents();
	fork_repeatedly(FORKS, 0, use_and_destroy_the_table);
	use_the_table();
}
END_TEST

static void fork_again(void)
{
	use_the_table();
	start_workload();
	assert_child_exits_with(0, use_and_destroy_the_table);
	stop_workload();
	use_and_destroy_the_table();
}

START_TEST(grandchild_goes_on_using_the_table)
{
	open_with_residents();
	fork_repeatedly(FORKS / 10, 0, fork_again);
}
END_TEST

START_TEST(support_is_reported)
{
	assert_ok(hantab_support_fork());
}
END_TEST

static void open_and_use_a_table(void)
{
	open_with_residents();
	use_and_destroy_the_table();
}

START_TEST(child_creates_the_first_table)
{
	assert_child_exits_with(0, open_and_use_a_table);
}
END_TEST

START_TEST(reader_that_stayed_behind_holds_up_no_child)
{
	struct reader reader;

	open_with_residents();
	start_reader(&reader);
	assert_child_exits_with(0, use_and_destroy_the_table);
	stop_reader(&reader);
}
END_TEST

static void destroy_slowly(void *value, hantab_handle handle, void *context)
{
	if (value == &values[RESIDENTS]) {
		destructor_entered++;
		wait_for(&destructor_may_return, 1);
	}
	count_unless_filler(value, handle, context);
}

static void leave_the_backlog(void)
{
	use_and_destroy_the_table();
	ck_assert_uint_eq(destructor_entered, 1);
	ck_assert_uint_eq(values[RESIDENTS + 1].destructions, 0);
}

START_TEST(child_runs_no_destructor_that_is_running_or_waiting)
{
	OPEN_TABLE(.destructor = destroy_slowly);
	insert_values(RESIDENTS + 2);
	assert_ok(hantab_remove(table, values[RESIDENTS].handle));
	wait_for(&destructor_entered, 1);
	assert_ok(hantab_remove(table, values[RESIDENTS + 1].handle));
	assert_child_exits_with(0, leave_the_backlog);
	destructor_may_return = 1;
	wait_for(&values[RESIDENTS + 1].destructions, 1);
}
END_TEST

enum {
	CLEARED = 1000
};

static unsigned slow_destructor;

static void destroy_one_slowly(void *value, hantab_handle handle, void *context)
{
	count_destruction(value, handle, context);
	if (destructions == slow_destructor) {
		destructor_entered++;
		wait_for(&destructor_may_return, 1);
	}
}

static void fill_every_slot(void)
{
	hantab_handle handle;

	assert_ok(hantab_collect(table));
	ck_assert_uint_eq(hantab_stat(table, HANTAB_STAT_UNCOLLECTED), 0);
	for (size_t i = 0; i < CLEARED; i++)
		assert_ok(hantab_insert(table, &values[CLEARED + i], &handle));
	close_table();
}

START_TEST(child_loses_no_slot_to_a_fork_among_destructors)
{
	static const unsigned moments[] = { 1, 63, 64, 65, 300, CLEARED };

	for (size_t i = 0; i < LENGTH(moments); i++) {
		struct reader reader;

		slow_destructor = moments[i];
		destructor_entered = destructor_may_return = destructions = 0;
		memset(values, 0, sizeof values);
		OPEN_TABLE(.destructor = destroy_one_slowly, .max_capacity = CLEARED);
		insert_values(CLEARED);
		/* So that they go in a few large batches. */
		start_reader(&reader);
		hantab_clear(table);
		stop_reader(&reader);
		wait_for(&destructor_entered, 1);
		assert_child_exits_with(0, fill_every_slot);
		destructor_may_return = 1;
		ck_assert_uint_eq(destructions_after_collect(), CLEARED);
		fill_every_slot();
	}
}
END_TEST

static void *collect_once(void *unused)
{
	expect(hantab_collect(table) == HANTAB_OK);
	return unused;
}

static void use_the_spare_slot(void)
{
	ck_assert_uint_eq(destructions_after_collect(), 1);
	insert_value(2);
	close_table();
}

START_TEST(child_gets_back_the_slot_of_a_replaced_value)
{
	static char memory[HANTAB_MEMORY_SIZE(2, 0, 0)];

	slow_destructor = 1;
	OPEN_TABLE(.destructor = destroy_one_slowly, .max_capacity = 2, .memory = memory,
		   .memory_size = sizeof memory);
	assert_ok(hantab_replace(table, insert_value(0), &values[1]));
	values[1].handle = values[0].handle;
	pthread_t collector = start_thread(collect_once, NULL);

	wait_for(&destructor_entered, 1);
	assert_child_exits_with(0, use_the_spare_slot);
	destructor_may_return = 1;
	join_thread(collector);
}
END_TEST

static void replace_again(void)
{
	assert_ok(hantab_replace(table, values[0].handle, &values[2]));
	ck_assert_uint_eq(destructions_after_collect(), 2);
}

START_TEST(child_goes_on_from_the_last_old_value_of_a_batch)
{
	slow_destructor = 1;
	OPEN_TABLE(.destructor = destroy_one_slowly, .flags = HANTAB_NO_THREAD);
	assert_ok(hantab_replace(table, insert_value(0), &values[1]));
	values[1].handle = values[2].handle = values[0].handle;
	pthread_t collector = start_thread(collect_once, NULL);

	wait_for(&destructor_entered, 1);
	assert_child_exits_with(0, replace_again);
	destructor_may_return = 1;
	join_thread(collector);
}
END_TEST

static atomic_uint deallocator_entered, deallocator_may_return;

/* As if the thread that forks had the allocator's lock. */
static void deallocate_after_the_fork(void *block, size_t size, void *context)
{
	if (destructions > 0) {
		deallocator_entered++;
		wait_for(&deallocator_may_return, 1);
	}
	heap_deallocate(block, size, context);
}

static void find_the_replaced_value_gone(void)
{
	deallocator_may_return = 1;
	ck_assert_uint_eq(destructions_after_collect(), 1);
	ck_assert_uint_eq(hantab_stat(table, HANTAB_STAT_UNCOLLECTED), 0);
	close_table();
}

START_TEST(fork_does_not_wait_for_the_library_thread_to_deallocate)
{
	OPEN_TABLE(.destructor = count_destruction, .allocate = heap_allocate,
		   .deallocate = deallocate_after_the_fork);
	assert_ok(hantab_replace(table, insert_value(0), &values[1]));
	values[1].handle = values[0].handle;
	wait_for(&deallocator_entered, 1);
	assert_child_exits_with(0, find_the_replaced_value_gone);
	find_the_replaced_value_gone();
}
END_TEST

static void exec_a_shell(void)
{
	execl("/bin/sh", "sh", "-c", "exit 42", (char *)NULL);
}

START_TEST(child_may_exec)
{
	open_with_residents();
	fork_repeatedly(FORKS / 2, EXEC_STATUS, exec_a_shell);
	use_the_table();
}
END_TEST

Suite *fork_suite(void)
{
	return SUITE_OF("fork", child_of_a_busy_parent_goes_on_using_its_table,
			grandchild_goes_on_using_the_table, support_is_reported,
			child_creates_the_first_table, reader_that_stayed_behind_holds_up_no_child,
			child_runs_no_destructor_that_is_running_or_waiting,
			child_loses_no_slot_to_a_fork_among_destructors,
			child_gets_back_the_slot_of_a_replaced_value,
			child_goes_on_from_the_last_old_value_of_a_batch,
			fork_does_not_wait_for_the_library_thread_to_deallocate, child_may_exec);
}
