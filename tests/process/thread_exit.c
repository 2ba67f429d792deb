/* A thread's sections end with the thread. */
#include "../support/waits.h"
#include "process.h"

static void enter_twice(void)
{
	hantab_read_lock();
	hantab_read_lock();
}

static void forget_to_leave(void)
{
}

static void exit_thread(void)
{
	pthread_exit(NULL);
}

static void be_cancelled(void)
{
	pthread_cancel(pthread_self());
	pthread_testcancel();
}

/* Gets the record that the ended thread had in liburcu. */
static void start_outside_any_section(unsigned thread)
{
	(void)thread;
	cycle_entry();
	expect(hantab_collect(table) == HANTAB_OK);
}

static void assert_section_ends_by(void (*end)(void))
{
	struct reader reader;

	OPEN_TABLE(.destructor = count_unless_filler);
	start_reader_with(&reader, enter_twice, end);
	assert_ok(hantab_remove(table, insert_value(0)));
	assert_reader_holds_off_destructors();
	stop_reader(&reader);
	wait_for(&destructions, 1);
	run_threads(1, start_outside_any_section);
}

START_TEST(section_ends_when_its_thread_returns)
{
	assert_section_ends_by(forget_to_leave);
}
END_TEST

START_TEST(section_ends_when_its_thread_exits)
{
	assert_section_ends_by(exit_thread);
}
END_TEST

START_TEST(section_ends_when_its_thread_is_cancelled)
{
	assert_section_ends_by(be_cancelled);
}
END_TEST

static pthread_key_t late_key;

static void remove_at_thread_exit(void *value)
{
	cycle_entry();
	expect(hantab_remove(table, ((struct value *)value)->handle) == HANTAB_OK);
}

static void leave_a_value_to_the_hook(unsigned thread)
{
	cycle_entry();
	pthread_setspecific(late_key, &values[thread]);
}

START_TEST(exit_hook_of_the_host_may_call_the_library)
{
	OPEN_TABLE(.destructor = count_unless_filler);
	insert_values(4);
	/* Younger than the library's keys, so its hook runs after theirs. */
	ck_assert(!pthread_key_create(&late_key, remove_at_thread_exit));
	run_threads(4, leave_a_value_to_the_hook);
	assert_ok(hantab_collect(table));
	ck_assert_uint_eq(destructions, 4);
	ck_assert_uint_eq(hantab_count(table), 0);
}
END_TEST

Suite *thread_exit_suite(void)
{
	return SUITE_OF("thread_exit", section_ends_when_its_thread_returns,
			section_ends_when_its_thread_exits,
			section_ends_when_its_thread_is_cancelled,
			exit_hook_of_the_host_may_call_the_library);
}
