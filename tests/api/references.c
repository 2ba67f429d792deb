/* Counted references. */
#include "../support/waits.h"
#include "suites.h"

static hantab_ref acquire_new_value(void)
{
	hantab_ref ref;

	OPEN_TABLE(.destructor = count_destruction);
	assert_ok(hantab_acquire(table, insert_value(0), &ref));
	return ref;
}

START_TEST(reference_names_its_entry_until_released)
{
	hantab_ref ref = acquire_new_value();

	ck_assert_ptr_eq(ref.value, &values[0]);
	ck_assert_uint_eq(ref.handle, values[0].handle);
	ck_assert_ptr_eq(ref.table, table);
	hantab_release(&ref);
	assert_zeroed(ref);
	ck_assert_uint_eq(destructions_after_collect(), 0);
	assert_holds_values(1);
}
END_TEST

START_TEST(reference_keeps_the_value_but_not_the_handle)
{
	hantab_ref ref = acquire_new_value();
	hantab_ref late = ref;

	assert_ok(hantab_remove(table, ref.handle));
	ck_assert_ptr_null(look_up(ref.handle));
	assert_status(hantab_acquire(table, ref.handle, &late), HANTAB_ESTALE);
	assert_zeroed(late);
	ck_assert_uint_eq(destructions_after_collect(), 0);
	ck_assert_uint_eq(hantab_stat(table, HANTAB_STAT_UNCOLLECTED), 1);
	hantab_release(&ref);
	wait_for(&destructions, 1);
}
END_TEST

START_TEST(value_lasts_until_the_last_copy_is_released)
{
	hantab_ref ref = acquire_new_value();
	hantab_ref before_remove;
	hantab_ref after_remove;

	assert_ok(hantab_ref_copy(&ref, &before_remove));
	assert_ok(hantab_remove(table, ref.handle));
	assert_ok(hantab_ref_copy(&ref, &after_remove));
	hantab_release(&ref);
	hantab_release(&before_remove);
	ck_assert_uint_eq(destructions_after_collect(), 0);
	ck_assert_ptr_eq(after_remove.value, &values[0]);
	hantab_release(&after_remove);
	ck_assert_uint_eq(destructions_after_collect(), 1);
}
END_TEST

START_TEST(double_release_drops_one_reference)
{
	hantab_ref ref = acquire_new_value();
	hantab_ref other;

	assert_ok(hantab_ref_copy(&ref, &other));
	assert_ok(hantab_remove(table, ref.handle));
	hantab_release(&ref);
	hantab_release(&ref);
	ck_assert_uint_eq(destructions_after_collect(), 0);
	hantab_release(&other);
	ck_assert_uint_eq(destructions_after_collect(), 1);
}
END_TEST

START_TEST(last_release_still_waits_for_readers)
{
	hantab_ref ref = acquire_new_value();
	struct reader reader;

	start_reader(&reader);
	assert_ok(hantab_remove(table, ref.handle));
	hantab_release(&ref);
	assert_reader_holds_off_destructors();
	stop_reader(&reader);
	wait_for(&destructions, 1);
}
END_TEST

START_TEST(referenced_slot_is_not_reused)
{
	hantab_ref ref;

	OPEN_TABLE(.max_capacity = 1);
	assert_ok(hantab_acquire(table, insert_value(0), &ref));
	assert_ok(hantab_remove(table, ref.handle));
	assert_status(hantab_insert(table, NULL, &values[1].handle), HANTAB_EAGAIN);
	hantab_release(&ref);
	assert_ok(hantab_collect(table));
	insert_value(1);
}
END_TEST

START_TEST(destroy_leaves_a_referenced_table_intact)
{
	hantab_ref ref;

	OPEN_TABLE(.destructor = count_destruction);
	insert_values(10);
	assert_ok(hantab_acquire(table, values[9].handle, &ref));
	assert_status(hantab_destroy(table), HANTAB_EBUSY);
	assert_holds_values(10);

	assert_ok(hantab_remove(table, ref.handle));
	assert_status(hantab_destroy(table), HANTAB_EBUSY);
	assert_holds_values(9);

	hantab_release(&ref);
	wait_for(&destructions, 1);
	close_table();
	ck_assert_uint_eq(destructions, 10);
}
END_TEST

static hantab_ref handed_over;

static void release_handed_over(unsigned thread)
{
	(void)thread;
	hantab_release(&handed_over);
}

START_TEST(reference_may_change_threads)
{
	handed_over = acquire_new_value();
	assert_ok(hantab_remove(table, handed_over.handle));
	run_threads(1, release_handed_over);
	ck_assert_uint_eq(destructions_after_collect(), 1);
}
END_TEST

static void acquire_and_remove_every_value(unsigned thread)
{
	for (size_t i = 0; i < VALUE_COUNT; i++) {
		hantab_ref ref;
		hantab_status status = hantab_acquire(table, values[i].handle, &ref);

		if (thread == i % 4)
			expect(hantab_remove(table, values[i].handle) == HANTAB_OK);
		if (status == HANTAB_OK)
			expect(ref.value == &values[i] && !values[i].destructions);
		else
			expect(status == HANTAB_ESTALE);
		hantab_release(&ref);
	}
}

START_TEST(acquire_racing_remove_gets_a_whole_value_or_none)
{
	OPEN_TABLE(.destructor = count_destruction);
	insert_values(VALUE_COUNT);
	run_threads(4, acquire_and_remove_every_value);
	ck_assert_uint_eq(destructions_after_collect(), VALUE_COUNT);
}
END_TEST

static void assert_holds_nothing(hantab_ref leftover)
{
	hantab_ref copy;

	assert_status(hantab_ref_copy(&leftover, &copy), HANTAB_ESTALE);
	hantab_release(&leftover);
}

START_TEST(leftover_of_a_released_reference_holds_nothing)
{
	hantab_ref ref;

	OPEN_TABLE(.max_capacity = 1);
	assert_ok(hantab_acquire(table, insert_value(0), &ref));
	hantab_ref leftover = ref;

	hantab_release(&ref);
	assert_holds_nothing(leftover);
	assert_ok(hantab_remove(table, leftover.handle));

	assert_ok(hantab_acquire(table, insert_value(1), &ref));
	assert_holds_nothing(leftover);
	assert_status(hantab_destroy(table), HANTAB_EBUSY);
	hantab_release(&ref);
}
END_TEST

START_TEST(copy_of_a_reference_onto_itself_is_invalid)
{
	hantab_ref ref;

	open_table(NULL);
	assert_ok(hantab_acquire(table, insert_value(0), &ref));
	assert_status(hantab_ref_copy(&ref, &ref), HANTAB_EINVAL);
	ck_assert_ptr_eq(ref.value, &values[0]);
	hantab_release(&ref);
}
END_TEST

Suite *references_suite(void)
{
	return SUITE_OF("references", reference_names_its_entry_until_released,
			reference_keeps_the_value_but_not_the_handle,
			value_lasts_until_the_last_copy_is_released,
			double_release_drops_one_reference, last_release_still_waits_for_readers,
			referenced_slot_is_not_reused, destroy_leaves_a_referenced_table_intact,
			reference_may_change_threads,
			acquire_racing_remove_gets_a_whole_value_or_none,
			leftover_of_a_released_reference_holds_nothing,
			copy_of_a_reference_onto_itself_is_invalid);
}
