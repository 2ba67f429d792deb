/* Destructors that call back into the library. */
#include "suites.h"

/* For values[2]: looks at values[0], removes values[1] and inserts values[3]. */
static void use_own_table(void *value, hantab_handle handle, void *context)
{
	if (value == &values[2]) {
		hantab_ref ref;

		expect(hantab_status_of(table, handle) == HANTAB_ESTALE);
		expect(look_up(values[0].handle) == &values[0]);
		expect(hantab_acquire(table, values[0].handle, &ref) == HANTAB_OK);
		hantab_release(&ref);
		expect(hantab_remove(table, values[1].handle) == HANTAB_OK);
		expect(hantab_insert(table, &values[3], &values[3].handle) == HANTAB_OK);
	}
	count_destruction(value, handle, context);
}

START_TEST(destructor_may_use_its_own_table)
{
	OPEN_TABLE(.destructor = use_own_table);
	insert_values(3);
	assert_ok(hantab_remove(table, values[2].handle));
	wait_for(&destructions, 2);
	ck_assert_ptr_eq(look_up(values[3].handle), &values[3]);
	ck_assert_uint_eq(hantab_count(table), 2);
}
END_TEST

static void insert_successor(void *value, hantab_handle handle, void *context)
{
	struct value *next = (struct value *)value + 1;

	if (next < &values[100])
		expect(hantab_insert(table, next, &next->handle) == HANTAB_OK);
	count_destruction(value, handle, context);
}

START_TEST(destroy_destroys_what_destructors_insert)
{
	OPEN_TABLE(.destructor = insert_successor);
	insert_value(0);
	close_table();
	ck_assert_uint_eq(destructions, 100);
}
END_TEST

static void try_to_wait(void *value, hantab_handle handle, void *other_table)
{
	expect(hantab_collect(table) == HANTAB_EDEADLK);
	expect(hantab_collect(other_table) == HANTAB_EDEADLK);
	expect(hantab_destroy(table) == HANTAB_EDEADLK);
	count_destruction(value, handle, NULL);
}

START_TEST(destructor_may_not_collect_or_destroy_its_table)
{
	hantab *other;

	assert_ok(hantab_create(NULL, &other));
	OPEN_TABLE(.destructor = try_to_wait, .context = other);
	insert_values(2);
	assert_ok(hantab_remove(table, values[1].handle));
	wait_for(&destructions, 1);
	assert_holds_values(1);
	close_table();
	ck_assert_uint_eq(destructions, 2);
	assert_ok(destroy_checked(other));
}
END_TEST

static void destroy_subtable(void *subtable, hantab_handle handle, void *context)
{
	(void)handle;
	(void)context;
	expect(destroy_checked(subtable) == HANTAB_OK);
}

/* The subtable holds values[first], and has just lost the value after it. */
static hantab_handle insert_subtable(size_t first)
{
	hantab *subtable;
	hantab_handle handle;

	assert_ok(hantab_create(&(hantab_options){ .destructor = count_destruction }, &subtable));
	assert_ok(hantab_insert(subtable, &values[first], &handle));
	assert_ok(hantab_insert(subtable, &values[first + 1], &handle));
	assert_ok(hantab_remove(subtable, handle));
	assert_ok(hantab_insert(table, subtable, &handle));
	return handle;
}

START_TEST(destructor_may_destroy_another_table_wherever_it_runs)
{
	OPEN_TABLE(.destructor = destroy_subtable);
	assert_ok(hantab_remove(table, insert_subtable(0)));
	wait_for(&destructions, 2);

	assert_ok(hantab_remove(table, insert_subtable(2)));
	assert_ok(hantab_collect(table));
	ck_assert_uint_eq(destructions, 4);

	insert_subtable(4);
	close_table();
	ck_assert_uint_eq(destructions, 6);
}
END_TEST

enum {
	LONG_CHAIN = 1000 * 1000,
	SHORT_CHAIN = 1000
};

/* Each entry's value points at the handle of the next; the last one's at HANTAB_NONE. */
static hantab_handle chain[LONG_CHAIN + 1];

static void remove_next(void *next, hantab_handle handle, void *context)
{
	static _Thread_local unsigned depth;
	hantab_handle next_handle = *(hantab_handle *)next;

	(void)handle;
	(void)context;
	expect(++depth == 1);
	if (next_handle != HANTAB_NONE) {
		hantab_status status = hantab_remove(table, next_handle);

		/* Destroy may have got there first. */
		expect(status == HANTAB_OK || status == HANTAB_ESTALE);
	}
	depth--;
	destructions++;
}

static void open_chain(size_t length, bool in_slot_order)
{
	OPEN_TABLE(.destructor = remove_next);
	chain[length] = HANTAB_NONE;
	for (size_t i = 0; i < length; i++) {
		size_t link = in_slot_order ? i : length - 1 - i;

		expect(hantab_insert(table, &chain[link + 1], &chain[link]) == HANTAB_OK);
	}
}

START_TEST(chain_of_destructors_unwinds_with_no_further_call)
{
	open_chain(SHORT_CHAIN, true);
	assert_ok(hantab_remove(table, chain[0]));
	wait_for(&destructions, SHORT_CHAIN);
	ck_assert_uint_eq(hantab_count(table), 0);
}
END_TEST

START_TEST(destroy_gets_through_a_chain_of_a_million)
{
	open_chain(LONG_CHAIN, true);
	close_table();
	ck_assert_uint_eq(destructions, LONG_CHAIN);
}
END_TEST

START_TEST(destroy_overtakes_a_backward_chain_that_is_unwinding)
{
	open_chain(LONG_CHAIN, false);
	assert_ok(hantab_remove(table, chain[0]));
	wait_for(&destructions, 1);
	close_table();
	ck_assert_uint_eq(destructions, LONG_CHAIN);
}
END_TEST

static hantab_ref prepared, kept;

/* values[2] removes values[1], which trades the hold that destroy has found for an earlier one. */
static void move_hold_back(void *value, hantab_handle handle, void *context)
{
	if (value == &values[2])
		expect(hantab_remove(table, values[1].handle) == HANTAB_OK);
	if (value == &values[1]) {
		hantab_release(&prepared);
		expect(hantab_acquire(table, values[0].handle, &kept) == HANTAB_OK);
	}
	count_destruction(value, handle, context);
}

START_TEST(destroy_notices_a_reference_that_a_destructor_took_on_an_earlier_slot)
{
	OPEN_TABLE(.destructor = move_hold_back, .flags = HANTAB_NO_THREAD);
	insert_values(3);
	assert_ok(hantab_prepare(table, &prepared));
	assert_ok(hantab_remove(table, values[2].handle));
	assert_status(hantab_destroy(table), HANTAB_EBUSY);
	assert_holds_values(1);
	hantab_release(&kept);
}
END_TEST

static void hold_the_next(void *value, hantab_handle handle, void *context)
{
	if (value == &values[0])
		expect(hantab_acquire(table, values[1].handle, &kept) == HANTAB_OK);
	count_destruction(value, handle, context);
}

START_TEST(destroy_stops_at_a_reference_that_its_own_destructors_took)
{
	OPEN_TABLE(.destructor = hold_the_next);
	insert_values(2);
	assert_status(hantab_destroy(table), HANTAB_EBUSY);
	ck_assert_uint_eq(values[1].destructions, 0);
	hantab_release(&kept);
	close_table();
	ck_assert_uint_eq(destructions, 2);
}
END_TEST

static hantab_ref next_of[SHORT_CHAIN];

static void release_the_next(void *value, hantab_handle handle, void *context)
{
	hantab_release(&next_of[(struct value *)value - values]);
	count_destruction(value, handle, context);
}

START_TEST(destroy_gets_through_removed_values_that_hold_each_other)
{
	OPEN_TABLE(.destructor = release_the_next, .flags = HANTAB_NO_THREAD);
	insert_values(SHORT_CHAIN);
	for (size_t i = 1; i < SHORT_CHAIN; i++)
		expect(hantab_acquire(table, values[i].handle, &next_of[i - 1]) == HANTAB_OK);
	hantab_clear(table);
	close_table();
	ck_assert_uint_eq(destructions, SHORT_CHAIN);
}
END_TEST

Suite *callbacks_suite(void)
{
	return SUITE_OF("callbacks", destructor_may_use_its_own_table,
			destroy_destroys_what_destructors_insert,
			destructor_may_not_collect_or_destroy_its_table,
			destructor_may_destroy_another_table_wherever_it_runs,
			chain_of_destructors_unwinds_with_no_further_call,
			destroy_gets_through_a_chain_of_a_million,
			destroy_overtakes_a_backward_chain_that_is_unwinding,
			destroy_notices_a_reference_that_a_destructor_took_on_an_earlier_slot,
			destroy_stops_at_a_reference_that_its_own_destructors_took,
			destroy_gets_through_removed_values_that_hold_each_other);
}
