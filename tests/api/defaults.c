/* What ordinary programs do with a table that has no options. */
#include <string.h>

#include "../support/fixture.h"
#include "suites.h"

enum {
	ENTRIES = 3000
};

static hantab_handle through_double(hantab_handle handle)
{
	volatile double number = (double)handle;

	return (hantab_handle)number;
}

static void assert_doubles_find_no_other_entry(void)
{
	for (size_t i = 0; i < ENTRIES; i++) {
		void *found = look_up(through_double(values[i].handle));

		ck_assert(!found || found == &values[i]);
	}
}

static const hantab_options wide_layouts[] = {
	{ 0 },
	{ .reuse = HANTAB_REUSE_WRAP },
	{ .reuse = HANTAB_REUSE_NEVER },
	{ .tag_bits = 4, .tag = 9 },
	{ .tag_bits = 12, .tag = 4000 },
};

static void fill_and_check_doubles(void)
{
	insert_values(ENTRIES);
	assert_doubles_find_no_other_entry();
	ck_assert_uint_eq(hantab_clear(table), ENTRIES);
}

START_TEST(handle_rounded_by_a_double_finds_no_other_entry)
{
	for (size_t layout = 0; layout < LENGTH(wide_layouts); layout++) {
		open_table(&wide_layouts[layout]);
		for (int round = 0; round < 3; round++)
			fill_and_check_doubles();
		assert_ok(hantab_shrink(table));
		ck_assert_uint_eq(capacity(), 0);
		fill_and_check_doubles();
		close_table();
	}
}
END_TEST

START_TEST(loaded_table_keeps_rounded_handles_apart)
{
	OPEN_TABLE(.flags = HANTAB_CHOSEN_HANDLES, .first_generation = 1 << 29,
		   .max_capacity = VALUE_COUNT);
	assert_ok(hantab_start_issuing(table));
	fill_and_check_doubles();
}
END_TEST

START_TEST(explain_suspects_a_double)
{
	char text[256];

	OPEN_TABLE(.first_generation = 1 << 29);
	insert_values(2);
	assert_ok(hantab_remove(table, values[0].handle));
	assert_ok(hantab_remove(table, values[1].handle));
	insert_values(2);
	hantab_explain(table, through_double(values[0].handle - ONE_GENERATION), text, sizeof text);
	ck_assert_ptr_nonnull(strstr(text, "index_bits 24 and generation_bits 29"));
	hantab_explain(table, values[0].handle - ONE_GENERATION, text, sizeof text);
	ck_assert_ptr_null(strstr(text, "double"));
}
END_TEST

START_TEST(handles_stay_positive_for_a_billion_uses)
{
	for (int tables = 0; tables < 100; tables++) {
		OPEN_TABLE(0);
		insert_values(ENTRIES);
		for (size_t i = 0; i < ENTRIES; i++)
			expect(generation_of(values[i].handle) <= INT32_MAX - 1000000000);
		close_table();
	}
}
END_TEST

/* Returns whether the walk may go on. */
static bool insert_during_walk(hantab_handle visited, uint64_t limit)
{
	hantab_handle handle;

	assert_ok(hantab_insert(table, NULL, &handle));
	return index_of(visited) < limit;
}

START_TEST(walk_that_inserts_comes_to_an_end)
{
	uint64_t limit;

	OPEN_TABLE(0);
	insert_values(100);
	hantab_read_lock();
	limit = hantab_stat(table, HANTAB_STAT_INDEX_LIMIT);
	for (hantab_cursor cursor = { 0 }; hantab_next(table, &cursor);)
		ck_assert(insert_during_walk(cursor.handle, limit));
	limit = hantab_stat(table, HANTAB_STAT_INDEX_LIMIT);
	for (hantab_scan scan = { 0 }; hantab_scan_next(table, &scan);)
		ck_assert(insert_during_walk(scan.handle, limit));
	hantab_read_unlock();
}
END_TEST

static void forget_by_remove(void)
{
	OPEN_TABLE(0);
	assert_ok(hantab_remove(table, insert_value(0)));
}

static void forget_by_replace(void)
{
	OPEN_TABLE(0);
	assert_ok(hantab_replace(table, insert_value(0), &values[1]));
}

static void forget_by_release(void)
{
	hantab_ref ref;

	OPEN_TABLE(0);
	assert_ok(hantab_acquire(table, insert_value(0), &ref));
	assert_ok(hantab_remove(table, ref.handle));
	hantab_release(&ref);
}

static void forget_by_detach(void)
{
	void *pointer;

	OPEN_TABLE(.destructor = count_destruction);
	assert_ok(hantab_detach(table, insert_value(0), &pointer, sizeof pointer));
}

START_TEST(wait_all_waits_for_readers_of_values_that_have_no_destructor)
{
	void (*const ways[])(void) = { forget_by_remove, forget_by_replace, forget_by_release,
				       forget_by_detach };

	for (size_t way = 0; way < LENGTH(ways); way++) {
		struct reader reader;

		start_reader(&reader);
		ways[way]();
		assert_status(hantab_wait_all(table, 0), HANTAB_ETIMEDOUT);
		assert_status(hantab_wait_all(table, 30000000), HANTAB_ETIMEDOUT);
		stop_reader(&reader);
		assert_ok(hantab_wait_all(table, way % 2 ? 0 : HANTAB_FOREVER));

		/* A later reader cannot have seen the value. */
		start_reader(&reader);
		assert_ok(hantab_wait_all(table, 0));
		stop_reader(&reader);
		close_table();
	}
}
END_TEST

START_TEST(wait_all_tells_a_later_section_from_a_nested_one)
{
	hantab_read_lock();
	forget_by_remove();
	assert_status(hantab_wait_all(table, 0), HANTAB_ETIMEDOUT);
	hantab_read_lock();
	hantab_read_unlock();
	assert_status(hantab_wait_all(table, 0), HANTAB_ETIMEDOUT);
	hantab_read_unlock();
	hantab_read_lock();
	assert_ok(hantab_wait_all(table, 0));
	hantab_read_unlock();
}
END_TEST

Suite *defaults_suite(void)
{
	return SUITE_OF("defaults", handle_rounded_by_a_double_finds_no_other_entry,
			loaded_table_keeps_rounded_handles_apart, explain_suspects_a_double,
			handles_stay_positive_for_a_billion_uses, walk_that_inserts_comes_to_an_end,
			wait_all_waits_for_readers_of_values_that_have_no_destructor,
			wait_all_tells_a_later_section_from_a_nested_one);
}
