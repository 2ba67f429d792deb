/* What other threads find while a call is waiting for readers. */
#include "suites.h"
#include "system.h"

static void try_to_destroy(unsigned thread)
{
	(void)thread;
	ck_assert(!hantab_contains(table, values[0].handle));
	assert_status(hantab_destroy(table), HANTAB_EBUSY);
	successes++;
}

static void destroy_from_another_thread(void)
{
	run_threads(1, try_to_destroy);
}

START_TEST(destroy_leaves_the_table_to_a_waiting_take)
{
	void *out;

	open_table(NULL);
	insert_value(0);
	in_next_wait(destroy_from_another_thread);
	assert_ok(hantab_take(table, values[0].handle, &out, sizeof out));
	ck_assert_ptr_eq(out, &values[0]);
	ck_assert_uint_eq(successes, 1);
}
END_TEST

Suite *grace_periods_suite(void)
{
	return SUITE_OF("grace_periods", destroy_leaves_the_table_to_a_waiting_take);
}
