/* Several entries under their locks at once. */
#include "../support/background.h"
#include "../support/gate.h"
#include "suites.h"

enum {
	THREADS = 4,
	ACCOUNTS = 3,
	TRADES = 5000
};

static hantab_handle handles[HANTAB_MODIFY_MAX + 1];

static void open_with_numbers(size_t count)
{
	OPEN_TABLE(.value_size = sizeof(uint64_t), .destructor = count_call);
	for (size_t i = 0; i < count; i++)
		handles[i] = insert_number(i);
}

static void count_change(void *const *entries, void *arg)
{
	(void)entries;
	(void)arg;
	successes++;
}

static void expect_own_values(void *const *entries, void *given)
{
	for (size_t i = 0; i < HANTAB_MODIFY_MAX; i++)
		expect(*(uint64_t *)entries[i] == index_of(((hantab_handle *)given)[i]));
	successes++;
}

START_TEST(values_come_in_the_order_of_the_handles)
{
	hantab_handle shuffled[HANTAB_MODIFY_MAX];

	open_with_numbers(HANTAB_MODIFY_MAX);
	for (size_t i = 0; i < HANTAB_MODIFY_MAX; i++)
		shuffled[i] = handles[i * 27 % HANTAB_MODIFY_MAX];
	assert_ok(hantab_modify_many(table, shuffled, HANTAB_MODIFY_MAX, expect_own_values,
				     shuffled));
	ck_assert_uint_eq(successes, 1);
}
END_TEST

START_TEST(bad_arguments_run_no_change)
{
	open_with_numbers(LENGTH(handles));
	assert_status(hantab_modify_many(NULL, handles, 1, count_change, NULL), HANTAB_EINVAL);
	assert_status(hantab_modify_many(table, NULL, 1, count_change, NULL), HANTAB_EINVAL);
	assert_status(hantab_modify_many(table, handles, 1, NULL, NULL), HANTAB_EINVAL);
	assert_status(hantab_modify_many(table, handles, LENGTH(handles), count_change, NULL),
		      HANTAB_EINVAL);
	handles[1] = handles[0] + ONE_GENERATION;
	handles[2] = handles[0];
	assert_status(hantab_modify_many(table, handles, 3, count_change, NULL), HANTAB_EINVAL);
	ck_assert_uint_eq(successes, 0);
	assert_ok(hantab_modify_many(table, NULL, 0, count_change, NULL));
	ck_assert_uint_eq(successes, 1);
}
END_TEST

/* The fixture checks that no entry is left locked. */
static void assert_second_gives(hantab_handle second, hantab_status status)
{
	assert_status(hantab_modify_many(table, (hantab_handle[]){ handles[0], second }, 2,
					 count_change, NULL),
		      status);
	ck_assert_uint_eq(successes, 0);
}

START_TEST(entry_that_cannot_be_had_gives_its_status)
{
	hantab_ref ref;
	hantab_key key;

	open_with_numbers(3);
	assert_ok(hantab_remove(table, handles[1]));
	assert_second_gives(handles[1], HANTAB_ESTALE);
	assert_ok(hantab_own(table, handles[2], &key));
	assert_second_gives(handles[2], HANTAB_EOWNED);
	assert_second_gives(HANTAB_NONE, HANTAB_EUNKNOWN);
	assert_ok(hantab_prepare(table, &ref));
	assert_second_gives(ref.handle, HANTAB_EPENDING);
	hantab_release(&ref);
}
END_TEST

static void lock_again(void *const *entries, void *arg)
{
	(void)entries;
	(void)arg;
	expect(hantab_modify(table, handles[2], increment, NULL) == HANTAB_EDEADLK);
	expect(hantab_modify_many(table, &handles[2], 1, count_change, NULL) == HANTAB_EDEADLK);
	expect(hantab_modify_many(table, NULL, 0, count_change, NULL) == HANTAB_EDEADLK);
	expect(hantab_collect(table) == HANTAB_EDEADLK);
}

START_TEST(change_may_not_lock_or_wait)
{
	open_with_numbers(3);
	assert_ok(hantab_modify_many(table, handles, 2, lock_again, NULL));
	ck_assert_uint_eq(successes, 0);
}
END_TEST

static void wait_at_gate(void *value, void *arg)
{
	(void)value;
	(void)arg;
	pass_gate();
}

static hantab_status hold_second(void)
{
	return hantab_modify(table, handles[1], wait_at_gate, NULL);
}

static hantab_status modify_both(void)
{
	return hantab_modify_many(table, handles, 2, count_change, NULL);
}

START_TEST(entry_that_dies_while_a_later_one_is_awaited_is_stale)
{
	struct background_call holder, both;

	open_with_numbers(2);
	gate_is_closed = true;
	start_call(&holder, hold_second);
	wait_for(&gate_arrivals, 1);
	start_call(&both, modify_both);
	/* It waits for the lock with a reference, and has the first by then. */
	wait_until(hantab_describe_references(table, NULL, 0) > 0);
	assert_ok(hantab_remove(table, handles[0]));
	gate_is_closed = false;
	assert_ok(finish_call(&holder));
	assert_status(finish_call(&both), HANTAB_ESTALE);
	ck_assert_uint_eq(successes, 0);
	ck_assert_uint_eq(destructions_after_collect(), 1);
}
END_TEST

static void replace_both(void *const *entries, void *arg)
{
	(void)entries;
	(void)arg;
	for (size_t i = 0; i < 2; i++)
		expect(hantab_replace(table, values[i].handle, &values[2 + i]) == HANTAB_OK);
	wait_for_library_to_catch_up();
	expect(destructions == 0);
}

START_TEST(values_outlast_a_replace_during_their_change)
{
	OPEN_TABLE(.destructor = count_destruction);
	for (size_t i = 0; i < 2; i++)
		handles[i] = insert_value(i);
	assert_ok(hantab_modify_many(table, handles, 2, replace_both, NULL));
	ck_assert_uint_eq(destructions_after_collect(), 2);
}
END_TEST

static void pay_one(void *const *accounts, void *arg)
{
	(void)arg;
	--*(uint64_t *)accounts[0];
	++*(uint64_t *)accounts[1];
}

/* Odd threads go round the other way, so that the payments cancel out. */
static void trade(unsigned thread)
{
	for (size_t i = 0; i < TRADES; i++) {
		hantab_handle pair[2];

		pair[thread % 2] = handles[i % ACCOUNTS];
		pair[1 - thread % 2] = handles[(i + 1) % ACCOUNTS];
		expect(hantab_modify_many(table, pair, 2, pay_one, NULL) == HANTAB_OK);
	}
}

START_TEST(trades_in_opposite_orders_neither_deadlock_nor_lose_anything)
{
	open_with_numbers(ACCOUNTS);
	run_threads(THREADS, trade);
	for (size_t i = 0; i < ACCOUNTS; i++)
		ck_assert_uint_eq(number_at(handles[i]), i);
}
END_TEST

Suite *modify_many_suite(void)
{
	return SUITE_OF("modify_many", values_come_in_the_order_of_the_handles,
			bad_arguments_run_no_change, entry_that_cannot_be_had_gives_its_status,
			change_may_not_lock_or_wait,
			entry_that_dies_while_a_later_one_is_awaited_is_stale,
			values_outlast_a_replace_during_their_change,
			trades_in_opposite_orders_neither_deadlock_nor_lose_anything);
}
