/* As wrappers.c, for the typed calls that release 1.1 added. */
#include <string.h>

#include "../support/chosen.h"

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

START_TEST(chosen_handles_take_what_insert_takes)
{
	const hantab_options options = { CHOSEN(8, 0), .tag_bits = 1 };
	const counted_handle far = { HANDLE(7, 3) };
	const score_handle first = { HANDLE(0, 2) }, second = { HANDLE(1, 5) };
	counted_table pointers;
	score_table scores;
	struct value *pointer;
	score_ref ref;
	int score;

	assert_ok(counted_create(&options, &pointers));
	assert_ok(counted_insert_at(pointers, far, &values[3], 0));
	assert_ok(counted_copy_out(pointers, far, &pointer));
	ck_assert_ptr_eq(pointer, &values[3]);
	ck_assert_uint_eq(counted_tag(pointers, (counted_handle){ UINT64_MAX }), 1);
	assert_ok(counted_destroy(pointers));

	assert_ok(score_create(&options, &scores));
	table = scores.raw;
	assert_ok(score_insert_at(scores, first, &(int){ 42 }, 0));
	assert_ok(score_copy_out(scores, first, &score));
	ck_assert_int_eq(score, 42);
	assert_status(score_prepare_at(scores, second, NULL, 0), HANTAB_EINVAL);
	assert_ok(score_prepare_at(scores, second, &ref, 0));
	ck_assert_uint_eq(ref.handle.raw, second.raw);
	score_release(&ref);
	assert_ok(score_set_latest(scores, (score_handle){ HANDLE(1, 9) }, 0));
	ck_assert_uint_eq(score_latest(scores, 1).raw, HANDLE(1, 9));
	assert_ok(score_start_issuing(scores));
	assert_status(score_set_latest(scores, second, 0), HANTAB_EINVAL);
}
END_TEST

static void subtract(int *const *pair, void *difference)
{
	*(int *)difference = *pair[0] - *pair[1];
}

START_TEST(modify_many_gives_typed_values)
{
	score_handle handles[2];
	score_table scores;
	int difference = 0;

	assert_ok(score_create(NULL, &scores));
	table = scores.raw;
	assert_ok(score_insert(scores, &(int){ 3 }, &handles[1]));
	assert_ok(score_insert(scores, &(int){ 10 }, &handles[0]));
	assert_status(score_modify_many(scores, handles, 2, NULL, NULL), HANTAB_EINVAL);
	assert_ok(score_modify_many(scores, handles, 2, subtract, &difference));
	ck_assert_int_eq(difference, 7);
}
END_TEST

int main(void)
{
	Suite *suite =
		SUITE_OF("later_wrappers", waits_get_their_handle_and_timeout,
			 typed_and_untyped_calls_describe_the_same_references,
			 typed_scan_gives_typed_handles_and_values,
			 chosen_handles_take_what_insert_takes, modify_many_gives_typed_values);

	return run_suites((Suite *const[]){ suite, NULL });
}
