/* A forked child of a process with own threads, counted old values, waiters or debug tables. */
#include "../support/background.h"
#include "../support/gate.h"
#include "../support/reports.h"
#include "../support/text.h"
#include "process.h"

#include <stdio.h>
#include <unistd.h>

enum {
	FORKS = 30
};

static hantab *others[2];
static hantab_handle entry;
static hantab_ref ref;

static void assert_is_served(hantab *served)
{
	unsigned before = destructions;
	hantab_handle handle;

	assert_ok(hantab_insert(served, NULL, &handle));
	assert_ok(hantab_remove(served, handle));
	wait_for(&destructions, before + 1);
}

static void use_each_thread(void)
{
	gate_is_closed = true;
	assert_ok(hantab_remove(table, insert_value(0)));
	wait_for(&gate_arrivals, 1);
	for (size_t i = 0; i < LENGTH(others); i++) {
		assert_is_served(others[i]);
		assert_ok(destroy_checked(others[i]));
	}
	gate_is_closed = false;
	close_table();
	wait_until(count_threads() == 1);
}

START_TEST(child_gets_a_thread_for_each_table_that_had_its_own)
{
	hantab_options options = { .destructor = count_call };

	OPEN_TABLE(.destructor = destroy_at_gate, .flags = HANTAB_OWN_THREAD);
	assert_ok(hantab_create(&options, &others[0]));
	options.flags = HANTAB_OWN_THREAD;
	assert_ok(hantab_create(&options, &others[1]));
	assert_child_exits_with(0, use_each_thread);
	use_each_thread();
}
END_TEST

static void replace_filler(void)
{
	static uintptr_t number;

	expect(hantab_replace(table, entry, (void *)++number) == HANTAB_OK);
}

static void count_if_one_of_values(void *value, hantab_handle handle, void *context)
{
	if ((uintptr_t)value - (uintptr_t)values < sizeof values)
		count_destruction(value, handle, context);
}

static void replace_under_two_references(void)
{
	hantab_ref second;

	assert_ok(hantab_replace(table, entry, &values[1]));
	assert_ok(hantab_acquire(table, entry, &second));
	ck_assert_ptr_eq(second.value, &values[1]);
	assert_ok(hantab_replace(table, entry, &values[2]));
	ck_assert_uint_eq(destructions_after_collect(), 0);
	hantab_release(&second);
	wait_for(&values[1].destructions, 1);
	ck_assert_uint_eq(destructions_after_collect(), 1);
	hantab_release(&ref);
	assert_ok(hantab_collect(table));
}

START_TEST(child_of_a_busy_replacer_keeps_one_value_for_each_reference)
{
	struct loop replacer;

	OPEN_TABLE(.destructor = count_if_one_of_values, .flags = HANTAB_OWN_THREAD);
	entry = insert_value(0);
	assert_ok(hantab_acquire(table, entry, &ref));
	start_loop(&replacer, replace_filler);
	for (int i = 0; i < FORKS; i++) {
		pause_randomly();
		assert_child_exits_with(0, replace_under_two_references);
	}
	stop_loop(&replacer);
	replace_under_two_references();
	ck_assert_uint_eq(values[0].destructions, 1);
}
END_TEST

static hantab_status wait_for_all(void)
{
	return hantab_wait_all(table, HANTAB_FOREVER);
}

static void release_and_wait(void)
{
	struct background_call waiter;
	hantab_ref own;

	assert_ok(hantab_acquire(table, insert_value(1), &own));
	assert_ok(hantab_remove(table, own.handle));
	start_blocked_call(&waiter, wait_for_all);
	hantab_release(&own);
	assert_ok(finish_call(&waiter));
	ck_assert_uint_eq(destructions, 1);
}

START_TEST(child_can_wait_though_a_waiter_stayed_behind)
{
	struct background_call waiter;

	OPEN_TABLE(.destructor = count_destruction);
	assert_ok(hantab_acquire(table, insert_value(0), &ref));
	assert_ok(hantab_remove(table, ref.handle));
	start_blocked_call(&waiter, wait_for_all);
	assert_child_exits_with(0, release_and_wait);
	hantab_release(&ref);
	assert_ok(finish_call(&waiter));
}
END_TEST

static void count_report(const char *message, void *context)
{
	keep_report(message, context);
	successes++;
}

static void stall_and_be_named(void)
{
	char culprit[32], text[256];

	snprintf(culprit, sizeof culprit, "thread %d \"", gettid());
	hantab_read_lock();
	assert_ok(hantab_remove(table, insert_value(0)));
	wait_until(hantab_describe_readers(text, sizeof text) > 0);
	assert_contains(text, culprit);
	ck_assert_uint_eq(count_lines(text), 1);
	wait_for(&successes, 1);
	assert_contains(reports[0], culprit);
	hantab_read_unlock();
	close_table();
}

START_TEST(child_names_and_reports_its_own_stalled_thread_only)
{
	struct reader left_behind;

	OPEN_TABLE(.destructor = count_destruction, .flags = HANTAB_DEBUG, .report = count_report);
	/* So that the library knows this thread by the ID that it has in the parent. */
	ck_assert_ptr_null(look_up(HANTAB_NONE));
	start_reader(&left_behind);
	assert_child_exits_with(0, stall_and_be_named);
	stop_reader(&left_behind);
}
END_TEST

Suite *fork_reclaiming_suite(void)
{
	return SUITE_OF("fork_reclaiming", child_gets_a_thread_for_each_table_that_had_its_own,
			child_of_a_busy_replacer_keeps_one_value_for_each_reference,
			child_can_wait_though_a_waiter_stayed_behind,
			child_names_and_reports_its_own_stalled_thread_only);
}
