/* Entries by position: next, scan_next, at and index. A name in parentheses is the export. */
#include "../common/callbacks.h"
#include "../support/reports.h"
#include "suites.h"

static bool step(hantab_cursor *cursor)
{
	hantab_read_lock();
	bool found = hantab_next(table, cursor);
	hantab_read_unlock();
	return found;
}

START_TEST(walk_shows_live_entries_in_slot_order)
{
	hantab_cursor cursor = { 0 };
	size_t seen = 0;

	open_table(NULL);
	ck_assert(!step(&(hantab_cursor){ 0 }));
	insert_values(VALUE_COUNT);
	for (size_t i = 0; i < VALUE_COUNT; i += 2)
		assert_ok(hantab_remove(table, values[i].handle));
	for (int64_t previous = -1; step(&cursor); seen++) {
		expect(index_of(cursor.handle) > previous);
		expect(cursor.value && cursor.value == look_up(cursor.handle));
		previous = index_of(cursor.handle);
	}
	ck_assert_uint_eq(seen, VALUE_COUNT / 2);
	ck_assert(!step(&cursor));
}
END_TEST

START_TEST(cursor_beyond_the_table_finds_nothing)
{
	open_table(NULL);
	insert_values(10);
	ck_assert(!step(&(hantab_cursor){ .position = UINT64_MAX - 1000 }));
	ck_assert(!step(&(hantab_cursor){ .position = UINT64_MAX }));
}
END_TEST

enum {
	STABLE = 500,
	WRITERS = 2
};

static void walk_or_write(unsigned thread)
{
	if (thread < WRITERS) {
		for (unsigned i = 0; i < 20000; i++) {
			hantab_handle handle;

			expect(hantab_insert(table, NULL, &handle) == HANTAB_OK);
			if (i % 4)
				expect(hantab_remove(table, handle) == HANTAB_OK);
		}
		successes++;
		return;
	}
	do {
		unsigned sightings[STABLE] = { 0 };

		for (hantab_cursor cursor = { 0 }; step(&cursor);) {
			if (cursor.value)
				sightings[(struct value *)cursor.value - values]++;
		}
		for (size_t i = 0; i < STABLE; i++)
			expect(sightings[i] == 1);
	} while (successes < WRITERS);
}

START_TEST(walk_among_writers_sees_each_lasting_entry_once)
{
	open_table(NULL);
	insert_values(STABLE);
	run_threads(WRITERS + 1, walk_or_write);
}
END_TEST

START_TEST(at_undoes_index_for_live_entries_only)
{
	OPEN_TABLE(.index_bits = 7, .generation_bits = 9, .tag_bits = 2, .tag = 3,
		   .max_capacity = 100);
	insert_values(100);
	for (size_t i = 0; i < 100; i++) {
		uint32_t index = hantab_index(table, values[i].handle);

		ck_assert_uint_lt(index, 100);
		ck_assert_uint_eq(hantab_at(table, index), values[i].handle);
		ck_assert_uint_eq(hantab_at(table, index + (UINT64_C(1) << 32)), HANTAB_NONE);
		assert_ok(hantab_remove(table, values[i].handle));
		ck_assert_uint_eq(hantab_at(table, index), HANTAB_NONE);
	}
	ck_assert_uint_eq(hantab_at(table, 100), HANTAB_NONE);
	ck_assert_uint_eq(hantab_at(table, UINT64_MAX), HANTAB_NONE);
}
END_TEST

START_TEST(freed_slots_are_reused_before_new_ones)
{
	open_table(NULL);
	insert_values(1000);
	for (size_t i = 0; i < 1000; i += 3)
		assert_ok(hantab_remove(table, values[i].handle));
	for (size_t i = 0; i < 1000; i += 3)
		ck_assert_uint_lt(hantab_index(table, insert_value(i)), 1000);
}
END_TEST

/* ---- Scans beside cursors, inline and exported, in every layout ---- */

enum {
	PAGE = 4096,
	ENTRIES = 4 * PAGE + 100
};

static const hantab_options kinds[] = {
	{ 0 },
	{ .index_bits = 24, .generation_bits = 8 },
	{ .tag_bits = 5, .tag = 19 },
	{ .index_bits = 15, .generation_bits = 3, .tag_bits = 4, .tag = 9 },
	{ .max_capacity = ENTRIES }, /* the last page is short, and full */
	{ .value_size = sizeof(void *) },
	{ .flags = HANTAB_DEBUG, .report = ignore_report },
};

/* By index; HANTAB_NONE once removed. */
static hantab_handle handles[ENTRIES];

static void open_filled(const hantab_options *kind)
{
	close_table();
	open_table(kind);
	for (size_t i = 0; i < ENTRIES; i++) {
		void *pointer = &handles[i];
		hantab_handle handle;

		expect(hantab_insert_many(table, &pointer, sizeof pointer, 1, &handle) ==
		       HANTAB_OK);
		handles[hantab_index(table, handle)] = handle;
	}
}

static void keep_only(bool (*stays)(size_t index))
{
	for (size_t i = 0; i < ENTRIES; i++) {
		if (!stays(i)) {
			expect(hantab_remove(table, handles[i]) == HANTAB_OK);
			handles[i] = HANTAB_NONE;
		}
	}
}

struct walks {
	hantab_cursor cursor, exported_cursor;
	hantab_scan scan, exported_scan, mixed_scan;
	unsigned steps;
};

static void expect_next(struct walks *walks, hantab_handle handle)
{
	void *value = (hantab_get)(table, handle);
	bool is_found = handle != HANTAB_NONE;

	expect(hantab_next(table, &walks->cursor) == is_found);
	expect((hantab_next)(table, &walks->exported_cursor) == is_found);
	expect(hantab_scan_next(table, &walks->scan) == is_found);
	expect((hantab_scan_next)(table, &walks->exported_scan) == is_found);
	expect((++walks->steps % 3 ? hantab_scan_next(table, &walks->mixed_scan)
				   : (hantab_scan_next)(table, &walks->mixed_scan)) == is_found);
	expect(walks->cursor.handle == handle && walks->cursor.value == value);
	expect(walks->exported_cursor.handle == handle && walks->exported_cursor.value == value);
	expect(walks->scan.handle == handle && walks->scan.value == value);
	expect(walks->exported_scan.handle == handle && walks->exported_scan.value == value);
	expect(walks->mixed_scan.handle == handle && walks->mixed_scan.value == value);
}

static void expect_walks_show_handles(void)
{
	struct walks walks = { 0 };

	hantab_read_lock();
	for (size_t i = 0; i < ENTRIES; i++) {
		if (handles[i])
			expect_next(&walks, handles[i]);
	}
	/* Twice, because a walk that has ended must not start again. */
	expect_next(&walks, HANTAB_NONE);
	expect_next(&walks, HANTAB_NONE);
	hantab_read_unlock();
}

static void walk_each_kind(bool (*stays)(size_t index))
{
	for (size_t i = 0; i < LENGTH(kinds); i++) {
		open_filled(&kinds[i]);
		keep_only(stays);
		expect_walks_show_handles();
	}
}

static bool always(size_t index)
{
	(void)index;
	return true;
}

/* Gaps of every length up to 60, at changing offsets. */
static bool is_at_a_triangular_number(size_t index)
{
	size_t rest = index % 1831;

	for (size_t gap = 1; rest >= gap; gap++)
		rest -= gap;
	return rest == 0;
}

static bool is_at_the_edge_of_a_page(size_t index)
{
	return index % PAGE == 0 || index % PAGE == PAGE - 1;
}

static bool is_on_an_odd_page(size_t index)
{
	return index / PAGE % 2;
}

START_TEST(scan_agrees_with_next_in_a_dense_table)
{
	walk_each_kind(always);
}
END_TEST

START_TEST(scan_agrees_with_next_in_a_sparse_table)
{
	walk_each_kind(is_at_a_triangular_number);
	walk_each_kind(is_at_the_edge_of_a_page);
}
END_TEST

START_TEST(scan_steps_over_absent_pages)
{
	for (size_t i = 0; i < LENGTH(kinds); i++) {
		open_filled(&kinds[i]);
		keep_only(is_on_an_odd_page);
		assert_ok(hantab_collect(table));
		assert_ok(hantab_shrink(table));
		ck_assert_uint_lt(capacity(), ENTRIES - PAGE);
		expect_walks_show_handles();
	}
}
END_TEST

START_TEST(scan_may_remove_what_it_finds_and_what_lies_ahead)
{
	size_t index = 0;

	open_filled(NULL);
	hantab_read_lock();
	for (hantab_scan scan = { 0 }; hantab_scan_next(table, &scan); index += 2) {
		expect(scan.handle == handles[index]);
		expect(hantab_remove(table, scan.handle) == HANTAB_OK);
		expect(hantab_remove(table, handles[index + 1]) == HANTAB_OK);
	}
	hantab_read_unlock();
	ck_assert_uint_eq(index, ENTRIES);
}
END_TEST

START_TEST(scan_finds_nothing_without_an_entry_a_table_or_a_scan)
{
	hantab_ref prepared;

	open_table(NULL);
	hantab_read_lock();
	ck_assert(!hantab_scan_next(table, &(hantab_scan){ 0 }));
	assert_ok(hantab_prepare(table, &prepared));
	ck_assert(!hantab_scan_next(table, &(hantab_scan){ 0 }));
	assert_ok(hantab_publish(&prepared, NULL));
	ck_assert(hantab_scan_next(table, &(hantab_scan){ 0 }));
	ck_assert(!hantab_scan_next(NULL, &(hantab_scan){ 0 }));
	ck_assert(!(hantab_scan_next)(NULL, &(hantab_scan){ 0 }));
	ck_assert(!hantab_scan_next(table, NULL));
	ck_assert(!(hantab_scan_next)(table, NULL));
	hantab_read_unlock();
}
END_TEST

START_TEST(scan_outside_a_section_is_reported)
{
	hantab_scan scan = { 0 };

	report_count = 0;
	OPEN_TABLE(.flags = HANTAB_DEBUG, .report = keep_report);
	insert_values(2);
	hantab_read_lock();
	ck_assert(hantab_scan_next(table, &scan));
	hantab_read_unlock();
	ck_assert_uint_eq(report_count, 0);
	ck_assert(hantab_scan_next(table, &scan));
	ck_assert_uint_eq(report_count, 1);
	assert_contains(reports[0], "hantab_scan_next");
	assert_contains(reports[0], "outside");
}
END_TEST

Suite *walks_suite(void)
{
	return SUITE_OF(
		"walks", walk_shows_live_entries_in_slot_order,
		cursor_beyond_the_table_finds_nothing,
		walk_among_writers_sees_each_lasting_entry_once,
		at_undoes_index_for_live_entries_only, freed_slots_are_reused_before_new_ones,
		scan_agrees_with_next_in_a_dense_table, scan_agrees_with_next_in_a_sparse_table,
		scan_steps_over_absent_pages, scan_may_remove_what_it_finds_and_what_lies_ahead,
		scan_finds_nothing_without_an_entry_a_table_or_a_scan,
		scan_outside_a_section_is_reported);
}
