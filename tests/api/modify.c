/* The lock of each entry: modify and copy_out. */
#include "../support/waits.h"
#include "suites.h"

#include <sched.h>

enum {
	THREADS = 4,
	ROUNDS = 5000
};

static hantab_handle shared;

static void increment_both(void *value, void *arg)
{
	uint64_t *pair = value;

	(void)arg;
	if (++pair[0] % 512 == 0)
		sched_yield();
	pair[1]++;
}

static void modify_and_copy(unsigned thread)
{
	(void)thread;
	for (int i = 0; i < ROUNDS; i++) {
		uint64_t pair[2];

		expect(hantab_modify(table, shared, increment_both, NULL) == HANTAB_OK);
		expect(hantab_copy_out(table, shared, pair, sizeof pair) == HANTAB_OK);
		expect(pair[0] == pair[1]);
	}
}

START_TEST(no_change_is_lost_or_seen_half_done)
{
	uint64_t pair[2] = { 0 };

	OPEN_TABLE(.value_size = sizeof pair);
	assert_ok(hantab_insert_copy(table, pair, sizeof pair, &shared));
	run_threads(THREADS, modify_and_copy);
	assert_ok(hantab_copy_out(table, shared, pair, sizeof pair));
	ck_assert_uint_eq(pair[1], (uint64_t)THREADS * ROUNDS);
}
END_TEST

static void call_back_in(void *value, void *arg)
{
	void *out;

	expect(value == &values[0] && arg == &shared);
	for (size_t i = 0; i < 2; i++) {
		expect(hantab_modify(table, values[i].handle, increment, NULL) == HANTAB_EDEADLK);
		expect(hantab_copy_out(table, values[i].handle, &out, sizeof out) ==
		       HANTAB_EDEADLK);
	}
	expect(hantab_collect(table) == HANTAB_EDEADLK);
	expect(hantab_detach(table, values[0].handle, &out, sizeof out) == HANTAB_EBUSY);
	expect(look_up(values[0].handle) == value);
	successes++;
}

START_TEST(change_may_not_lock_or_wait)
{
	open_table(NULL);
	insert_values(2);
	assert_ok(hantab_modify(table, values[0].handle, call_back_in, &shared));
	ck_assert_uint_eq(successes, 1);
	assert_holds_values(2);
}
END_TEST

static void remove_own_entry(void *value, void *arg)
{
	(void)arg;
	expect(hantab_remove(table, ((struct value *)value)->handle) == HANTAB_OK);
	wait_for_library_to_catch_up();
	expect(destructions == 0);
}

START_TEST(value_outlasts_a_remove_during_its_change)
{
	OPEN_TABLE(.destructor = count_destruction);
	assert_ok(hantab_modify(table, insert_value(0), remove_own_entry, NULL));
	wait_for(&destructions, 1);
}
END_TEST

START_TEST(bad_handle_or_argument_runs_no_change)
{
	uint64_t out;

	OPEN_TABLE(.value_size = sizeof out);
	shared = insert_number(1);
	assert_status(hantab_modify(NULL, shared, increment, NULL), HANTAB_EINVAL);
	assert_status(hantab_modify(table, shared, NULL, NULL), HANTAB_EINVAL);
	assert_status(hantab_modify(table, HANTAB_NONE, increment, NULL), HANTAB_EUNKNOWN);
	assert_status(hantab_copy_out(NULL, shared, &out, sizeof out), HANTAB_EINVAL);
	assert_status(hantab_copy_out(table, shared, NULL, sizeof out), HANTAB_EINVAL);
	ck_assert_uint_eq(number_at(shared), 1);
	assert_ok(hantab_remove(table, shared));
	assert_status(hantab_modify(table, shared, increment, NULL), HANTAB_ESTALE);
	assert_status(hantab_copy_out(table, shared, &out, sizeof out), HANTAB_ESTALE);
}
END_TEST

static atomic_uint holding;
static atomic_uint waiting;

static void hold_while_others_wait(void *value, void *arg)
{
	holding = 1;
	wait_for(&waiting, THREADS - 1);
	/* The span over which the waiters measure their share of a processor. */
	sleep_nanoseconds(500 * NS_PER_MS);
	increment(value, arg);
}

static void hold_or_wait(unsigned thread)
{
	if (thread == 0) {
		expect(hantab_modify(table, shared, hold_while_others_wait, NULL) == HANTAB_OK);
		return;
	}
	wait_for(&holding, 1);
	/* Load only lowers this share, so a busy machine cannot fail the test. */
	double running = -seconds_on(CLOCK_THREAD_CPUTIME_ID);
	double elapsed = -seconds_on(CLOCK_MONOTONIC);

	waiting++;
	expect(hantab_modify(table, shared, increment, NULL) == HANTAB_OK);
	running += seconds_on(CLOCK_THREAD_CPUTIME_ID);
	elapsed += seconds_on(CLOCK_MONOTONIC);
	expect(running < elapsed / 8);
}

START_TEST(waiters_sleep_rather_than_spin)
{
	holding = waiting = 0;
	OPEN_TABLE(.value_size = sizeof(uint64_t));
	shared = insert_number(0);
	run_threads(THREADS, hold_or_wait);
	ck_assert_uint_eq(number_at(shared), THREADS);
}
END_TEST

static void try_to_destroy(void *value, void *status)
{
	(void)value;
	*(hantab_status *)status = hantab_destroy(table);
}

START_TEST(destroy_inside_a_change_is_a_deadlock)
{
	hantab_status status = HANTAB_OK;

	open_table(NULL);
	assert_ok(hantab_modify(table, insert_value(0), try_to_destroy, &status));
	assert_status(status, HANTAB_EDEADLK);
}
END_TEST

Suite *modify_suite(void)
{
	return SUITE_OF("modify", no_change_is_lost_or_seen_half_done, change_may_not_lock_or_wait,
			value_outlasts_a_remove_during_its_change,
			bad_handle_or_argument_runs_no_change, waiters_sleep_rather_than_spin,
			destroy_inside_a_change_is_a_deadlock);
}
