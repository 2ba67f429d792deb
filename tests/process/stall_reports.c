/* Debug mode reports a read section that has held reclaiming up for a second. */
#include "../support/reports.h"
#include "process.h"

#include <stdio.h>
#include <unistd.h>

static atomic_uint reported;

static void count_report(const char *message, void *context)
{
	keep_report(message, context);
	reported++;
}

static hantab *create_debug_table(const char *name)
{
	hantab_options options = { .name = name,
				   .destructor = count_destruction,
				   .flags = HANTAB_DEBUG,
				   .report = count_report };
	hantab *created;

	assert_ok(hantab_create(&options, &created));
	return created;
}

static void stall_until_reported(size_t index)
{
	uint64_t start = nanoseconds(CLOCK_MONOTONIC);

	assert_ok(hantab_remove(table, insert_value(index)));
	wait_for(&reported, index + 1);
	ck_assert_uint_ge(nanoseconds(CLOCK_MONOTONIC) - start, NS_PER_SECOND);
}

static atomic_bool is_reading;

static void read_until_reported(void *unused)
{
	(void)unused;
	hantab_read_lock();
	is_reading = true;
	wait_for(&reported, 2);
	hantab_read_unlock();
}

static void *exit_through_hook(void *key)
{
	hantab_read_lock();
	hantab_read_unlock();
	pthread_setspecific(*(pthread_key_t *)key, key);
	return NULL;
}

START_TEST(each_stall_is_reported_once_by_a_table_that_it_holds_up)
{
	hantab *idle = create_debug_table("idle");
	pthread_t stranger;
	pthread_key_t key;
	char culprit[32];

	table = create_debug_table("waiting");
	hantab_read_lock();
	stall_until_reported(0);
	snprintf(culprit, sizeof culprit, "thread %d \"", gettid());
	assert_contains(reports[0], culprit);
	assert_contains(reports[0], "\"waiting\"");
	/* Long enough for the library to look again. */
	sleep_nanoseconds(NS_PER_SECOND + 100 * NS_PER_MS);
	ck_assert_uint_eq(reported, 1);
	hantab_read_unlock();
	assert_ok(hantab_wait_all(table, HANTAB_FOREVER));

	/* A section in an exit hook is counted, but its thread is no longer listed. */
	ck_assert_int_eq(pthread_key_create(&key, read_until_reported), 0);
	stranger = start_thread(exit_through_hook, &key);
	wait_until(is_reading);
	stall_until_reported(1);
	assert_contains(reports[1], "no thread that this library knows");
	join_thread(stranger);
	assert_ok(destroy_checked(idle));
	close_table();
	ck_assert_uint_eq(reported, 2);
}
END_TEST

Suite *stall_reports_suite(void)
{
	return SUITE_OF("stall_reports", each_stall_is_reported_once_by_a_table_that_it_holds_up);
}
