/* Inserting in two steps. */
#include "suites.h"

static hantab_ref prepare(void)
{
	hantab_ref ref;

	assert_ok(hantab_prepare(table, &ref));
	return ref;
}

START_TEST(prepared_entry_is_hidden_until_published)
{
	hantab_ref other;
	hantab_key key;
	void *out;

	OPEN_TABLE(.destructor = count_destruction);
	hantab_ref ref = prepare();
	hantab_handle handle = values[0].handle = ref.handle;

	assert_status(hantab_status_of(table, handle), HANTAB_EPENDING);
	assert_status(hantab_acquire(table, handle, &other), HANTAB_EPENDING);
	assert_status(hantab_own(table, handle, &key), HANTAB_EPENDING);
	assert_status(hantab_replace(table, handle, &values[1]), HANTAB_EPENDING);
	assert_status(hantab_modify(table, handle, increment, NULL), HANTAB_EPENDING);
	assert_status(hantab_copy_out(table, handle, &out, sizeof out), HANTAB_EPENDING);
	assert_status(hantab_take(table, handle, &out, sizeof out), HANTAB_EPENDING);
	assert_status(hantab_detach(table, handle, &out, sizeof out), HANTAB_EPENDING);
	ck_assert(!hantab_contains(table, handle) && !hantab_at(table, index_of(handle)));
	hantab_read_lock();
	ck_assert(!hantab_next(table, &(hantab_cursor){ 0 }));
	hantab_read_unlock();
	assert_holds_values(0);

	assert_ok(hantab_publish(&ref, &values[0]));
	assert_zeroed(ref);
	assert_holds_values(1);
}
END_TEST

START_TEST(value_is_built_in_zeroed_storage)
{
	OPEN_TABLE(.value_size = sizeof(uint64_t), .max_capacity = 1);
	assert_ok(hantab_remove(table, insert_number(UINT64_MAX)));
	assert_ok(hantab_collect(table));
	hantab_ref ref = prepare();
	hantab_handle handle = ref.handle;
	uint64_t *storage = ref.value;

	ck_assert_uint_eq(*storage, 0);
	*storage = handle;
	ck_assert_ptr_null(look_up(handle));
	assert_status(hantab_publish(&ref, storage), HANTAB_EINVAL);
	assert_ok(hantab_publish(&ref, NULL));
	ck_assert_ptr_eq(look_up(handle), storage);
	ck_assert_uint_eq(number_at(handle), handle);
}
END_TEST

START_TEST(release_cancels_and_frees_the_slot)
{
	OPEN_TABLE(.destructor = count_call, .max_capacity = 1);
	hantab_ref ref = prepare();
	hantab_ref refused = ref;
	hantab_handle handle = ref.handle;

	assert_status(hantab_prepare(table, &refused), HANTAB_EFULL);
	assert_zeroed(refused);
	assert_status(hantab_destroy(table), HANTAB_EBUSY);
	hantab_release(&ref);
	insert_value(0);
	assert_status(hantab_status_of(table, handle), HANTAB_ESTALE);
	ck_assert_uint_eq(destructions_after_collect(), 0);
}
END_TEST

START_TEST(publish_after_remove_or_clear_leaves_the_value_with_the_caller)
{
	OPEN_TABLE(.destructor = count_call, .max_capacity = 2);
	hantab_ref refs[] = { prepare(), prepare() };

	assert_ok(hantab_remove(table, refs[0].handle));
	ck_assert_uint_eq(hantab_clear(table), 0);
	for (size_t i = 0; i < LENGTH(refs); i++) {
		assert_status(hantab_publish(&refs[i], &values[i]), HANTAB_ESTALE);
		hantab_release(&refs[i]);
	}
	ck_assert_uint_eq(destructions_after_collect(), 0);
	insert_values(2);
	assert_holds_values(2);
}
END_TEST

START_TEST(prepared_and_plain_references_do_not_mix)
{
	hantab_ref plain;
	hantab_ref copy;

	open_table(NULL);
	hantab_ref prepared = prepare();

	assert_ok(hantab_acquire(table, insert_value(0), &plain));
	assert_status(hantab_publish(&plain, &values[1]), HANTAB_EINVAL);
	assert_status(hantab_ref_copy(&prepared, &copy), HANTAB_EINVAL);
	assert_status(hantab_publish(&copy, NULL), HANTAB_EINVAL);
	assert_status(hantab_publish(NULL, NULL), HANTAB_EINVAL);
	assert_status(hantab_prepare(NULL, &copy), HANTAB_EINVAL);
	assert_status(hantab_prepare(table, NULL), HANTAB_EINVAL);
	hantab_release(&plain);
	hantab_release(&prepared);
	assert_holds_values(1);
}
END_TEST

static hantab_ref loading[VALUE_COUNT];

static void publish_or_remove_every_value(unsigned thread)
{
	for (size_t i = 0; i < VALUE_COUNT; i++) {
		if (thread) {
			expect(hantab_remove(table, values[i].handle) == HANTAB_OK);
		} else {
			successes += hantab_publish(&loading[i], &values[i]) == HANTAB_OK;
			hantab_release(&loading[i]);
		}
	}
}

START_TEST(publish_racing_remove_destroys_only_what_was_published)
{
	OPEN_TABLE(.destructor = count_destruction);
	for (size_t i = 0; i < VALUE_COUNT; i++) {
		loading[i] = prepare();
		values[i].handle = loading[i].handle;
	}
	run_threads(2, publish_or_remove_every_value);
	ck_assert_uint_eq(destructions_after_collect(), successes);
	assert_holds_values(0);
}
END_TEST

Suite *prepare_suite(void)
{
	return SUITE_OF("prepare", prepared_entry_is_hidden_until_published,
			value_is_built_in_zeroed_storage, release_cancels_and_frees_the_slot,
			publish_after_remove_or_clear_leaves_the_value_with_the_caller,
			prepared_and_plain_references_do_not_mix,
			publish_racing_remove_destroys_only_what_was_published);
}
