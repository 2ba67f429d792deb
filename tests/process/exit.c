/* exit() neither hangs nor crashes, whatever the library is doing. Each child starts afresh. */
#include "../support/waits.h"
#include "process.h"

#include <stdlib.h>
#include <unistd.h>

enum {
	EXITS = 15,
	STATUS = 42
};

static atomic_uint destructor_entered;

static void exit_under_load(void)
{
	OPEN_TABLE(.destructor = count_unless_filler);
	insert_values(RESIDENTS);
	start_workload();
	pause_randomly();
	exit(STATUS);
}

START_TEST(exit_while_other_threads_work)
{
	for (int i = 0; i < EXITS; i++) {
		pause_randomly();
		assert_child_exits_with(STATUS, exit_under_load);
	}
}
END_TEST

static void never_return(void *value, hantab_handle handle, void *context)
{
	(void)value;
	(void)handle;
	(void)context;
	destructor_entered = 1;
	for (;;)
		pause();
}

static void exit_beside_a_destructor(void)
{
	OPEN_TABLE(.destructor = never_return);
	assert_ok(hantab_remove(table, insert_value(0)));
	wait_for(&destructor_entered, 1);
	exit(STATUS);
}

START_TEST(exit_gives_up_on_a_blocked_destructor)
{
	assert_child_exits_with(STATUS, exit_beside_a_destructor);
}
END_TEST

static void exit_inside_a_section(void)
{
	OPEN_TABLE(.destructor = count_destruction);
	hantab_read_lock();
	assert_ok(hantab_remove(table, insert_value(0)));
	assert_reader_holds_off_destructors();
	exit(STATUS);
}

START_TEST(exit_gives_up_on_its_own_section)
{
	assert_child_exits_with(STATUS, exit_inside_a_section);
}
END_TEST

static void call_exit(void *value, hantab_handle handle, void *context)
{
	(void)value;
	(void)handle;
	(void)context;
	exit(STATUS);
}

static void leave_exit_to_a_destructor(void)
{
	OPEN_TABLE(.destructor = call_exit);
	assert_ok(hantab_remove(table, insert_value(0)));
	for (;;)
		pause();
}

START_TEST(destructor_may_call_exit)
{
	assert_child_exits_with(STATUS, leave_exit_to_a_destructor);
}
END_TEST

static void destroy_at_exit(void)
{
	if (hantab_destroy(table) == HANTAB_OK && destructions == RESIDENTS)
		_exit(STATUS);
}

static void exit_through_a_handler(void)
{
	/* Registered first, so it would run after any handler of the library's. */
	ck_assert(!atexit(destroy_at_exit));
	OPEN_TABLE(.destructor = count_destruction);
	insert_values(RESIDENTS);
	assert_ok(hantab_remove(table, values[0].handle));
	exit(EXIT_FAILURE);
}

START_TEST(exit_handler_may_destroy_a_table)
{
	assert_child_exits_with(STATUS, exit_through_a_handler);
}
END_TEST

Suite *exit_suite(void)
{
	return SUITE_OF("exit", exit_while_other_threads_work,
			exit_gives_up_on_a_blocked_destructor, exit_gives_up_on_its_own_section,
			destructor_may_call_exit, exit_handler_may_destroy_a_table);
}
