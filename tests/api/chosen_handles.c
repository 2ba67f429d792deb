/* HANTAB_CHOSEN_HANDLES: which handles a slot takes, and how the table goes on from them. */
#include "../support/chosen.h"
#include "../support/reports.h"
#include "suites.h"

#include "../common/random.h"

static void assert_all_refuse(hantab_handle handle, hantab_status expected)
{
	uint64_t count = hantab_count(table);
	hantab_ref ref = { .handle = 1 };

	assert_status(insert_at(handle, VALUE_COUNT - 1, 0), expected);
	assert_status(hantab_prepare_at(table, handle, &ref, 0), expected);
	assert_zeroed(ref);
	assert_status(hantab_set_latest(table, handle, 0), expected);
	ck_assert_uint_eq(hantab_count(table), count);
}

START_TEST(flag_needs_a_first_generation_and_a_capacity)
{
	hantab_options options = { .flags = HANTAB_CHOSEN_HANDLES, .max_capacity = 8 };

	assert_status(hantab_create(&options, &table), HANTAB_EINVAL);
	options = (hantab_options){ CHOSEN(0, 0), .index_bits = 4, .generation_bits = 4 };
	assert_status(hantab_create(&options, &table), HANTAB_EINVAL);
}
END_TEST

START_TEST(chosen_handle_resolves_and_no_other_does)
{
	OPEN_TABLE(CHOSEN(100, 0));
	assert_ok(insert_at(HANDLE(42, 7), 0, 0));
	ck_assert_ptr_eq(look_up(HANDLE(42, 7)), &values[0]);
	ck_assert(!look_up(HANDLE(42, 6)) && !look_up(HANDLE(42, 8)) && !look_up(HANDLE(41, 7)));
	ck_assert_uint_eq(hantab_latest(table, 42), HANDLE(42, 7));
	ck_assert_uint_eq(hantab_latest(table, 41), HANTAB_NONE);
	ck_assert_uint_eq(hantab_count(table), 1);
}
END_TEST

START_TEST(calls_that_pick_a_slot_are_refused_until_it_issues)
{
	void *pointer = NULL;
	hantab_handle handle;
	hantab_ref ref;

	OPEN_TABLE(CHOSEN(100, 0), .initial_capacity = 10);
	assert_status(hantab_insert(table, NULL, &handle), HANTAB_EINVAL);
	assert_status(hantab_insert_many(table, &pointer, sizeof pointer, 1, &handle),
		      HANTAB_EINVAL);
	assert_status(hantab_prepare(table, &ref), HANTAB_EINVAL);
	assert_ok(hantab_start_issuing(table));
	assert_ok(hantab_start_issuing(table));
	ck_assert_uint_eq(insert_value(0), HANDLE(0, 1));
	assert_all_refuse(HANDLE(1, 1), HANTAB_EINVAL);
}
END_TEST

START_TEST(null_arguments_and_wrong_sizes_are_refused)
{
	uint64_t number = 0;
	hantab_ref ref;

	OPEN_TABLE(CHOSEN(100, 0), .value_size = sizeof number);
	assert_status(hantab_insert_at(NULL, HANDLE(0, 1), &number, sizeof number, 0),
		      HANTAB_EINVAL);
	assert_status(hantab_insert_at(table, HANDLE(0, 1), NULL, sizeof number, 0), HANTAB_EINVAL);
	assert_status(hantab_insert_at(table, HANDLE(0, 1), &number, 1, 0), HANTAB_EINVAL);
	assert_status(hantab_prepare_at(NULL, HANDLE(0, 1), &ref, 0), HANTAB_EINVAL);
	assert_status(hantab_prepare_at(table, HANDLE(0, 1), NULL, 0), HANTAB_EINVAL);
	assert_status(hantab_set_latest(NULL, HANDLE(0, 1), 0), HANTAB_EINVAL);
	assert_status(hantab_start_issuing(NULL), HANTAB_EINVAL);
	ck_assert_uint_eq(hantab_latest(NULL, 0), HANTAB_NONE);
	ck_assert_uint_eq(hantab_latest(table, UINT64_MAX), HANTAB_NONE);
	ck_assert_uint_eq(capacity(), 0);
}
END_TEST

START_TEST(handle_that_no_such_table_issues_is_unknown)
{
	const hantab_handle good = 0x5301;

	OPEN_TABLE(CHOSEN(100, 0), .index_bits = 8, .generation_bits = 4, .tag_bits = 3, .tag = 5);
	assert_all_refuse(HANTAB_NONE, HANTAB_EUNKNOWN);
	assert_all_refuse(0x5001, HANTAB_EUNKNOWN); /* generation zero */
	assert_all_refuse(0x4301, HANTAB_EUNKNOWN); /* another tag */
	assert_all_refuse(0x5300 + 100, HANTAB_EUNKNOWN);
	assert_all_refuse(good | UINT64_C(1) << 15, HANTAB_EUNKNOWN);
	assert_all_refuse(good | UINT64_C(1) << 63, HANTAB_EUNKNOWN);
	ck_assert_uint_eq(capacity(), 0);
	assert_ok(insert_at(good, 0, 0));
}
END_TEST

START_TEST(any_number_gets_a_status)
{
	uint64_t random = 1;
	unsigned accepted = 0;

	OPEN_TABLE(CHOSEN(50000, 0));
	for (int i = 0; i < 100000; i++) {
		hantab_handle handle = next_random(&random);
		hantab_status status;

		handle &= i % 2 ? UINT64_MAX : ~UINT64_C(0xffff0000);
		status = insert_at(handle, 0, 0);
		expect((status == HANTAB_EUNKNOWN) == (index_of(handle) >= 50000));
		expect((status == HANTAB_OK) == hantab_contains(table, handle));
		accepted += status == HANTAB_OK;
	}
	ck_assert_uint_gt(accepted, 0);
	ck_assert_uint_eq(capacity(), 50000);
}
END_TEST

START_TEST(late_handle_is_stale_and_removes_nothing)
{
	OPEN_TABLE(CHOSEN(100, 0), .destructor = count_destruction);
	assert_ok(insert_at(HANDLE(3, 5), 0, 0));
	assert_all_refuse(HANDLE(3, 4), HANTAB_ESTALE);
	assert_all_refuse(HANDLE(3, 5), HANTAB_EBUSY);
	ck_assert_ptr_eq(look_up(HANDLE(3, 5)), &values[0]);
	assert_ok(hantab_remove(table, HANDLE(3, 5)));
	assert_all_refuse(HANDLE(3, 4), HANTAB_ESTALE);
}
END_TEST

START_TEST(latest_handle_again_undoes_a_removal)
{
	OPEN_TABLE(CHOSEN(100, 0), .destructor = count_destruction);
	assert_ok(insert_at(HANDLE(3, 5), 0, 0));
	assert_ok(hantab_remove(table, HANDLE(3, 5)));
	assert_ok(insert_at(HANDLE(3, 5), 1, HANTAB_FOREVER));
	ck_assert_uint_eq(values[0].destructions, 1);
	ck_assert_ptr_eq(look_up(HANDLE(3, 5)), &values[1]);
}
END_TEST

START_TEST(later_handle_removes_an_earlier_entry_unless_it_has_a_key)
{
	hantab_key key;

	OPEN_TABLE(CHOSEN(100, 0), .destructor = count_destruction);
	assert_ok(insert_at(HANDLE(3, 5), 0, 0));
	assert_ok(insert_at(HANDLE(3, 9), 1, HANTAB_FOREVER));
	assert_status(hantab_status_of(table, HANDLE(3, 5)), HANTAB_ESTALE);
	ck_assert_uint_eq(values[0].destructions, 1);
	assert_ok(hantab_own(table, HANDLE(3, 9), &key));
	assert_all_refuse(HANDLE(3, 8), HANTAB_ESTALE);
	assert_all_refuse(HANDLE(3, 9), HANTAB_EBUSY);
	assert_all_refuse(HANDLE(3, 10), HANTAB_EOWNED);
}
END_TEST

START_TEST(leftover_key_works_again_once_its_handle_has_a_new_key)
{
	hantab_key key, leftover;

	OPEN_TABLE(CHOSEN(100, 0));
	assert_ok(insert_at(HANDLE(0, 1), 0, 0));
	assert_ok(hantab_own(table, HANDLE(0, 1), &key));
	leftover = key;
	assert_ok(hantab_key_remove(&key));
	assert_ok(insert_at(HANDLE(0, 1), 1, 0));
	assert_status(hantab_key_remove(&leftover), HANTAB_ESTALE);
	assert_ok(hantab_own(table, HANDLE(0, 1), &key));
	assert_ok(hantab_key_remove(&leftover));
}
END_TEST

START_TEST(prepared_entry_has_the_chosen_handle_and_a_later_one_cancels_it)
{
	hantab_ref ref;

	OPEN_TABLE(CHOSEN(100, 0), .value_size = sizeof(uint64_t), .destructor = count_call);
	assert_ok(hantab_prepare_at(table, HANDLE(3, 5), &ref, 0));
	ck_assert(ref.handle == HANDLE(3, 5) && *(uint64_t *)ref.value == 0);
	*(uint64_t *)ref.value = 77;
	assert_status(hantab_set_latest(table, HANDLE(3, 5), 0), HANTAB_EBUSY);
	assert_ok(hantab_publish(&ref, NULL));
	ck_assert_uint_eq(number_at(HANDLE(3, 5)), 77);

	assert_ok(hantab_prepare_at(table, HANDLE(4, 1), &ref, 0));
	assert_status(hantab_set_latest(table, HANDLE(4, 2), 0), HANTAB_ETIMEDOUT);
	assert_status(hantab_publish(&ref, NULL), HANTAB_ESTALE);
	hantab_release(&ref);
	assert_ok(hantab_set_latest(table, HANDLE(4, 2), 0));
	ck_assert_uint_eq(destructions_after_collect(), 0);
}
END_TEST

START_TEST(generations_are_ordered_from_the_first)
{
	OPEN_TABLE(.flags = HANTAB_CHOSEN_HANDLES, .max_capacity = 4,
		   .first_generation = UINT32_MAX);
	assert_ok(insert_at(HANDLE(0, UINT32_MAX), 0, 0));
	assert_ok(insert_at(HANDLE(0, 1), 1, 0));
	assert_all_refuse(HANDLE(0, UINT32_MAX), HANTAB_ESTALE);
}
END_TEST

START_TEST(with_wrap_later_is_less_than_half_way_round)
{
	OPEN_TABLE(CHOSEN(4, 0), .reuse = HANTAB_REUSE_WRAP, .index_bits = 32,
		   .generation_bits = 8);
	assert_ok(insert_at(HANDLE(0, 200), 0, 0));
	assert_all_refuse(HANDLE(0, 199), HANTAB_ESTALE);
	assert_all_refuse(HANDLE(0, 200 + 128 - 255), HANTAB_ESTALE);
	assert_ok(insert_at(HANDLE(0, 200 + 127 - 255), 1, 0));
	assert_all_refuse(HANDLE(0, 200), HANTAB_ESTALE);
}
END_TEST

START_TEST(with_never_only_the_first_generation_exists)
{
	OPEN_TABLE(CHOSEN(4, 0), .reuse = HANTAB_REUSE_NEVER);
	assert_all_refuse(HANDLE(0, 2), HANTAB_EUNKNOWN);
	assert_ok(hantab_set_latest(table, HANDLE(0, 1), 0));
	ck_assert_uint_eq(hantab_stat(table, HANTAB_STAT_RETIRED), 1);
	assert_ok(insert_at(HANDLE(0, 1), 0, 0));
	ck_assert_uint_eq(hantab_stat(table, HANTAB_STAT_RETIRED), 0);
}
END_TEST

START_TEST(forged_last_generation_blocks_one_slot)
{
	hantab_handle handle;

	OPEN_TABLE(CHOSEN(2, 0));
	assert_ok(hantab_set_latest(table, HANDLE(0, UINT32_MAX), 0));
	assert_all_refuse(HANDLE(0, 1), HANTAB_ESTALE);
	assert_ok(hantab_start_issuing(table));
	ck_assert_uint_eq(insert_value(0), HANDLE(1, 1));
	assert_status(hantab_insert(table, NULL, &handle), HANTAB_EFULL);
}
END_TEST

START_TEST(each_slot_goes_on_from_its_latest_handle)
{
	OPEN_TABLE(CHOSEN(100, HANTAB_NO_THREAD), .destructor = count_destruction);
	assert_ok(insert_at(HANDLE(1, 4), 0, 0));
	assert_ok(hantab_set_latest(table, HANDLE(7, 20), 0));
	assert_ok(insert_at(HANDLE(5, 9), 1, 0));
	assert_ok(hantab_remove(table, HANDLE(5, 9)));
	assert_ok(hantab_start_issuing(table));
	ck_assert_uint_eq(insert_value(2), HANDLE(7, 21));
	ck_assert_uint_eq(insert_value(3), HANDLE(0, 1));
	ck_assert_uint_eq(insert_value(4), HANDLE(2, 1));
	ck_assert_uint_eq(destructions_after_collect(), 1);
	ck_assert_uint_eq(insert_value(5), HANDLE(5, 10));
}
END_TEST

START_TEST(heapless_replace_has_no_spare_slot_until_it_issues)
{
	static char memory[HANTAB_MEMORY_SIZE(4, 0, 0)];

	OPEN_TABLE(CHOSEN(4, 0), .destructor = count_destruction, .memory = memory,
		   .memory_size = sizeof memory);
	assert_ok(insert_at(HANDLE(3, 2), 0, 0));
	assert_status(hantab_replace(table, HANDLE(3, 2), &values[1]), HANTAB_EINVAL);
	ck_assert_ptr_eq(look_up(HANDLE(3, 2)), &values[0]);
	assert_ok(hantab_start_issuing(table));
	assert_ok(hantab_replace(table, HANDLE(3, 2), &values[1]));
}
END_TEST

START_TEST(late_or_early_remove_is_no_double_remove)
{
	OPEN_TABLE(CHOSEN(4, HANTAB_DEBUG), .report = keep_report);
	assert_ok(insert_at(HANDLE(0, 1), 0, 0));
	assert_ok(insert_at(HANDLE(0, 2), 1, 0));
	assert_status(hantab_remove(table, HANDLE(0, 1)), HANTAB_ESTALE);
	assert_status(hantab_remove(table, HANDLE(1, 1)), HANTAB_ESTALE); /* before its insert */
	ck_assert_uint_eq(report_count, 0);
	assert_ok(hantab_remove(table, HANDLE(0, 2)));
	assert_status(hantab_remove(table, HANDLE(0, 2)), HANTAB_ESTALE);
	ck_assert_uint_eq(report_count, 1);
}
END_TEST

START_TEST(tag_is_read_by_the_layout_of_any_such_table)
{
	OPEN_TABLE(.index_bits = 20, .generation_bits = 8, .tag_bits = 3, .tag = 5);
	ck_assert_uint_eq(hantab_tag(table, insert_value(0)), 5);
	ck_assert_uint_eq(hantab_tag(table, UINT64_C(2) << 28), 2);
	ck_assert_uint_eq(hantab_tag(table, UINT64_MAX), 7);
	ck_assert_uint_eq(hantab_tag(NULL, values[0].handle), UINT32_MAX);
	close_table();
	open_table(NULL);
	ck_assert_uint_eq(hantab_tag(table, UINT64_MAX), 0);
}
END_TEST

Suite *chosen_handles_suite(void)
{
	return SUITE_OF(
		"chosen_handles", flag_needs_a_first_generation_and_a_capacity,
		chosen_handle_resolves_and_no_other_does,
		calls_that_pick_a_slot_are_refused_until_it_issues,
		null_arguments_and_wrong_sizes_are_refused,
		handle_that_no_such_table_issues_is_unknown, any_number_gets_a_status,
		late_handle_is_stale_and_removes_nothing, latest_handle_again_undoes_a_removal,
		later_handle_removes_an_earlier_entry_unless_it_has_a_key,
		leftover_key_works_again_once_its_handle_has_a_new_key,
		prepared_entry_has_the_chosen_handle_and_a_later_one_cancels_it,
		generations_are_ordered_from_the_first, with_wrap_later_is_less_than_half_way_round,
		with_never_only_the_first_generation_exists, forged_last_generation_blocks_one_slot,
		each_slot_goes_on_from_its_latest_handle,
		heapless_replace_has_no_spare_slot_until_it_issues,
		late_or_early_remove_is_no_double_remove,
		tag_is_read_by_the_layout_of_any_such_table);
}
