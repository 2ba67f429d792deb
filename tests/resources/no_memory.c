/* Each test lets the first N allocations of a call succeed, for every N that is too few. */
#include "suites.h"
#include "system.h"

enum {
	ENOUGH = 100000
};

START_TEST(create_without_memory_returns_no_table)
{
	const hantab_options options = { .name = "starved",
					 .initial_capacity = ENOUGH,
					 .destructor = count_destruction };
	unsigned allowed = 0;

	for (;; allowed++) {
		hantab *created = (hantab *)values;

		limit_allocations(allowed);
		hantab_status status = hantab_create(&options, &created);

		if (!unlimit_allocations()) {
			assert_ok(status);
			table = created;
			break;
		}
		assert_status(status, HANTAB_ENOMEM);
		ck_assert_ptr_null(created);
		ck_assert_uint_eq(threads_started, threads_joined);
	}
	ck_assert_uint_gt(allowed, 0);
	ck_assert_uint_ge(capacity(), ENOUGH);
}
END_TEST

/* Returns how often the insert failed before it had enough. */
static unsigned insert_with_ever_more_memory(size_t index)
{
	for (unsigned allowed = 0;; allowed++) {
		hantab_handle handle = ONE_GENERATION;

		limit_allocations(allowed);
		hantab_status status = hantab_insert(table, &values[index], &handle);

		if (!unlimit_allocations()) {
			assert_ok(status);
			values[index].handle = handle;
			return allowed;
		}
		assert_status(status, HANTAB_ENOMEM);
		ck_assert_uint_eq(handle, HANTAB_NONE);
		assert_holds_values(index);
	}
}

START_TEST(insert_without_memory_loses_no_entry)
{
	unsigned failures = 0;

	OPEN_TABLE(.destructor = count_destruction);
	for (size_t i = 0; i < VALUE_COUNT; i++)
		failures += insert_with_ever_more_memory(i);
	ck_assert_uint_gt(failures, 0);
	assert_holds_values(VALUE_COUNT);
}
END_TEST

START_TEST(reserve_without_memory_loses_no_entry)
{
	unsigned allowed = 0;

	open_table(NULL);
	insert_values(10);
	for (;; allowed++) {
		limit_allocations(allowed);
		hantab_status status = hantab_reserve(table, ENOUGH);
		bool refused = unlimit_allocations();

		assert_status(status, refused ? HANTAB_ENOMEM : HANTAB_OK);
		assert_holds_values(10);
		if (!refused)
			break;
	}
	ck_assert_uint_gt(allowed, 0);
	ck_assert_uint_ge(capacity(), ENOUGH);
}
END_TEST

START_TEST(table_with_room_needs_no_memory)
{
	hantab_handle handle;
	hantab_ref ref;

	OPEN_TABLE(.initial_capacity = 11, .destructor = count_destruction);
	insert_values(10);

	limit_allocations(0);
	expect(hantab_insert(table, &values[10], &handle) == HANTAB_OK);
	expect(hantab_acquire(table, handle, &ref) == HANTAB_OK);
	expect(hantab_remove(table, handle) == HANTAB_OK);
	hantab_release(&ref);
	expect(hantab_collect(table) == HANTAB_OK);
	expect(destroy_checked(table) == HANTAB_OK);
	table = NULL;
	ck_assert(!unlimit_allocations());
	ck_assert_uint_eq(destructions, 11);
}
END_TEST

Suite *no_memory_suite(void)
{
	return SUITE_OF("no_memory", create_without_memory_returns_no_table,
			insert_without_memory_loses_no_entry, reserve_without_memory_loses_no_entry,
			table_with_room_needs_no_memory);
}
