/* When hantab_wait and hantab_wait_all refuse, answer at once, or give up. */
#include "../support/background.h"
#include "../support/wait_cases.h"
#include "suites.h"

#define BRIEF (2 * NS_PER_MS)

static struct background_call waiter;

static void assert_answer_is_always(hantab_handle handle, hantab_status expected)
{
	assert_status(hantab_wait(table, handle, 0), expected);
	assert_status(hantab_wait(table, handle, HANTAB_FOREVER), expected);
}

START_TEST(wait_needs_a_table_that_follows_its_readers)
{
	assert_answer_is_always(ONE_GENERATION, HANTAB_EINVAL);
	assert_status(hantab_wait_all(NULL, 0), HANTAB_EINVAL);
	open_table(NULL);
	assert_answer_is_always(insert_value(0), HANTAB_EINVAL);
	assert_ok(hantab_remove(table, values[0].handle));
	assert_answer_is_always(values[0].handle, HANTAB_EINVAL);
}
END_TEST

START_TEST(entry_that_was_not_removed_is_busy)
{
	hantab_key key;
	hantab_ref ref;

	open_case(_i);
	assert_answer_is_always(insert_any(), HANTAB_EBUSY);
	assert_ok(hantab_own(table, insert_any(), &key));
	assert_answer_is_always(key.handle, HANTAB_EBUSY);
	assert_ok(hantab_prepare(table, &ref));
	assert_answer_is_always(ref.handle, HANTAB_EBUSY);
	hantab_release(&ref);
}
END_TEST

START_TEST(handle_that_was_never_issued_is_unknown)
{
	open_case(_i);
	assert_answer_is_always(ONE_GENERATION + CASE_CAPACITY, HANTAB_EUNKNOWN);
	hantab_handle live = insert_any();

	assert_answer_is_always(HANTAB_NONE, HANTAB_EUNKNOWN);
	assert_answer_is_always(UINT64_MAX, HANTAB_EUNKNOWN);
	assert_answer_is_always(live + ONE_GENERATION, HANTAB_EUNKNOWN);
}
END_TEST

START_TEST(entry_that_ended_long_ago_needs_no_wait)
{
	open_case(_i);
	remove_new_entry();
	hantab_handle old = awaited;

	assert_ok(hantab_collect(table));
	assert_answer_is_always(old, HANTAB_OK);

	hantab_ref successor = remove_referenced_entry();

	ck_assert_uint_eq(index_of(successor.handle), index_of(old));
	assert_answer_is_always(old, HANTAB_OK);
	hantab_release(&successor);
	assert_ok(hantab_collect(table));
	assert_ok(hantab_shrink(table));
	assert_answer_is_always(old, HANTAB_OK);
}
END_TEST

START_TEST(detached_pointer_needs_no_wait)
{
	struct reader reader;
	void *out;

	open_case(_i);
	awaited = insert_any();
	start_reader(&reader);
	assert_ok(hantab_detach(table, awaited, &out, sizeof out));
	assert_ok(hantab_wait(table, awaited, 0));
	assert_ok(hantab_wait(table, awaited, HANTAB_FOREVER));
	stop_reader(&reader);
	assert_ok(wait_at_most(0));
}
END_TEST

START_TEST(unused_table_needs_no_wait)
{
	open_case(_i);
	assert_ok(wait_at_most(0));
	assert_ok(wait_for_ever());
}
END_TEST

/* ---- Inside a section or a callback ---- */

static void expect_only_asking_is_allowed(void)
{
	expect(wait_at_most(0) == HANTAB_ETIMEDOUT);
	expect(wait_at_most(1) == HANTAB_EDEADLK);
	expect(wait_for_ever() == HANTAB_EDEADLK);
	successes++;
}

static void ask_in_change(void *value, void *arg)
{
	(void)value;
	(void)arg;
	expect_only_asking_is_allowed();
}

static void ask_in_destructor(void *value, hantab_handle handle, void *context)
{
	(void)handle;
	ask_in_change(value, context);
}

START_TEST(section_or_callback_may_only_ask)
{
	hantab_options options = { .destructor = ask_in_destructor, .flags = HANTAB_NO_THREAD };
	hantab_handle handle;
	hantab *other;

	open_case(_i);
	hantab_ref ref = remove_referenced_entry();

	hantab_read_lock();
	expect_only_asking_is_allowed();
	hantab_read_unlock();
	assert_ok(hantab_create(&options, &other));
	assert_ok(hantab_insert(other, NULL, &handle));
	assert_ok(hantab_modify(other, handle, ask_in_change, NULL));
	assert_ok(destroy_checked(other));
	ck_assert_uint_eq(successes, 3);

	hantab_release(&ref);
	assert_ok(wait_for_ever());
	hantab_read_lock();
	assert_ok(wait_at_most(0));
	hantab_read_unlock();
}
END_TEST

START_TEST(asking_runs_no_destructor)
{
	open_case(_i);
	remove_new_entry();
	wait_for_library_to_catch_up();
	assert_status(wait_at_most(0), HANTAB_ETIMEDOUT);
	ck_assert_uint_eq(destructions, 0);
}
END_TEST

/* ---- Timeouts ---- */

START_TEST(timeout_has_a_message_of_its_own)
{
	const char *message = hantab_strerror(HANTAB_ETIMEDOUT);

	ck_assert_str_ne(message, "");
	ck_assert_str_ne(message, hantab_strerror(HANTAB_STATUS_INT_SIZED_));
	for (hantab_status other = HANTAB_OK; other < HANTAB_ETIMEDOUT; other++)
		ck_assert_str_ne(message, hantab_strerror(other));
}
END_TEST

/* A slow machine can only make the wait longer. */
static void assert_times_out(void)
{
	uint64_t start = nanoseconds(CLOCK_MONOTONIC);

	assert_status(wait_at_most(BRIEF), HANTAB_ETIMEDOUT);
	ck_assert_uint_ge(nanoseconds(CLOCK_MONOTONIC) - start, BRIEF);
	assert_status(wait_at_most(1), HANTAB_ETIMEDOUT);
	assert_status(wait_at_most(0), HANTAB_ETIMEDOUT);
}

START_TEST(wait_for_the_callers_own_reference_times_out)
{
	open_case(_i);
	hantab_ref ref = remove_referenced_entry();

	assert_times_out();
	hantab_release(&ref);
	assert_ok(wait_for_ever());
}
END_TEST

START_TEST(wait_for_a_reader_times_out)
{
	struct reader reader;

	open_case(_i);
	start_reader(&reader);
	remove_new_entry();
	assert_times_out();
	stop_reader(&reader);
	assert_ok(wait_for_ever());
}
END_TEST

START_TEST(wait_for_a_destructor_on_another_thread_times_out)
{
	struct background_call collector;

	open_case(_i);
	gate_is_closed = true;
	remove_new_entry();
	start_call(&collector, collect_table);
	wait_for(&gate_arrivals, 1);
	assert_times_out();
	gate_is_closed = false;
	assert_ok(finish_call(&collector));
	assert_ok(wait_at_most(0));
}
END_TEST

static hantab_status wait_briefly(void)
{
	return wait_at_most(BRIEF);
}

static void assert_waiter_outstays_its_timeout(void)
{
	assert_blocked(&waiter);
	sleep_nanoseconds(2 * BRIEF);
	assert_blocked(&waiter);
}

START_TEST(timeout_does_not_cut_short_the_callers_own_wait_for_readers)
{
	open_case(_i);
	hantab_read_lock();
	remove_new_entry();
	start_call(&waiter, wait_briefly);
	assert_waiter_outstays_its_timeout();
	hantab_read_unlock();
	assert_ok(finish_call(&waiter));
}
END_TEST

START_TEST(timeout_lets_a_destructor_finish_but_starts_no_other)
{
	open_case(_i);
	hantab_read_lock();
	for (int i = 0; i < CASE_CAPACITY; i++)
		remove_new_entry();
	hantab_read_unlock();
	wait_for_library_to_catch_up();
	gate_is_closed = true;
	start_call(&waiter, wait_briefly);
	assert_waiter_outstays_its_timeout();
	gate_is_closed = false;
	assert_status(finish_call(&waiter), HANTAB_ETIMEDOUT);
	ck_assert_uint_eq(destructions, 1);
	assert_ok(wait_for_ever());
	ck_assert_uint_eq(destructions, CASE_CAPACITY);
}
END_TEST

static uint64_t huge_timeout;

static hantab_status wait_very_long(void)
{
	return wait_at_most(huge_timeout);
}

/* Each would overflow a deadline or a time_t of some width. */
START_TEST(huge_timeout_is_as_good_as_none)
{
	static const uint64_t timeouts[] = { NS_PER_SECOND << 31, NS_PER_SECOND << 32, INT64_MAX,
					     HANTAB_FOREVER - 1 };
	struct background_call waiters[LENGTH(timeouts)];

	open_case(_i);
	hantab_ref ref = remove_referenced_entry();

	for (size_t i = 0; i < LENGTH(waiters); i++) {
		huge_timeout = timeouts[i];
		start_blocked_call(&waiters[i], wait_very_long);
	}
	hantab_release(&ref);
	for (size_t i = 0; i < LENGTH(waiters); i++)
		assert_ok(finish_call(&waiters[i]));
}
END_TEST

Suite *wait_statuses_suite(void)
{
	Suite *suite = SUITE_OF("wait_statuses", wait_needs_a_table_that_follows_its_readers,
				timeout_has_a_message_of_its_own);

	ADD_WAIT_CASES(suite, WAITS_FOR_ONE, entry_that_was_not_removed_is_busy,
		       handle_that_was_never_issued_is_unknown,
		       entry_that_ended_long_ago_needs_no_wait);
	ADD_WAIT_CASES(suite, WAITS_FOR_ALL, unused_table_needs_no_wait);
	ADD_WAIT_CASES(suite, HAS_OLD_VALUES, detached_pointer_needs_no_wait);
	ADD_WAIT_CASES(suite, ANY_CASE, section_or_callback_may_only_ask,
		       wait_for_the_callers_own_reference_times_out,
		       huge_timeout_is_as_good_as_none);
	ADD_WAIT_CASES(suite, HAS_THREAD, wait_for_a_reader_times_out);
	ADD_WAIT_CASES(suite, HAS_NO_THREAD,
		       timeout_does_not_cut_short_the_callers_own_wait_for_readers);
	ADD_WAIT_CASES(suite, HAS_DESTRUCTOR, wait_for_a_destructor_on_another_thread_times_out);
	ADD_WAIT_CASES(suite, CALLER_DESTROYS, asking_runs_no_destructor,
		       timeout_lets_a_destructor_finish_but_starts_no_other);
	return suite;
}
