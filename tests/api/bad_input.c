/* Each mistake gets its status, and no entry is lost or changed. */
#include "suites.h"

enum {
	LIVE = 10
};

static void open_populated_table(void)
{
	OPEN_TABLE(.destructor = count_destruction);
	insert_values(LIVE);
}

static void assert_nothing_changed(void)
{
	assert_ok(hantab_collect(table));
	assert_holds_values(LIVE);
}

static bool is_live(hantab_handle handle)
{
	for (size_t i = 0; i < LIVE; i++)
		if (values[i].handle == handle)
			return true;
	return false;
}

/* Tries every call that takes a handle. A forgery that hits a live handle is that handle. */
static void assert_refused(hantab_handle forged)
{
	if (is_live(forged))
		return;

	hantab_status status = hantab_status_of(table, forged);
	hantab_ref ref = { .value = values, .handle = forged, .table = table };

	ck_assert_msg(status == HANTAB_EUNKNOWN ||
			      (status == HANTAB_ESTALE && generation_of(forged)),
		      "handle %#jx gave \"%s\"", (uintmax_t)forged, hantab_strerror(status));
	hantab_read_lock();
	expect(!hantab_get(table, forged));
	expect(!(hantab_get)(table, forged));
	hantab_read_unlock();
	expect(!hantab_contains(table, forged));
	expect(hantab_remove(table, forged) == status);
	expect(hantab_acquire(table, forged, &ref) == status);
	expect(!ref.value && !ref.handle && !ref.table);
}

static void assert_extremes_refused(void)
{
	const uint64_t halves[] = {
		0, 1, INT32_MAX, UINT32_C(1) << 31, UINT32_MAX - 1, UINT32_MAX
	};

	for (size_t high = 0; high < LENGTH(halves); high++)
		for (size_t low = 0; low < LENGTH(halves); low++)
			assert_refused(halves[high] << 32 | halves[low]);
}

START_TEST(extreme_handles_are_refused)
{
	open_populated_table();
	assert_extremes_refused();
	assert_nothing_changed();
}
END_TEST

START_TEST(empty_table_refuses_every_handle)
{
	open_table(NULL);
	assert_status(hantab_status_of(table, HANTAB_NONE), HANTAB_EUNKNOWN);
	assert_extremes_refused();
	assert_holds_values(0);
}
END_TEST

START_TEST(neighbours_of_live_handles_are_refused)
{
	open_populated_table();
	for (size_t i = 0; i < LIVE; i++) {
		hantab_handle live = values[i].handle;

		for (int bit = 0; bit < 64; bit++) {
			assert_refused(live + (UINT64_C(1) << bit));
			assert_refused(live - (UINT64_C(1) << bit));
		}
	}
	assert_nothing_changed();
}
END_TEST

START_TEST(unused_slots_are_refused)
{
	open_populated_table();
	uint64_t generation = generation_of(values[0].handle);

	for (uint64_t index = 0; index <= capacity() + 1; index++) {
		assert_refused(index);
		assert_refused((generation - 1) << 32 | index);
		assert_refused(generation << 32 | index);
	}
	assert_nothing_changed();
}
END_TEST

START_TEST(next_generation_of_a_free_slot_is_refused)
{
	open_populated_table();
	hantab_handle removed = insert_value(LIVE);

	assert_ok(hantab_remove(table, removed));
	assert_refused(removed + ONE_GENERATION);
	assert_ok(hantab_collect(table));
	assert_refused(removed + ONE_GENERATION);
	assert_nothing_changed();
}
END_TEST

START_TEST(scattered_numbers_are_refused)
{
	const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);

	open_populated_table();
	for (uint64_t i = 1; i <= 5000; i++) {
		assert_refused(i * golden_ratio);
		assert_refused(i * golden_ratio << 32 | i % LIVE);
	}
	assert_nothing_changed();
}
END_TEST

START_TEST(double_remove_is_stale_and_destroys_once)
{
	open_populated_table();
	hantab_handle handle = insert_value(LIVE);

	assert_ok(hantab_remove(table, handle));
	assert_status(hantab_remove(table, handle), HANTAB_ESTALE);
	assert_ok(hantab_collect(table));
	assert_status(hantab_remove(table, handle), HANTAB_ESTALE);
	assert_nothing_changed();
	ck_assert_uint_eq(destructions, 1);
}
END_TEST

START_TEST(null_table_is_invalid)
{
	hantab_handle handle = ONE_GENERATION;
	hantab_ref ref = { .value = values, .handle = handle };

	/* A thread's first call would take none of the fast paths. */
	hantab_read_lock();
	hantab_read_unlock();
	assert_status(hantab_remove(NULL, handle), HANTAB_EINVAL);
	assert_status(hantab_status_of(NULL, handle), HANTAB_EINVAL);
	assert_status(hantab_reserve(NULL, 1), HANTAB_EINVAL);
	assert_status(hantab_collect(NULL), HANTAB_EINVAL);
	assert_status(hantab_acquire(NULL, handle, &ref), HANTAB_EINVAL);
	assert_zeroed(ref);
	assert_status(hantab_insert(NULL, values, &handle), HANTAB_EINVAL);
	ck_assert_uint_eq(handle, HANTAB_NONE);
}
END_TEST

START_TEST(null_out_pointer_is_invalid)
{
	hantab_ref ref;

	open_populated_table();
	assert_status(hantab_create(NULL, NULL), HANTAB_EINVAL);
	assert_status(hantab_insert(table, &values[LIVE], NULL), HANTAB_EINVAL);
	assert_status(hantab_acquire(table, values[0].handle, NULL), HANTAB_EINVAL);
	assert_ok(hantab_acquire(table, values[0].handle, &ref));
	assert_status(hantab_ref_copy(&ref, NULL), HANTAB_EINVAL);
	hantab_release(&ref);
	assert_nothing_changed();
	close_table(); /* busy, had a refused call kept a reference */
	ck_assert_uint_eq(destructions, LIVE);
}
END_TEST

START_TEST(copy_of_no_reference_is_invalid)
{
	hantab_ref released = { 0 };
	hantab_ref copy = { .value = values };

	assert_status(hantab_ref_copy(&released, &copy), HANTAB_EINVAL);
	assert_zeroed(copy);
	copy.value = values;
	assert_status(hantab_ref_copy(NULL, &copy), HANTAB_EINVAL);
	assert_zeroed(copy);
}
END_TEST

START_TEST(impossible_options_are_invalid)
{
	const hantab_options impossible[] = {
		{ .initial_capacity = 11, .max_capacity = 10 },
		{ .initial_capacity = UINT64_MAX },
		{ .max_capacity = UINT64_MAX },
		{ .first_generation = ONE_GENERATION },
	};

	for (size_t i = 0; i < LENGTH(impossible); i++) {
		hantab *created = (hantab *)values;

		assert_status(hantab_create(&impossible[i], &created), HANTAB_EINVAL);
		ck_assert_ptr_null(created);
	}
}
END_TEST

START_TEST(wait_inside_a_section_is_a_deadlock)
{
	open_populated_table();
	hantab_read_lock();
	(hantab_read_lock)();
	assert_status(hantab_collect(table), HANTAB_EDEADLK);
	assert_status(hantab_destroy(table), HANTAB_EDEADLK);
	(hantab_read_unlock)();
	assert_status(hantab_collect(table), HANTAB_EDEADLK);
	assert_status(hantab_destroy(table), HANTAB_EDEADLK);
	hantab_read_unlock();
	assert_nothing_changed();
}
END_TEST

START_TEST(null_table_reads_as_empty)
{
	hantab_handle handle = ONE_GENERATION;
	hantab_cursor cursor = { 0 };
	void *value = values;

	hantab_read_lock();
	ck_assert_ptr_null(hantab_get(NULL, handle));
	ck_assert_uint_eq(hantab_get_many(NULL, &handle, 1, &value), 0);
	ck_assert_ptr_null(value);
	ck_assert(!hantab_next(NULL, &cursor));
	hantab_read_unlock();
	ck_assert_uint_eq(hantab_at(NULL, 0), HANTAB_NONE);
	ck_assert_uint_eq(hantab_index(NULL, handle), UINT32_MAX);
	ck_assert_uint_eq(hantab_count(NULL), 0);
	ck_assert_uint_eq(hantab_stat(NULL, HANTAB_STAT_BYTES), 0);
	ck_assert_uint_eq(hantab_clear(NULL), 0);
	ck_assert_uint_eq(hantab_poll(NULL, 1), 0);
}
END_TEST

START_TEST(null_array_or_cursor_finds_nothing)
{
	void *value = values;

	open_populated_table();
	hantab_read_lock();
	ck_assert_uint_eq(hantab_get_many(table, &values[0].handle, 1, NULL), 0);
	ck_assert_uint_eq(hantab_get_many(table, NULL, 1, &value), 0);
	ck_assert_ptr_null(value);
	ck_assert(!hantab_next(table, NULL));
	hantab_read_unlock();
}
END_TEST

START_TEST(batch_larger_than_memory_is_invalid)
{
	hantab_handle handle;

	OPEN_TABLE(.value_size = 1024);
	assert_status(hantab_insert_many(table, values, 1024, SIZE_MAX, &handle), HANTAB_EINVAL);
	assert_status(hantab_insert_many(table, values, 1024, SIZE_MAX / 1024, NULL),
		      HANTAB_EINVAL);
	ck_assert_uint_eq(capacity(), 0);
}
END_TEST

START_TEST(reference_that_was_never_given_does_nothing)
{
	open_populated_table();
	hantab_ref invented = { .table = table, .handle = UINT64_MAX };
	hantab_ref copy;

	assert_status(hantab_ref_copy(&invented, &copy), HANTAB_EINVAL);
	assert_status(hantab_publish(&invented, NULL), HANTAB_EINVAL);
	hantab_release(&invented);
	hantab_release(NULL);
	assert_nothing_changed();
}
END_TEST

START_TEST(unlock_too_many_does_nothing)
{
	open_table(NULL);
	hantab_read_lock();
	hantab_read_unlock();
	hantab_read_unlock();
	assert_ok(hantab_collect(table));
	hantab_read_lock();
	assert_status(hantab_collect(table), HANTAB_EDEADLK);
	hantab_read_unlock();
}
END_TEST

Suite *bad_input_suite(void)
{
	return SUITE_OF("bad_input", extreme_handles_are_refused, empty_table_refuses_every_handle,
			neighbours_of_live_handles_are_refused, unused_slots_are_refused,
			next_generation_of_a_free_slot_is_refused, scattered_numbers_are_refused,
			double_remove_is_stale_and_destroys_once, null_table_is_invalid,
			null_out_pointer_is_invalid, copy_of_no_reference_is_invalid,
			impossible_options_are_invalid, wait_inside_a_section_is_a_deadlock,
			null_table_reads_as_empty, null_array_or_cursor_finds_nothing,
			batch_larger_than_memory_is_invalid,
			reference_that_was_never_given_does_nothing, unlock_too_many_does_nothing);
}
