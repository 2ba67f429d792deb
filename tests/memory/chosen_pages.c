/* The pages of a table whose handles are chosen: only those that its handles need. */
#include "../support/chosen.h"
#include "meter.h"
#include "numbers.h"
#include "suites.h"

enum {
	SLOTS = 64 * PAGE_SLOTS,
	LAST = SLOTS - 1
};

START_TEST(pages_before_a_far_handle_stay_absent_until_they_are_needed)
{
	OPEN_TABLE(CHOSEN(SLOTS, 0));
	assert_ok(insert_at(HANDLE(LAST, 3), 0, 0));
	ck_assert_uint_eq(capacity(), PAGE_SLOTS);
	ck_assert_uint_eq(hantab_stat(table, HANTAB_STAT_INDEX_LIMIT), SLOTS);
	ck_assert(!look_up(HANDLE(0, 1)) && !look_up(HANDLE(SLOTS / 2, 1)));
	ck_assert_uint_eq(hantab_latest(table, SLOTS / 2), HANTAB_NONE);
	assert_ok(insert_at(HANDLE(SLOTS / 2, 1), 1, 0));
	ck_assert_uint_eq(capacity(), 2 * PAGE_SLOTS);

	assert_ok(hantab_start_issuing(table));
	for (size_t i = 2; i < SLOTS; i++)
		expect(put_number(0, &(hantab_handle){ 0 }) == HANTAB_OK);
	assert_status(put_number(0, &(hantab_handle){ 0 }), HANTAB_EFULL);
	ck_assert_ptr_eq(look_up(HANDLE(LAST, 3)), &values[0]);
}
END_TEST

START_TEST(no_handles_take_more_memory_than_a_full_table)
{
	size_t full;

	OPEN_TABLE(.first_generation = 1, .max_capacity = SLOTS, METERED);
	for (size_t i = 0; i < SLOTS; i++)
		expect(put_number(0, &(hantab_handle){ 0 }) == HANTAB_OK);
	full = metered_bytes;
	close_table();

	OPEN_TABLE(CHOSEN(SLOTS, 0), METERED);
	for (uint64_t index = 0; index < 2 * SLOTS; index += 100)
		expect(insert_at(HANDLE(index, 1), 0, 0) ==
		       (index < SLOTS ? HANTAB_OK : HANTAB_EUNKNOWN));
	ck_assert_uint_eq(capacity(), SLOTS);
	ck_assert_uint_le(metered_bytes, full);
}
END_TEST

START_TEST(shrink_forgets_no_generation_and_skips_none)
{
	OPEN_TABLE(CHOSEN(SLOTS, 0));
	assert_ok(hantab_set_latest(table, HANDLE(0, 9), 0));
	assert_ok(hantab_set_latest(table, HANDLE(1, 2), 0));
	assert_ok(hantab_shrink(table));
	ck_assert_uint_eq(capacity(), 0);
	ck_assert_uint_eq(hantab_stat(table, HANTAB_STAT_INDEX_LIMIT), PAGE_SLOTS);
	ck_assert_uint_eq(hantab_latest(table, 1), HANDLE(1, 2));
	ck_assert_uint_eq(hantab_latest(table, 2), HANTAB_NONE);
	assert_status(insert_at(HANDLE(0, 8), 0, 0), HANTAB_ESTALE);
	ck_assert_uint_eq(capacity(), 0);
	assert_ok(insert_at(HANDLE(1, 3), 0, 0));
	assert_ok(insert_at(HANDLE(2, 1), 0, 0));
}
END_TEST

START_TEST(page_of_retired_slots_comes_back_for_an_undo)
{
	OPEN_TABLE(CHOSEN(1, 0), .reuse = HANTAB_REUSE_NEVER);
	assert_ok(hantab_set_latest(table, HANDLE(0, 1), 0));
	assert_ok(hantab_shrink(table));
	ck_assert_uint_eq(capacity(), 0);
	assert_status(hantab_reserve(table, 1), HANTAB_EFULL);
	assert_ok(insert_at(HANDLE(0, 1), 0, 0));
	ck_assert_uint_eq(hantab_stat(table, HANTAB_STAT_RETIRED), 0);
}
END_TEST

START_TEST(reserved_slots_need_no_more_memory)
{
	OPEN_TABLE(CHOSEN(SLOTS, 0), METERED);
	assert_ok(hantab_reserve(table, PAGE_SLOTS + 1));
	meter_refuse(0, 1);
	for (uint64_t index = 0; index <= PAGE_SLOTS; index++)
		expect(insert_at(HANDLE(index, 1), 0, 0) == HANTAB_OK);
	assert_ok(hantab_start_issuing(table));
	ck_assert_uint_eq(meter_relent(), 0);
}
END_TEST

START_TEST(handle_whose_page_cannot_be_had_changes_nothing)
{
	OPEN_TABLE(CHOSEN(SLOTS, 0), METERED);
	for (uint64_t index = 0; index < SLOTS; index += SLOTS / 2) {
		size_t before = metered_bytes;
		hantab_status status;
		unsigned granted = 0;

		do {
			ck_assert_uint_eq(metered_bytes, before);
			ck_assert_uint_eq(hantab_latest(table, index), HANTAB_NONE);
			meter_refuse(granted++, 1);
			status = insert_at(HANDLE(index, 1), 0, 0);
			assert_status(status, meter_relent() ? HANTAB_ENOMEM : HANTAB_OK);
		} while (status != HANTAB_OK);
		ck_assert_uint_gt(granted, 2);
	}
}
END_TEST

START_TEST(failed_shrink_leaves_every_slot_open)
{
	OPEN_TABLE(CHOSEN(SLOTS, 0), METERED);
	assert_ok(hantab_set_latest(table, HANDLE(0, 9), 0));
	meter_refuse(0, 1);
	assert_status(hantab_shrink(table), HANTAB_ENOMEM);
	meter_relent();
	assert_ok(insert_at(HANDLE(0, 9), 0, 0));
}
END_TEST

Suite *chosen_pages_suite(void)
{
	return SUITE_OF("chosen_pages", pages_before_a_far_handle_stay_absent_until_they_are_needed,
			no_handles_take_more_memory_than_a_full_table,
			shrink_forgets_no_generation_and_skips_none,
			page_of_retired_slots_comes_back_for_an_undo,
			reserved_slots_need_no_more_memory,
			handle_whose_page_cannot_be_had_changes_nothing,
			failed_shrink_leaves_every_slot_open);
}
