/* Owner keys. */
#include "suites.h"

static hantab_key own(hantab_handle handle)
{
	hantab_key key;

	assert_ok(hantab_own(table, handle, &key));
	return key;
}

START_TEST(owned_handle_reads_but_cannot_change_or_free)
{
	hantab_key second;
	hantab_ref ref;
	void *out;

	OPEN_TABLE(.destructor = count_destruction);
	hantab_key key = own(insert_value(0));

	ck_assert(key.value == &values[0] && key.handle == values[0].handle && key.table == table);
	assert_status(hantab_remove(table, key.handle), HANTAB_EOWNED);
	assert_status(hantab_take(table, key.handle, &out, sizeof out), HANTAB_EOWNED);
	assert_status(hantab_detach(table, key.handle, &out, sizeof out), HANTAB_EOWNED);
	assert_status(hantab_replace(table, key.handle, &values[1]), HANTAB_EOWNED);
	assert_status(hantab_modify(table, key.handle, increment, NULL), HANTAB_EOWNED);
	second = key;
	assert_status(hantab_own(table, key.handle, &second), HANTAB_EOWNED);
	assert_zeroed(second);
	ck_assert_uint_eq(hantab_clear(table), 0);
	assert_ok(hantab_copy_out(table, key.handle, &out, sizeof out));
	assert_ok(hantab_acquire(table, key.handle, &ref));
	hantab_release(&ref);
	assert_holds_values(1);
	close_table();
	ck_assert_uint_eq(destructions, 1);
}
END_TEST

START_TEST(key_modifies_and_takes)
{
	uint64_t out;

	OPEN_TABLE(.value_size = sizeof out, .destructor = count_call);
	hantab_key key = own(insert_number(41));

	assert_ok(hantab_key_modify(&key, increment, NULL));
	ck_assert_uint_eq(*(uint64_t *)key.value, 42);
	assert_ok(hantab_key_take(&key, &out, sizeof out));
	ck_assert_uint_eq(out, 42);
	assert_zeroed(key);
	ck_assert_uint_eq(destructions_after_collect(), 0);
}
END_TEST

static void assert_key_is_refused(hantab_key *key, hantab_status status)
{
	void *out;

	assert_status(hantab_key_modify(key, increment, NULL), status);
	assert_status(hantab_key_take(key, &out, sizeof out), status);
	assert_status(hantab_key_remove(key), status);
}

START_TEST(used_key_and_its_copy_cannot_touch_the_next_owner)
{
	OPEN_TABLE(.destructor = count_destruction, .max_capacity = 1);
	hantab_key key = own(insert_value(0));
	hantab_key leftover = key;

	assert_ok(hantab_key_remove(&key));
	assert_zeroed(key);
	ck_assert_uint_eq(destructions_after_collect(), 1);
	own(insert_value(1));
	assert_key_is_refused(NULL, HANTAB_EINVAL);
	assert_key_is_refused(&key, HANTAB_EINVAL);
	assert_key_is_refused(&leftover, HANTAB_ESTALE);
	ck_assert_ptr_eq(look_up(values[1].handle), &values[1]);
}
END_TEST

START_TEST(refused_key_take_leaves_the_key_usable)
{
	hantab_ref ref;
	void *out;

	OPEN_TABLE(.destructor = count_destruction);
	assert_ok(hantab_acquire(table, insert_value(0), &ref));
	hantab_key key = own(ref.handle);

	assert_status(hantab_key_take(&key, &out, 1), HANTAB_EINVAL);
	assert_status(hantab_key_take(&key, &out, sizeof out), HANTAB_EBUSY);
	hantab_read_lock();
	assert_status(hantab_key_take(&key, &out, sizeof out), HANTAB_EDEADLK);
	hantab_read_unlock();
	assert_ok(hantab_key_remove(&key));
	ck_assert_uint_eq(destructions_after_collect(), 0);
	hantab_release(&ref);
	ck_assert_uint_eq(destructions_after_collect(), 1);
}
END_TEST

static void try_to_own(void *value, void *arg)
{
	hantab_key key;

	(void)arg;
	expect(hantab_own(table, ((struct value *)value)->handle, &key) == HANTAB_EBUSY);
}

START_TEST(own_refuses_an_entry_that_is_busy_or_gone)
{
	hantab_key key;

	open_table(NULL);
	assert_ok(hantab_modify(table, insert_value(0), try_to_own, NULL));
	assert_status(hantab_own(NULL, values[0].handle, &key), HANTAB_EINVAL);
	assert_status(hantab_own(table, values[0].handle, NULL), HANTAB_EINVAL);
	assert_status(hantab_own(table, HANTAB_NONE, &key), HANTAB_EUNKNOWN);
	assert_ok(hantab_remove(table, values[0].handle));
	assert_status(hantab_own(table, values[0].handle, &key), HANTAB_ESTALE);
}
END_TEST

START_TEST(key_after_a_replace_holds_the_new_value)
{
	OPEN_TABLE(.destructor = count_destruction);
	assert_ok(hantab_replace(table, insert_value(0), &values[1]));
	ck_assert_uint_eq(destructions_after_collect(), 1);
	ck_assert_ptr_eq(own(values[0].handle).value, &values[1]);
}
END_TEST

static void own_or_remove_every_value(unsigned thread)
{
	for (size_t i = 0; i < VALUE_COUNT; i++) {
		hantab_key key;

		if (thread % 2)
			successes += hantab_own(table, values[i].handle, &key) == HANTAB_OK;
		else
			hantab_remove(table, values[i].handle);
	}
}

START_TEST(own_racing_remove_has_one_winner)
{
	OPEN_TABLE(.destructor = count_destruction);
	insert_values(VALUE_COUNT);
	run_threads(4, own_or_remove_every_value);
	ck_assert_uint_eq(hantab_count(table), successes);
	ck_assert_uint_eq(destructions_after_collect(), VALUE_COUNT - successes);
}
END_TEST

Suite *keys_suite(void)
{
	return SUITE_OF("keys", owned_handle_reads_but_cannot_change_or_free,
			key_modifies_and_takes, used_key_and_its_copy_cannot_touch_the_next_owner,
			refused_key_take_leaves_the_key_usable,
			own_refuses_an_entry_that_is_busy_or_gone,
			key_after_a_replace_holds_the_new_value, own_racing_remove_has_one_winner);
}
