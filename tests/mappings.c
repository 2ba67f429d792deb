/* The address space that a table takes from the system. */
#include "suites.h"
#include "system.h"

enum {
	KIB = 1024,
	MIB = 1024 * KIB,
	SLOTS_PER_MIB = MIB / 16
};

/* The thread's first call may map something of liburcu's. */
static void open_and_count_from_here(void)
{
	open_table(NULL);
	look_up(HANTAB_NONE);
	mappings.bytes = 0;
}

START_TEST(shrink_and_destroy_unmap_what_was_mapped_ahead)
{
	open_and_count_from_here();
	assert_ok(hantab_reserve(table, SLOTS_PER_MIB + 1));
	ck_assert_uint_gt(mappings.bytes, hantab_stat(table, HANTAB_STAT_BYTES));
	ck_assert_uint_le(mappings.bytes, 2 * hantab_stat(table, HANTAB_STAT_BYTES));
	assert_ok(hantab_shrink(table));
	ck_assert_uint_eq(mappings.bytes, 0);
	assert_ok(hantab_reserve(table, SLOTS_PER_MIB + 1));
	close_table();
	ck_assert_uint_eq(mappings.bytes, 0);
}
END_TEST

START_TEST(table_grows_while_there_is_room_for_one_page)
{
	open_and_count_from_here();
	mappings.largest = (size_t)64 * KIB;
	assert_ok(hantab_reserve(table, SLOTS_PER_MIB));
	ck_assert_uint_eq(mappings.bytes, MIB);
	insert_values(VALUE_COUNT);
	assert_holds_values(VALUE_COUNT);
}
END_TEST

Suite *mappings_suite(void)
{
	return SUITE_OF("mappings", shrink_and_destroy_unmap_what_was_mapped_ahead,
			table_grows_while_there_is_room_for_one_page);
}
