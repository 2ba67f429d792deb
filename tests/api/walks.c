/* Entries by position: next, at and index. */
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
	ck_assert(!step(&(hantab_cursor){ .position = UINT64_C(1) << 32 }));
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

Suite *walks_suite(void)
{
	return SUITE_OF("walks", walk_shows_live_entries_in_slot_order,
			cursor_beyond_the_table_finds_nothing,
			walk_among_writers_sees_each_lasting_entry_once,
			at_undoes_index_for_live_entries_only,
			freed_slots_are_reused_before_new_ones);
}
