/* Insert and remove, and what a handle means before and after. */
#include "suites.h"

START_TEST(handle_resolves_to_its_pointer)
{
	open_table(NULL);
	hantab_handle handle = insert_value(0);

	ck_assert_uint_ne(handle, HANTAB_NONE);
	ck_assert_ptr_eq(look_up(handle), &values[0]);
	ck_assert(hantab_contains(table, handle));
	assert_ok(hantab_status_of(table, handle));
}
END_TEST

START_TEST(null_is_a_value_like_any_other)
{
	hantab_handle handle;

	open_table(NULL);
	assert_ok(hantab_insert(table, NULL, &handle));
	ck_assert(hantab_contains(table, handle));
	ck_assert_ptr_null(look_up(handle));
	assert_ok(hantab_remove(table, handle));
	ck_assert(!hantab_contains(table, handle));
}
END_TEST

START_TEST(every_bit_of_a_pointer_is_kept)
{
	hantab_handle handle;

	open_table(NULL);
	assert_ok(hantab_insert(table, (void *)UINTPTR_MAX, &handle));
	ck_assert_ptr_eq(look_up(handle), (void *)UINTPTR_MAX);
}
END_TEST

START_TEST(handle_is_dead_when_remove_returns)
{
	open_table(NULL);
	insert_values(2);
	assert_ok(hantab_remove(table, values[1].handle));
	ck_assert_ptr_null(look_up(values[1].handle));
	ck_assert(!hantab_contains(table, values[1].handle));
	assert_status(hantab_status_of(table, values[1].handle), HANTAB_ESTALE);
	assert_holds_values(1);
}
END_TEST

START_TEST(removed_handle_stays_dead_when_its_slot_is_reused)
{
	OPEN_TABLE(.max_capacity = 1);
	for (size_t i = 0; i < VALUE_COUNT - 1; i++)
		assert_ok(hantab_remove(table, insert_value(i)));
	hantab_handle live = insert_value(VALUE_COUNT - 1);

	for (size_t i = 0; i < VALUE_COUNT - 1; i++) {
		expect(index_of(values[i].handle) == index_of(live));
		expect(!look_up(values[i].handle));
		expect(hantab_remove(table, values[i].handle) == HANTAB_ESTALE);
	}
	ck_assert(hantab_contains(table, live));
}
END_TEST

START_TEST(slots_start_at_first_generation)
{
	OPEN_TABLE(.first_generation = 42);
	ck_assert_uint_eq(generation_of(insert_value(0)), 42);
	ck_assert_uint_eq(generation_of(insert_value(1)), 42);
}
END_TEST

START_TEST(generations_step_over_zero)
{
	const uint32_t generations[] = { UINT32_MAX - 1, UINT32_MAX, 1, 2 };

	OPEN_TABLE(.max_capacity = 1, .first_generation = generations[0]);
	for (size_t i = 0; i < LENGTH(generations); i++) {
		ck_assert_uint_eq(generation_of(insert_value(i)), generations[i]);
		assert_ok(hantab_remove(table, values[i].handle));
	}
	for (size_t i = 0; i < LENGTH(generations); i++)
		assert_status(hantab_status_of(table, values[i].handle), HANTAB_ESTALE);
}
END_TEST

START_TEST(handle_of_another_table_misses)
{
	open_table(NULL);
	insert_values(16);
	for (int i = 0; i < 100; i++) {
		hantab *other;
		hantab_handle foreign;

		assert_ok(hantab_create(NULL, &other));
		assert_ok(hantab_insert(other, NULL, &foreign));
		ck_assert(!hantab_contains(table, foreign));
		ck_assert_int_ne(hantab_remove(table, foreign), HANTAB_OK);
		assert_ok(destroy_checked(other));
	}
	assert_holds_values(16);
}
END_TEST

static atomic_uint removals;

static void remove_every_value(unsigned thread)
{
	(void)thread;
	for (size_t i = 0; i < VALUE_COUNT; i++) {
		hantab_status status = hantab_remove(table, values[i].handle);

		expect(status == HANTAB_OK || status == HANTAB_ESTALE);
		atomic_fetch_add_explicit(&removals, status == HANTAB_OK, memory_order_relaxed);
	}
}

START_TEST(one_of_racing_removers_wins)
{
	OPEN_TABLE(.destructor = count_destruction);
	insert_values(VALUE_COUNT);
	run_threads(4, remove_every_value);
	ck_assert_uint_eq(removals, VALUE_COUNT);
	assert_ok(hantab_collect(table));
	ck_assert_uint_eq(destructions, VALUE_COUNT);
	assert_holds_values(0);
}
END_TEST

static void insert_a_quarter(unsigned thread)
{
	for (size_t i = thread; i < VALUE_COUNT; i += 4)
		expect(hantab_insert(table, &values[i], &values[i].handle) == HANTAB_OK);
}

START_TEST(racing_inserts_get_different_slots)
{
	open_table(NULL);
	run_threads(4, insert_a_quarter);
	assert_holds_values(VALUE_COUNT);
}
END_TEST

enum {
	CROWD = 300 /* more threads than the library has numbers for */
};

static void insert_while_all_are_running(unsigned thread)
{
	expect(hantab_insert(table, &values[thread], &values[thread].handle) == HANTAB_OK);
	successes++;
	wait_for(&successes, CROWD);
}

START_TEST(count_is_exact_with_hundreds_of_threads_at_once)
{
	open_table(NULL);
	run_threads(CROWD, insert_while_all_are_running);
	assert_holds_values(CROWD);
}
END_TEST

Suite *entries_suite(void)
{
	return SUITE_OF("entries", handle_resolves_to_its_pointer, null_is_a_value_like_any_other,
			every_bit_of_a_pointer_is_kept, handle_is_dead_when_remove_returns,
			removed_handle_stays_dead_when_its_slot_is_reused,
			slots_start_at_first_generation, generations_step_over_zero,
			handle_of_another_table_misses, one_of_racing_removers_wins,
			racing_inserts_get_different_slots,
			count_is_exact_with_hundreds_of_threads_at_once);
}
