/* A new value behind the same handle. */
#include <stdlib.h>

#include "../support/waits.h"
#include "suites.h"

static void expect_first_handle(void *value, hantab_handle handle, void *context)
{
	expect(handle == values[0].handle);
	count_destruction(value, handle, context);
}

static hantab_handle open_with_one_entry(void)
{
	OPEN_TABLE(.destructor = expect_first_handle);
	return insert_value(0);
}

START_TEST(old_value_is_destroyed_after_its_readers)
{
	hantab_handle handle = open_with_one_entry();
	struct reader reader;

	start_reader(&reader);
	assert_ok(hantab_replace(table, handle, &values[1]));
	ck_assert_ptr_eq(look_up(handle), &values[1]);
	ck_assert_uint_eq(hantab_count(table), 1);
	assert_reader_holds_off_destructors();
	ck_assert_uint_eq(hantab_stat(table, HANTAB_STAT_UNCOLLECTED), 1);
	stop_reader(&reader);
	wait_for(&values[0].destructions, 1);
	ck_assert_uint_eq(destructions_after_collect(), 1);
}
END_TEST

START_TEST(old_value_is_destroyed_after_its_references)
{
	hantab_handle handle = open_with_one_entry();
	hantab_ref ref;
	hantab_key key;

	assert_ok(hantab_acquire(table, handle, &ref));
	assert_ok(hantab_replace(table, ref.handle, &values[1]));
	assert_ok(hantab_replace(table, ref.handle, &values[2]));
	assert_status(hantab_own(table, ref.handle, &key), HANTAB_EBUSY);
	ck_assert_uint_eq(destructions_after_collect(), 1);
	ck_assert_uint_eq(values[0].destructions, 0);
	hantab_release(&ref);
	wait_for(&destructions, 2);
	ck_assert_uint_eq(values[2].destructions, 0);
}
END_TEST

START_TEST(same_pointer_again_does_nothing)
{
	hantab_handle handle = open_with_one_entry();

	assert_ok(hantab_replace(table, handle, &values[0]));
	ck_assert_uint_eq(destructions_after_collect(), 0);
	assert_holds_values(1);
}
END_TEST

START_TEST(refused_value_stays_with_the_caller)
{
	hantab_handle handle = open_with_one_entry();

	assert_status(hantab_replace(NULL, handle, &values[1]), HANTAB_EINVAL);
	assert_status(hantab_replace(table, HANTAB_NONE, &values[1]), HANTAB_EUNKNOWN);
	assert_ok(hantab_remove(table, handle));
	assert_status(hantab_replace(table, handle, &values[1]), HANTAB_ESTALE);
	close_table();
	ck_assert_uint_eq(values[1].destructions, 0);
}
END_TEST

START_TEST(full_heap_table_still_replaces)
{
	OPEN_TABLE(.destructor = count_destruction, .max_capacity = 1);
	assert_ok(hantab_replace(table, insert_value(0), &values[1]));
	close_table();
	ck_assert_uint_eq(destructions, 2);
}
END_TEST

static void replace_and_read(unsigned thread)
{
	for (size_t i = 1 + thread; i < VALUE_COUNT; i += 4) {
		hantab_ref ref;

		expect(hantab_acquire(table, values[0].handle, &ref) == HANTAB_OK);
		expect(hantab_replace(table, values[0].handle, &values[i]) == HANTAB_OK);
		expect(!((struct value *)ref.value)->destructions);
		hantab_release(&ref);

		hantab_read_lock();
		struct value *seen = hantab_get(table, values[0].handle);

		expect(seen && !seen->destructions);
		hantab_read_unlock();
	}
}

START_TEST(racing_replaces_destroy_each_old_value_once)
{
	open_with_one_entry();
	run_threads(4, replace_and_read);
	ck_assert_uint_eq(destructions_after_collect(), VALUE_COUNT - 1);
}
END_TEST

START_TEST(replace_if_needs_the_expected_value)
{
	static const hantab_options kinds[] = { { 0 }, { .destructor = count_call } };

	for (size_t i = 0; i < LENGTH(kinds); i++) {
		hantab_ref ref;
		hantab_key key;

		open_table(&kinds[i]);
		hantab_handle handle = insert_value(0);

		assert_ok(hantab_acquire(table, handle, &ref));
		assert_status(hantab_replace_if(table, handle, NULL, &values[1]), HANTAB_ECHANGED);
		assert_status(hantab_replace_if(table, handle, NULL, &values[0]), HANTAB_ECHANGED);
		assert_ok(hantab_replace_if(table, handle, &values[0], &values[0]));
		/* None of those has counted as a replace. */
		assert_ok(hantab_own(table, handle, &key));
		assert_status(hantab_replace_if(table, handle, NULL, NULL), HANTAB_EOWNED);
		hantab_release(&ref);
		assert_ok(hantab_key_remove(&key));
		assert_status(hantab_replace_if(table, handle, NULL, NULL), HANTAB_ESTALE);

		handle = insert_value(1);
		assert_ok(hantab_replace_if(table, handle, &values[1], NULL));
		assert_ok(hantab_replace_if(table, handle, NULL, &values[2]));
		ck_assert_ptr_eq(look_up(handle), &values[2]);
		ck_assert_uint_eq(destructions_after_collect(), 3 * i);
		close_table();
	}
	assert_status(hantab_replace_if(NULL, HANTAB_NONE, NULL, NULL), HANTAB_EINVAL);
	OPEN_TABLE(.value_size = sizeof(uint64_t));
	assert_status(hantab_replace_if(table, insert_number(1), NULL, NULL), HANTAB_EINVAL);
}
END_TEST

enum {
	COUNTERS = 4,
	INCREMENTS = 20000
};

static hantab_handle counter;

static void free_counter(void *value, hantab_handle handle, void *context)
{
	count_call(value, handle, context);
	free(value);
}

static void increment_copies(unsigned thread)
{
	(void)thread;
	for (unsigned i = 0; i < INCREMENTS; i++) {
		unsigned *next = malloc(sizeof *next);
		hantab_status status;
		hantab_ref ref;

		do {
			expect(hantab_acquire(table, counter, &ref) == HANTAB_OK);
			*next = *(unsigned *)ref.value + 1;
			status = hantab_replace_if(table, counter, ref.value, next);
			hantab_release(&ref);
		} while (status == HANTAB_ECHANGED);
		expect(status == HANTAB_OK);
	}
}

START_TEST(threads_that_read_copy_and_replace_lose_no_update)
{
	OPEN_TABLE(.destructor = free_counter);
	assert_ok(hantab_insert(table, calloc(1, sizeof(unsigned)), &counter));
	run_threads(COUNTERS, increment_copies);
	ck_assert_uint_eq(*(unsigned *)look_up(counter), COUNTERS * INCREMENTS);
	ck_assert_uint_eq(destructions_after_collect(), COUNTERS * INCREMENTS);
}
END_TEST

static void increment_in_place(unsigned thread)
{
	(void)thread;
	for (unsigned i = 0; i < INCREMENTS;) {
		void *seen = look_up(counter);

		i += hantab_replace_if(table, counter, seen, (void *)((uintptr_t)seen + 1)) ==
		     HANTAB_OK;
	}
}

START_TEST(nor_do_they_without_a_destructor)
{
	open_table(NULL);
	assert_ok(hantab_insert(table, NULL, &counter));
	run_threads(COUNTERS, increment_in_place);
	ck_assert_uint_eq((uintptr_t)look_up(counter), COUNTERS * INCREMENTS);
}
END_TEST

Suite *replace_suite(void)
{
	return SUITE_OF("replace", old_value_is_destroyed_after_its_readers,
			old_value_is_destroyed_after_its_references,
			same_pointer_again_does_nothing, refused_value_stays_with_the_caller,
			full_heap_table_still_replaces, racing_replaces_destroy_each_old_value_once,
			replace_if_needs_the_expected_value,
			threads_that_read_copy_and_replace_lose_no_update,
			nor_do_they_without_a_destructor);
}
