/* Walks over a range of indexes. A name in parentheses is the export. */
#include "../common/callbacks.h"
#include "../support/chosen.h"
#include "../support/reports.h"
#include "suites.h"

enum {
	ENTRIES = 3000,
	FAR = 1 << 22 /* more than a page */
};

#define TWO_TO_32 (UINT64_C(1) << 32)

static char memory[HANTAB_MEMORY_SIZE(ENTRIES, 0, 0)];

static const hantab_options kinds[] = {
	{ 0 },
	{ .index_bits = 24, .generation_bits = 8 },
	{ .index_bits = 12, .generation_bits = 3, .tag_bits = 4, .tag = 9 },
	{ .max_capacity = ENTRIES },
	{ .value_size = sizeof(void *) },
	{ .destructor = count_call },
	{ .destructor = count_call, .flags = HANTAB_DESTROY_AT_ONCE },
	{ .reuse = HANTAB_REUSE_WRAP },
	{ .memory = memory, .memory_size = sizeof memory, .max_capacity = ENTRIES },
	{ .flags = HANTAB_DEBUG, .report = ignore_report },
};

/* The live entries, in slot order. */
static hantab_handle live[ENTRIES];
static size_t live_count;

static uint64_t index_limit(void)
{
	return hantab_stat(table, HANTAB_STAT_INDEX_LIMIT);
}

/* With gaps, it keeps runs of entries between short gaps and long ones. */
static void open_filled(const hantab_options *kind, bool has_gaps)
{
	close_table();
	open_table(kind);
	for (size_t i = 0; i < ENTRIES; i++) {
		void *pointer = &values[i];

		expect(hantab_insert_many(table, &pointer, sizeof pointer, 1, &values[i].handle) ==
		       HANTAB_OK);
	}
	live_count = 0;
	for (uint64_t index = 0; index < index_limit(); index++) {
		hantab_handle handle = hantab_at(table, index);

		if (handle && has_gaps && (index % 5 == 3 || index % 100 > 60))
			expect(hantab_remove(table, handle) == HANTAB_OK);
		else if (handle)
			live[live_count++] = handle;
	}
}

struct walks {
	hantab_cursor cursor, exported_cursor;
	hantab_scan scan, exported_scan;
};

static void expect_next(struct walks *walks, hantab_handle handle)
{
	void *value = hantab_get(table, handle);
	bool is_found = handle != HANTAB_NONE;

	expect(hantab_next(table, &walks->cursor) == is_found);
	expect((hantab_next)(table, &walks->exported_cursor) == is_found);
	expect(hantab_scan_next(table, &walks->scan) == is_found);
	expect((hantab_scan_next)(table, &walks->exported_scan) == is_found);
	expect(walks->cursor.handle == handle && walks->cursor.value == value);
	expect(walks->exported_cursor.handle == handle && walks->exported_cursor.value == value);
	expect(walks->scan.handle == handle && walks->scan.value == value);
	expect(walks->exported_scan.handle == handle && walks->exported_scan.value == value);
}

/* Returns how many entries the range has. */
static size_t expect_range(uint64_t first, uint64_t end)
{
	hantab_cursor cursor = hantab_cursor_range(first, end);
	hantab_scan scan = hantab_scan_range(first, end);
	struct walks walks = { cursor, cursor, scan, scan };
	size_t count = 0;

	expect(!cursor.handle && !cursor.value && !scan.handle && !scan.value);
	hantab_read_lock();
	for (size_t i = 0; i < live_count; i++) {
		uint32_t index = hantab_index(table, live[i]);

		if (first <= index && index < end) {
			expect_next(&walks, live[i]);
			count++;
		}
	}
	/* Twice, because a walk that has ended must not start again. */
	expect_next(&walks, HANTAB_NONE);
	expect_next(&walks, HANTAB_NONE);
	hantab_read_unlock();
	return count;
}

static void expect_shares(uint64_t shares)
{
	uint64_t limit = index_limit();
	size_t seen = 0;

	for (uint64_t i = 0; i < shares; i++)
		seen += expect_range(limit * i / shares, limit * (i + 1) / shares);
	ck_assert_uint_eq(seen, hantab_count(table));
}

static void expect_each_pair(const uint64_t *bounds, size_t count)
{
	for (size_t i = 0; i < count * count; i++)
		expect_range(bounds[i / count], bounds[i % count]);
}

START_TEST(ranges_together_see_each_entry_once)
{
	for (size_t i = 0; i < 2 * LENGTH(kinds); i++) {
		open_filled(&kinds[i / 2], i % 2);
		expect_shares(1);
		expect_shares(2);
		expect_shares(37);
	}
}
END_TEST

/* So one ends at the edge of each page, whatever its length. */
START_TEST(a_range_may_begin_and_end_at_any_index)
{
	const uint64_t count = 150000;
	hantab_handle handle;

	open_table(NULL);
	for (uint64_t i = 0; i < count; i++)
		expect(hantab_insert(table, NULL, &handle) == HANTAB_OK);
	for (uint64_t first = 0; first + 3 <= count; first++) {
		for (live_count = 0; live_count < 3; live_count++)
			live[live_count] = hantab_at(table, first + live_count);
		expect(expect_range(first, first + 3) == 3);
	}
}
END_TEST

START_TEST(bounds_may_be_equal_reversed_or_beyond_the_table)
{
	for (size_t i = 0; i < LENGTH(kinds); i++) {
		open_filled(&kinds[i], true);

		const uint64_t bounds[] = {
			0,	    1,	       ENTRIES - 70,  index_limit(), index_limit() + 1,
			UINT32_MAX, TWO_TO_32, TWO_TO_32 + 9, UINT64_MAX
		};

		expect_each_pair(bounds, LENGTH(bounds));
		ck_assert_uint_eq(expect_range(0, 0), 0);
		ck_assert_uint_eq(expect_range(0, TWO_TO_32), hantab_count(table));
	}
}
END_TEST

START_TEST(ranges_of_an_empty_table_find_nothing)
{
	const uint64_t bounds[] = { 0, 1, 100, UINT64_MAX };

	open_table(NULL);
	live_count = 0;
	expect_each_pair(bounds, LENGTH(bounds));
}
END_TEST

START_TEST(ranges_may_begin_and_end_in_absent_pages)
{
	const uint64_t indexes[] = { 5, FAR - 1, FAR, 2 * (uint64_t)FAR };
	const uint64_t bounds[] = { 0, 6, FAR / 2, FAR, FAR + 1, FAR + FAR / 2, UINT64_MAX };

	OPEN_TABLE(CHOSEN(3 * (uint64_t)FAR, 0));
	for (live_count = 0; live_count < LENGTH(indexes); live_count++) {
		live[live_count] = HANDLE(indexes[live_count], 1);
		assert_ok(insert_at(live[live_count], live_count, 0));
	}
	ck_assert_uint_lt(capacity(), FAR);
	expect_each_pair(bounds, LENGTH(bounds));

	/* Now the last page is one that was given back. */
	uint64_t before = capacity();

	assert_ok(hantab_remove(table, live[--live_count]));
	assert_ok(hantab_start_issuing(table));
	assert_ok(hantab_shrink(table));
	ck_assert_uint_lt(capacity(), before);
	expect_each_pair(bounds, LENGTH(bounds));
	expect_shares(7);
}
END_TEST

START_TEST(a_range_up_to_the_limit_ends_though_its_loop_inserts)
{
	uint64_t steps = 0;

	open_filled(NULL, false);

	uint64_t limit = index_limit();
	hantab_scan scan = hantab_scan_range(0, limit);

	hantab_read_lock();
	for (hantab_handle handle; hantab_scan_next(table, &scan); steps++)
		expect(hantab_insert(table, NULL, &handle) == HANTAB_OK);
	hantab_read_unlock();
	ck_assert_uint_eq(steps, limit);
	ck_assert_uint_gt(index_limit(), limit);
}
END_TEST

enum {
	SHARES = 3
};

static unsigned visits[ENTRIES];

/* A section for each step, which only a cursor allows. */
static void visit_share(unsigned thread)
{
	uint64_t limit = index_limit();
	hantab_cursor cursor =
		hantab_cursor_range(limit * thread / SHARES, limit * (thread + 1) / SHARES);

	for (bool is_found = true; is_found;) {
		hantab_read_lock();
		is_found = hantab_next(table, &cursor);
		if (is_found)
			visits[(struct value *)cursor.value - values]++;
		hantab_read_unlock();
	}
}

START_TEST(threads_share_a_walk)
{
	open_filled(NULL, false);
	run_threads(SHARES, visit_share);
	for (size_t i = 0; i < ENTRIES; i++)
		expect(visits[i] == 1);
}
END_TEST

START_TEST(only_the_steps_of_a_range_need_a_section)
{
	report_count = 0;
	OPEN_TABLE(.flags = HANTAB_DEBUG, .report = keep_report);
	insert_values(2);

	hantab_scan scan = hantab_scan_range(0, index_limit());

	ck_assert_uint_eq(report_count, 0);
	ck_assert(hantab_scan_next(table, &scan));
	ck_assert_uint_eq(report_count, 1);
	assert_contains(reports[0], "hantab_scan_next");
}
END_TEST

Suite *ranges_suite(void)
{
	return SUITE_OF("ranges", ranges_together_see_each_entry_once,
			a_range_may_begin_and_end_at_any_index,
			bounds_may_be_equal_reversed_or_beyond_the_table,
			ranges_of_an_empty_table_find_nothing,
			ranges_may_begin_and_end_in_absent_pages,
			a_range_up_to_the_limit_ends_though_its_loop_inserts, threads_share_a_walk,
			only_the_steps_of_a_range_need_a_section);
}
