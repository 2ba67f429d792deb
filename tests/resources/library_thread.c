/* The life of the thread that runs destructors, and of the one that debug mode adds. */
#include "suites.h"
#include "system.h"

static const hantab_options with_destructor = { .destructor = count_destruction };

START_TEST(table_without_a_destructor_needs_no_thread)
{
	unsigned started = threads_started;

	open_table(NULL);
	assert_ok(hantab_remove(table, insert_value(0)));
	assert_ok(hantab_collect(table));
	close_table();
	ck_assert_uint_eq(threads_started, started);
}
END_TEST

START_TEST(one_thread_serves_and_one_stands_by_until_the_last_table)
{
	hantab *earlier[10];

	for (size_t i = 0; i < LENGTH(earlier); i++) {
		assert_ok(hantab_create(&with_destructor, &earlier[i]));
		ck_assert_uint_eq(running_threads(), i == 0 ? 1 : 2);
	}
	open_table(&with_destructor);
	for (size_t i = 0; i < LENGTH(earlier); i++)
		assert_ok(destroy_checked(earlier[i]));
	assert_ok(hantab_remove(table, insert_value(0)));
	wait_for(&destructions, 1);
	close_table();
	ck_assert_uint_eq(running_threads(), 0);
}
END_TEST

START_TEST(thread_starts_again_for_a_later_table)
{
	for (unsigned i = 0; i < 3; i++) {
		open_table(&with_destructor);
		assert_ok(hantab_remove(table, insert_value(i)));
		wait_for(&destructions, i + 1);
		close_table();
		ck_assert_uint_eq(running_threads(), 0);
	}
}
END_TEST

static void use_short_lived_tables(unsigned thread)
{
	for (size_t i = thread; i < 100; i += 4) {
		hantab *own;

		expect(hantab_create(&with_destructor, &own) == HANTAB_OK);
		expect(hantab_insert(own, &values[i], &values[i].handle) == HANTAB_OK);
		expect(hantab_remove(own, values[i].handle) == HANTAB_OK);
		wait_for(&values[i].destructions, 1);
		expect(destroy_checked(own) == HANTAB_OK);
	}
}

START_TEST(racing_creates_and_destroys_leave_no_thread)
{
	run_threads(4, use_short_lived_tables);
	ck_assert_uint_eq(destructions, 100);
	ck_assert_uint_eq(running_threads(), 0);
}
END_TEST

START_TEST(create_without_a_thread_fails_and_may_be_retried)
{
	hantab *created = (hantab *)values;

	refuse_threads = true;
	assert_status(hantab_create(&with_destructor, &created), HANTAB_ENOMEM);
	ck_assert_ptr_null(created);

	refuse_threads = false;
	open_table(&with_destructor);
	assert_ok(hantab_remove(table, insert_value(0)));
	wait_for(&destructions, 1);
	close_table();
	ck_assert_uint_eq(running_threads(), 0);
}
END_TEST

START_TEST(second_table_does_without_a_standby_if_it_cannot_start)
{
	hantab *first;

	assert_ok(hantab_create(&with_destructor, &first));
	refuse_threads = true;
	open_table(&with_destructor);
	assert_ok(hantab_remove(table, insert_value(0)));
	wait_for(&destructions, 1);
	assert_ok(destroy_checked(first));
}
END_TEST

START_TEST(one_more_thread_watches_for_stalls_while_a_debug_table_exists)
{
	hantab *second;

	OPEN_TABLE(.flags = HANTAB_DEBUG);
	assert_ok(hantab_create(&(hantab_options){ .flags = HANTAB_DEBUG }, &second));
	close_table();
	ck_assert_uint_eq(running_threads(), 1);
	assert_ok(destroy_checked(second));
	ck_assert_uint_eq(running_threads(), 0);
	OPEN_TABLE(.flags = HANTAB_DEBUG | HANTAB_NO_THREAD);
	ck_assert_uint_eq(running_threads(), 0);
}
END_TEST

START_TEST(debug_table_does_without_that_thread_if_it_cannot_start)
{
	refuse_threads = true;
	OPEN_TABLE(.flags = HANTAB_DEBUG);
	assert_ok(hantab_remove(table, insert_value(0)));
	close_table();
	ck_assert_uint_eq(threads_joined, 0);
}
END_TEST

Suite *library_thread_suite(void)
{
	return SUITE_OF("library_thread", table_without_a_destructor_needs_no_thread,
			one_thread_serves_and_one_stands_by_until_the_last_table,
			thread_starts_again_for_a_later_table,
			racing_creates_and_destroys_leave_no_thread,
			create_without_a_thread_fails_and_may_be_retried,
			second_table_does_without_a_standby_if_it_cannot_start,
			one_more_thread_watches_for_stalls_while_a_debug_table_exists,
			debug_table_does_without_that_thread_if_it_cannot_start);
}
