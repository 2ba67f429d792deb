/* As wrappers.c, for the typed calls that release 1.1 added. */
#include <string.h>

#include "../support/fixture.h"

HANTAB_TYPED(counted, struct value);
HANTAB_TYPED_VALUES(score, int);

START_TEST(waits_get_their_handle_and_timeout)
{
	counted_handle live, removed;
	counted_table typed;

	assert_ok(counted_create(
		&(hantab_options){ .destructor = count_destruction, .flags = HANTAB_NO_THREAD },
		&typed));
	table = typed.raw;
	assert_ok(counted_insert(typed, &values[0], &live));
	assert_ok(counted_insert(typed, &values[1], &removed));
	assert_ok(counted_remove(typed, removed));
	assert_status(counted_wait(typed, live, 0), HANTAB_EBUSY);
	assert_status(counted_wait(typed, removed, 0), HANTAB_ETIMEDOUT);
	assert_ok(counted_wait(typed, removed, HANTAB_FOREVER));
	ck_assert_uint_eq(destructions, 1);

	assert_ok(counted_remove(typed, live));
	assert_status(counted_wait_all(typed, 0), HANTAB_ETIMEDOUT);
	assert_ok(counted_wait_all(typed, HANTAB_FOREVER));
	ck_assert_uint_eq(destructions, 2);
}
END_TEST

START_TEST(typed_and_untyped_calls_describe_the_same_references)
{
	char typed[128], untyped[128];
	score_table scores;
	score_ref ref;

	assert_ok(score_create(NULL, &scores));
	table = scores.raw;
	assert_ok(score_prepare(scores, &ref));
	ck_assert_int_gt(hantab_describe_references(table, untyped, sizeof untyped), 0);
	ck_assert_int_eq(score_describe_references(scores, typed, sizeof typed), strlen(untyped));
	ck_assert_str_eq(typed, untyped);
	score_release(&ref);
}
END_TEST

START_TEST(typed_scan_gives_typed_handles_and_values)
{
	score_scan scan = { 0 };
	score_handle handles[3];
	score_table scores;

	assert_ok(score_create(NULL, &scores));
	table = scores.raw;
	for (int i = 0; i < (int)LENGTH(handles); i++)
		assert_ok(score_insert(scores, &i, &handles[i]));
	hantab_read_lock();
	for (int i = 0; i < (int)LENGTH(handles); i++) {
		ck_assert(score_scan_next(scores, &scan));
		ck_assert_uint_eq(scan.handle.raw, handles[i].raw);
		ck_assert_int_eq(*scan.value, i);
	}
	ck_assert(!score_scan_next(scores, &scan));
	ck_assert(!scan.handle.raw && !scan.value);
	ck_assert(!score_scan_next(scores, NULL));
	hantab_read_unlock();
}
END_TEST

int main(void)
{
	Suite *suite = SUITE_OF("typed_waits", waits_get_their_handle_and_timeout,
				typed_and_untyped_calls_describe_the_same_references,
				typed_scan_gives_typed_handles_and_values);

	return run_suites((Suite *const[]){ suite, NULL });
}
