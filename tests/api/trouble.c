/* Where no pause can help: other tables go on, and the table says what is wrong. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../support/gate.h"
#include "../support/waits.h"
#include "suites.h"

enum {
	BLOCKED_TABLES = 3,
	SLOW_DESTRUCTORS = 31,
	TEXT_SIZE = 400
};

#define RUNNING_FOR "has been running for"

static bool is_described_with(const char *words)
{
	char text[TEXT_SIZE];

	hantab_describe(table, text, sizeof text);
	return strstr(text, words);
}

static hantab_handle block_destructor_of(hantab *own)
{
	hantab_handle handle;

	gate_is_closed = true;
	assert_ok(hantab_insert(own, NULL, &handle));
	assert_ok(hantab_remove(own, handle));
	return handle;
}

START_TEST(blocked_destructors_hold_up_only_their_own_tables)
{
	hantab *blocked[BLOCKED_TABLES];
	unsigned threads = count_threads();

	OPEN_TABLE(.destructor = count_destruction);
	for (size_t i = 0; i < BLOCKED_TABLES; i++) {
		assert_ok(hantab_create(&(hantab_options){ .destructor = destroy_at_gate },
					&blocked[i]));
		block_destructor_of(blocked[i]);
		wait_for(&gate_arrivals, (unsigned)i + 1);
		block_destructor_of(blocked[i]);
		assert_ok(hantab_remove(table, insert_value(i)));
		wait_for(&values[i].destructions, 1);
	}
	gate_is_closed = false;
	wait_for(&destructions, 3 * BLOCKED_TABLES);
	for (size_t i = 0; i < BLOCKED_TABLES; i++)
		assert_ok(destroy_checked(blocked[i]));
	close_table();
	wait_until(count_threads() == threads);
}
END_TEST

START_TEST(description_names_a_blocked_destructor)
{
	char words[TEXT_SIZE];

	OPEN_TABLE(.destructor = destroy_at_gate);
	(void)snprintf(words, sizeof words, "destructor of handle 0x%" PRIx64 " has been running",
		       block_destructor_of(table));
	wait_until(is_described_with(words));
	gate_is_closed = false;
	assert_ok(hantab_collect(table));
	ck_assert(!is_described_with(";"));
}
END_TEST

/* The last of many slow destructors waits to be named. */
static void destroy_slowly(void *value, hantab_handle handle, void *context)
{
	static uint64_t previous_start;
	char text[TEXT_SIZE];

	if (++destructions < SLOW_DESTRUCTORS) {
		previous_start = nanoseconds(CLOCK_MONOTONIC);
		sleep_nanoseconds(2 * NS_PER_MS);
		return;
	}
	(void)value, (void)handle, (void)context;
	wait_until(is_described_with(RUNNING_FOR));
	hantab_describe(table, text, sizeof text);
	expect(strtoull(strstr(text, RUNNING_FOR) + strlen(RUNNING_FOR), NULL, 10) <=
	       (nanoseconds(CLOCK_MONOTONIC) - previous_start) / NS_PER_MS);
}

START_TEST(description_charges_a_destructor_only_its_own_time)
{
	OPEN_TABLE(.destructor = destroy_slowly, .flags = HANTAB_NO_THREAD);
	insert_values(SLOW_DESTRUCTORS);
	hantab_clear(table);
	ck_assert_uint_eq(destructions_after_collect(), SLOW_DESTRUCTORS);
}
END_TEST

START_TEST(description_blames_a_stalled_reader)
{
	struct reader reader;

	OPEN_TABLE(.destructor = count_destruction);
	start_reader(&reader);
	assert_ok(hantab_remove(table, insert_value(0)));
	wait_until(is_described_with("a reader has stalled"));
	stop_reader(&reader);
	assert_ok(hantab_collect(table));
	ck_assert(!is_described_with(";"));
}
END_TEST

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool must_be_quick;
static atomic_uint blocked_reports, lock_reports;

static void count_reports(const char *message, void *context)
{
	(void)context;
	blocked_reports += strstr(message, RUNNING_FOR) != NULL;
	lock_reports += strstr(message, "hold a lock that they need") != NULL;
}

static void destroy_under_lock(void *value, hantab_handle handle, void *context)
{
	pthread_mutex_lock(&lock);
	pthread_mutex_unlock(&lock);
	if (!must_be_quick)
		sleep_nanoseconds(NS_PER_MS / 20);
	count_call(value, handle, context);
}

static void write_under_lock(void)
{
	hantab_handle handle;

	pthread_mutex_lock(&lock);
	for (int i = 0; i < 20; i++) {
		expect(hantab_insert(table, NULL, &handle) == HANTAB_OK);
		expect(hantab_remove(table, handle) == HANTAB_OK);
	}
	pthread_mutex_unlock(&lock);
	sleep_nanoseconds(NS_PER_MS / 5);
}

START_TEST(writer_that_hogs_the_destructors_lock_is_described_and_reported)
{
	bool was_described = false;

	OPEN_TABLE(.destructor = destroy_under_lock, .flags = HANTAB_DEBUG,
		   .report = count_reports);
	while (!was_described || lock_reports == 0) {
		write_under_lock();
		was_described |= is_described_with("hold a lock that they need");
	}
	must_be_quick = true;
	assert_ok(hantab_collect(table));
	ck_assert(!is_described_with(";"));
	ck_assert_uint_eq(lock_reports, 1);
}
END_TEST

START_TEST(debug_mode_reports_a_blocked_destructor_unasked)
{
	OPEN_TABLE(.destructor = destroy_at_gate, .flags = HANTAB_DEBUG, .report = count_reports);
	block_destructor_of(table);
	wait_until(blocked_reports > 0);
	gate_is_closed = false;
}
END_TEST

Suite *trouble_suite(void)
{
	return SUITE_OF("trouble", blocked_destructors_hold_up_only_their_own_tables,
			description_names_a_blocked_destructor,
			description_charges_a_destructor_only_its_own_time,
			description_blames_a_stalled_reader,
			writer_that_hogs_the_destructors_lock_is_described_and_reported,
			debug_mode_reports_a_blocked_destructor_unasked);
}
