/* Threads that wait are not woken in vain. An emulator's own locks would spoil these counts. */
#include "../support/background.h"
#include "../support/wait_cases.h"
#include "process.h"

#include <unistd.h>

enum {
	CONTENDERS = 40,
	WATCH_MS = 25
};

static struct background_call waiter;

/* It may not have reached its last sleep when the watch begins, so a second watch may be needed. */
static void assert_waiter_stays_asleep(void)
{
	unsigned long sleeps;
	int watches = 0;

	do {
		ck_assert_msg(watches++ < 5, "the waiter keeps waking up");
		assert_blocked(&waiter);
		sleeps = count_sleeps_of(waiter.watched.thread);
		sleep_nanoseconds(WATCH_MS * NS_PER_MS);
	} while (count_sleeps_of(waiter.watched.thread) != sleeps);
}

START_TEST(waiter_sleeps_while_a_reference_is_held)
{
	open_case(_i);
	hantab_ref ref = remove_referenced_entry();

	start_call(&waiter, wait_for_ever);
	assert_waiter_stays_asleep();
	hantab_release(&ref);
	assert_ok(finish_call(&waiter));
}
END_TEST

/* With no library thread the waiter itself polls the grace period. */
START_TEST(waiter_sleeps_while_a_reader_stays)
{
	open_case(_i);
	hantab_read_lock();
	remove_new_entry();
	start_call(&waiter, wait_for_ever);
	assert_waiter_stays_asleep();
	hantab_read_unlock();
	assert_ok(finish_call(&waiter));
}
END_TEST

static struct background_call contenders[CONTENDERS];
static atomic_ulong total_sleeps;

/* Keeps the lock until all whom the last unlock woke have found it taken. */
static void count_sleeps_and_linger(void *value, void *sleeps_before)
{
	(void)value;
	total_sleeps += count_sleeps_of(gettid()) - *(unsigned long *)sleeps_before;
	wait_until(other_threads_are_asleep());
}

static hantab_status contend(void)
{
	unsigned long sleeps;

	/* A thread's first call may sleep on a lock of liburcu's. */
	expect(hantab_contains(table, values[0].handle));
	sleeps = count_sleeps_of(gettid());
	return hantab_modify(table, values[0].handle, count_sleeps_and_linger, &sleeps);
}

static void start_contenders(void *value, void *arg)
{
	(void)value;
	(void)arg;
	for (size_t i = 0; i < CONTENDERS; i++)
		start_blocked_call(&contenders[i], contend);
}

START_TEST(unlock_wakes_one_sleeper)
{
	open_table(NULL);
	assert_ok(hantab_modify(table, insert_value(0), start_contenders, NULL));
	for (size_t i = 0; i < CONTENDERS; i++)
		assert_ok(finish_call(&contenders[i]));
	ck_assert_uint_le(total_sleeps, 2 * CONTENDERS);
}
END_TEST

static void start_contenders_and_remove(void *value, void *arg)
{
	start_contenders(value, arg);
	assert_ok(hantab_remove(table, values[0].handle));
}

START_TEST(sleeper_that_finds_the_entry_removed_wakes_the_next)
{
	open_table(NULL);
	assert_ok(hantab_modify(table, insert_value(0), start_contenders_and_remove, NULL));
	for (size_t i = 0; i < CONTENDERS; i++)
		assert_status(finish_call(&contenders[i]), HANTAB_ESTALE);
}
END_TEST

Suite *sleeps_suite(void)
{
	Suite *suite = SUITE_OF("sleeps", unlock_wakes_one_sleeper,
				sleeper_that_finds_the_entry_removed_wakes_the_next);

	ADD_WAIT_CASES(suite, ANY_CASE, waiter_sleeps_while_a_reference_is_held);
	ADD_WAIT_CASES(suite, HAS_THREAD, waiter_sleeps_while_a_reader_stays);
	return suite;
}
