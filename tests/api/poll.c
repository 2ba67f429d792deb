/* Destructors on the caller's thread: poll, HANTAB_MANUAL_COLLECT and HANTAB_NO_THREAD. */
#include "../support/waits.h"
#include "suites.h"

static pthread_t render_thread;

static void expect_render_thread(void *value, hantab_handle handle, void *context)
{
	expect(pthread_equal(pthread_self(), render_thread));
	expect(hantab_poll(table, 1) == 0);
	count_destruction(value, handle, context);
}

static void open_with_values(uint32_t flags, size_t count)
{
	render_thread = pthread_self();
	OPEN_TABLE(.destructor = expect_render_thread, .flags = flags);
	insert_values(count);
}

static unsigned destructions_after_poll(size_t limit)
{
	unsigned before = destructions;
	size_t ran = hantab_poll(table, limit);

	ck_assert_uint_le(ran, limit);
	ck_assert_uint_eq(ran, destructions - before);
	return destructions;
}

static void poll_until(unsigned target, size_t limit)
{
	wait_until(destructions_after_poll(limit) >= target);
}

START_TEST(poll_runs_a_few_destructors_here_and_now)
{
	open_with_values(HANTAB_MANUAL_COLLECT, 100);
	hantab_clear(table);
	wait_for_library_to_catch_up();
	ck_assert_uint_eq(hantab_poll(table, 0), 0);
	ck_assert_uint_eq(destructions, 0);
	poll_until(100, 7);
	ck_assert_uint_eq(hantab_poll(table, SIZE_MAX), 0);
	ck_assert_uint_eq(hantab_stat(table, HANTAB_STAT_UNCOLLECTED), 0);
}
END_TEST

START_TEST(poll_neither_waits_for_a_reader_nor_overtakes_it)
{
	struct reader reader;

	open_with_values(HANTAB_MANUAL_COLLECT, 10);
	start_reader(&reader);
	hantab_clear(table);
	wait_until(destructions_after_poll(SIZE_MAX) > 0 || grace_period_is_stalled());
	ck_assert_uint_eq(destructions_after_poll(SIZE_MAX), 0);
	stop_reader(&reader);
	poll_until(10, SIZE_MAX);
}
END_TEST

START_TEST(poll_does_nothing_inside_a_section)
{
	open_with_values(HANTAB_MANUAL_COLLECT, 10);
	hantab_clear(table);
	poll_until(1, 1);
	hantab_read_lock();
	ck_assert_uint_eq(hantab_poll(table, SIZE_MAX), 0);
	hantab_read_unlock();
	ck_assert_uint_eq(destructions_after_collect(), 10);
}
END_TEST

START_TEST(replaced_values_count_towards_the_limit)
{
	open_with_values(HANTAB_MANUAL_COLLECT, 1);
	for (size_t i = 1; i <= 10; i++)
		assert_ok(hantab_replace(table, values[0].handle, &values[i]));
	poll_until(10, 3);
	close_table();
	ck_assert_uint_eq(destructions, 11);
}
END_TEST

/* The first slot is ready again before each poll, and must not keep the second waiting. */
START_TEST(slow_polling_starves_no_value)
{
	open_with_values(HANTAB_MANUAL_COLLECT, 2);
	hantab_clear(table);
	for (size_t i = 2; !values[1].destructions; i++) {
		ck_assert_uint_lt(i, 6);
		wait_for_library_to_catch_up();
		poll_until(destructions + 1, 1);
		assert_ok(hantab_remove(table, insert_value(i)));
	}
}
END_TEST

START_TEST(replacing_at_the_pace_of_the_polls_starves_no_value)
{
	open_with_values(HANTAB_MANUAL_COLLECT, 2);
	assert_ok(hantab_remove(table, values[1].handle));
	assert_ok(hantab_replace(table, values[0].handle, &values[2]));
	for (size_t i = 3; !values[0].destructions || !values[1].destructions; i++) {
		ck_assert_uint_lt(i, 10);
		assert_ok(hantab_replace(table, values[0].handle, &values[i]));
		wait_for_library_to_catch_up();
		poll_until(destructions + 1, 1);
	}
}
END_TEST

START_TEST(without_the_thread_only_collect_and_destroy_reclaim)
{
	open_with_values(HANTAB_NO_THREAD, 10);
	assert_ok(hantab_remove(table, values[0].handle));
	wait_for_library_to_catch_up();
	ck_assert_uint_eq(hantab_poll(table, SIZE_MAX), 0);
	ck_assert_uint_eq(destructions, 0);
	ck_assert_uint_eq(destructions_after_collect(), 1);
	close_table();
	ck_assert_uint_eq(destructions, 10);
}
END_TEST

Suite *poll_suite(void)
{
	return SUITE_OF("poll", poll_runs_a_few_destructors_here_and_now,
			poll_neither_waits_for_a_reader_nor_overtakes_it,
			poll_does_nothing_inside_a_section, replaced_values_count_towards_the_limit,
			slow_polling_starves_no_value,
			replacing_at_the_pace_of_the_polls_starves_no_value,
			without_the_thread_only_collect_and_destroy_reclaim);
}
