/* Calls on many entries at once: insert_many, get_many and clear. */
#include "suites.h"

enum {
	BATCH = 3000
};

static void *pointers[BATCH];
static hantab_handle handles[BATCH];

static hantab_status insert_batch(size_t count)
{
	for (size_t i = 0; i < count; i++) {
		pointers[i] = &values[i];
		handles[i] = UINT64_MAX;
	}
	hantab_status status = hantab_insert_many(table, pointers, sizeof(void *), count, handles);

	for (size_t i = 0; i < count; i++)
		values[i].handle = handles[i];
	return status;
}

START_TEST(insert_many_inserts_each_pointer)
{
	open_table(NULL);
	assert_ok(insert_batch(0));
	assert_ok(insert_batch(BATCH));
	assert_holds_values(BATCH);
}
END_TEST

START_TEST(insert_many_copies_values_that_lie_side_by_side)
{
	static const char words[][3] = { "ab", "cd", "ef" };

	OPEN_TABLE(.value_size = sizeof words[0], .value_align = 16);
	assert_ok(hantab_insert_many(table, words, sizeof words[0], LENGTH(words), handles));
	for (size_t i = 0; i < LENGTH(words); i++)
		ck_assert_str_eq(look_up(handles[i]), words[i]);
}
END_TEST

START_TEST(batch_that_does_not_fit_uses_up_nothing)
{
	OPEN_TABLE(.index_bits = 3, .generation_bits = 1);
	assert_status(insert_batch(9), HANTAB_EFULL);
	ck_assert(is_filled(handles, 9 * sizeof handles[0], 0));
	assert_holds_values(0);
	assert_ok(insert_batch(8));
	assert_holds_values(8);
}
END_TEST

START_TEST(batch_gets_eagain_only_if_collecting_would_make_room)
{
	OPEN_TABLE(.max_capacity = 4, .destructor = count_destruction, .flags = HANTAB_NO_THREAD);
	insert_value(10);
	assert_ok(hantab_remove(table, insert_value(11)));
	assert_status(insert_batch(4), HANTAB_EFULL);
	assert_status(insert_batch(3), HANTAB_EAGAIN);
	ck_assert_uint_eq(destructions_after_collect(), 1);
	assert_ok(insert_batch(3));
}
END_TEST

START_TEST(insert_many_refuses_missing_arguments)
{
	open_table(NULL);
	assert_status(hantab_insert_many(NULL, pointers, sizeof(void *), 1, handles),
		      HANTAB_EINVAL);
	assert_status(hantab_insert_many(table, NULL, sizeof(void *), 1, handles), HANTAB_EINVAL);
	assert_status(hantab_insert_many(table, pointers, sizeof(void *), 1, NULL), HANTAB_EINVAL);
	assert_holds_values(0);
}
END_TEST

START_TEST(get_many_answers_as_get_does)
{
	size_t live = 0;

	open_table(NULL);
	assert_ok(insert_batch(BATCH));
	for (size_t i = 0; i < BATCH; i += 3)
		assert_ok(hantab_remove(table, handles[i]));
	handles[3] = HANTAB_NONE;
	handles[6] = UINT64_MAX;
	hantab_read_lock();
	for (size_t count = 0; count < BATCH; count++) {
		size_t last = count ? count - 1 : 0;

		pointers[last] = pointers[count] = pointers;
		ck_assert_uint_eq(hantab_get_many(table, handles, count, pointers), live);
		ck_assert(!count || pointers[last] == hantab_get(table, handles[last]));
		ck_assert_ptr_eq(pointers[count], pointers);
		live += count % 3 != 0;
	}
	for (size_t i = 0; i < BATCH - 1; i++)
		expect(pointers[i] == (i % 3 ? &values[i] : NULL));
	hantab_read_unlock();
}
END_TEST

START_TEST(get_many_counts_a_live_null)
{
	open_table(NULL);
	assert_ok(hantab_insert(table, NULL, &handles[0]));
	hantab_read_lock();
	ck_assert_uint_eq(hantab_get_many(table, handles, 1, pointers), 1);
	hantab_read_unlock();
}
END_TEST

START_TEST(cleared_handles_stay_dead_and_storage_stays)
{
	OPEN_TABLE(.destructor = count_destruction);
	assert_ok(insert_batch(BATCH));
	uint64_t before = capacity();

	ck_assert_uint_eq(hantab_clear(table), BATCH);
	ck_assert_uint_eq(hantab_clear(table), 0);
	ck_assert_uint_eq(destructions_after_collect(), BATCH);
	for (size_t i = 0; i < BATCH; i++) {
		values[i].destructions = 0;
		insert_value(i);
	}
	for (size_t i = 0; i < BATCH; i++)
		expect(hantab_status_of(table, handles[i]) == HANTAB_ESTALE);
	ck_assert_uint_eq(capacity(), before);
}
END_TEST

static void clear_and_count(unsigned thread)
{
	(void)thread;
	successes += (unsigned)hantab_clear(table);
}

START_TEST(racing_clears_count_each_entry_once)
{
	OPEN_TABLE(.destructor = count_destruction);
	insert_values(VALUE_COUNT);
	run_threads(4, clear_and_count);
	ck_assert_uint_eq(successes, VALUE_COUNT);
	ck_assert_uint_eq(destructions_after_collect(), VALUE_COUNT);
}
END_TEST

Suite *batches_suite(void)
{
	return SUITE_OF("batches", insert_many_inserts_each_pointer,
			insert_many_copies_values_that_lie_side_by_side,
			batch_that_does_not_fit_uses_up_nothing,
			batch_gets_eagain_only_if_collecting_would_make_room,
			insert_many_refuses_missing_arguments, get_many_answers_as_get_does,
			get_many_counts_a_live_null, cleared_handles_stay_dead_and_storage_stays,
			racing_clears_count_each_entry_once);
}
