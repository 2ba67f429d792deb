/* Tables that store copies. */
#include "../support/gate.h"
#include "../support/waits.h"
#include "suites.h"

#include <string.h>

enum {
	LARGEST = 5000,
	COPIES = 200
};

static hantab_handle insert_filled(size_t size, int filler)
{
	static unsigned char bytes[LARGEST];
	hantab_handle handle;

	memset(bytes, filler, size);
	assert_ok(hantab_insert_copy(table, bytes, size, &handle));
	return handle;
}

static void assert_copies_are_aligned_and_apart(size_t size, size_t asked, size_t align)
{
	hantab_handle handles[COPIES];
	size_t good = 0;

	OPEN_TABLE(.value_size = size, .value_align = asked);
	for (int i = 0; i < COPIES; i++)
		handles[i] = insert_filled(size, i);
	for (int i = 0; i < COPIES; i += 2) {
		assert_ok(hantab_remove(table, handles[i]));
		assert_ok(hantab_collect(table));
		handles[i] = insert_filled(size, i);
	}
	for (int i = 0; i < COPIES; i++) {
		const void *copy = look_up(handles[i]);

		good += copy && (uintptr_t)copy % align == 0 && is_filled(copy, size, i);
	}
	ck_assert_msg(good == COPIES, "size %zu, alignment %zu: %zu good", size, asked, good);
	close_table();
}

START_TEST(copies_work_at_any_size_and_alignment)
{
	static const size_t sizes[] = { 1, 2, 3, 7, 8, 9, 16, 24, 63, 64, 65, 1000, LARGEST };
	static const size_t alignments[] = { 1, 2, 8, 16, 64, 4096, 16384 };

	for (size_t i = 0; i < LENGTH(sizes); i++) {
		for (size_t j = 0; j < LENGTH(alignments); j++)
			assert_copies_are_aligned_and_apart(sizes[i], alignments[j], alignments[j]);
	}
}
END_TEST

START_TEST(default_alignment_suits_any_type_of_that_size)
{
	for (size_t size = 1; size <= 48; size++) {
		size_t align = _Alignof(max_align_t);

		while (size % align)
			align /= 2;
		assert_copies_are_aligned_and_apart(size, 0, align);
	}
}
END_TEST

START_TEST(copy_never_moves_as_the_table_grows)
{
	OPEN_TABLE(.value_size = sizeof(uint64_t));
	hantab_handle first = insert_number(42);
	uint64_t *address = look_up(first);

	for (uint64_t i = 0; i < 20000; i++)
		insert_number(i);
	ck_assert_ptr_eq(look_up(first), address);
	ck_assert_uint_eq(*address, 42);
}
END_TEST

START_TEST(removed_copy_outlasts_its_readers)
{
	OPEN_TABLE(.value_size = sizeof(uint64_t));
	hantab_handle handle = insert_number(UINT64_MAX);

	hantab_read_lock();
	const uint64_t *copy = hantab_get(table, handle);

	assert_ok(hantab_remove(table, handle));
	wait_until(hantab_stat(table, HANTAB_STAT_UNCOLLECTED) == 0 || grace_period_is_stalled());
	for (uint64_t i = 0; i < 200; i++)
		insert_number(i);
	ck_assert_uint_eq(*copy, UINT64_MAX);
	hantab_read_unlock();
}
END_TEST

START_TEST(removed_copys_slot_returns_with_no_further_call)
{
	uint64_t number = 2;
	hantab_handle handle;
	hantab_status status;

	OPEN_TABLE(.value_size = sizeof number, .max_capacity = 1);
	assert_ok(hantab_remove(table, insert_number(1)));
	wait_until((status = hantab_insert_copy(table, &number, sizeof number, &handle)) !=
		   HANTAB_EAGAIN);
	assert_ok(status);
}
END_TEST

static void expect_own_address(void *value, hantab_handle handle, void *context)
{
	hantab_ref *ref = context;

	expect(value == ref->value && handle == ref->handle && *(uint64_t *)value == 42);
	destructions++;
}

START_TEST(destructor_gets_the_copy_in_place)
{
	static hantab_ref expected;

	OPEN_TABLE(.value_size = sizeof(uint64_t), .destructor = expect_own_address,
		   .context = &expected);
	expected.handle = insert_number(42);
	expected.value = look_up(expected.handle);
	assert_ok(hantab_remove(table, expected.handle));
	ck_assert_uint_eq(destructions_after_collect(), 1);
}
END_TEST

START_TEST(wrong_size_or_kind_is_refused)
{
	uint64_t numbers[2] = { 0 };
	hantab_handle refused = 1;

	OPEN_TABLE(.value_size = sizeof(uint64_t));
	hantab_handle handle = insert_number(42);

	assert_status(hantab_insert(table, numbers, &refused), HANTAB_EINVAL);
	assert_zeroed(refused);
	assert_status(hantab_replace(table, handle, numbers), HANTAB_EINVAL);
	for (size_t size = 0; size <= sizeof numbers; size++) {
		if (size == sizeof(uint64_t))
			continue;
		assert_status(hantab_insert_copy(table, numbers, size, &refused), HANTAB_EINVAL);
		assert_status(hantab_insert_many(table, numbers, size, 1, &refused), HANTAB_EINVAL);
		assert_status(hantab_copy_out(table, handle, numbers, size), HANTAB_EINVAL);
		assert_status(hantab_take(table, handle, numbers, size), HANTAB_EINVAL);
		assert_status(hantab_detach(table, handle, numbers, size), HANTAB_EINVAL);
	}
	assert_zeroed(numbers);
	ck_assert_uint_eq(number_at(handle), 42);
	ck_assert_uint_eq(hantab_count(table), 1);
	close_table();

	open_table(NULL);
	assert_status(hantab_insert_copy(table, numbers, sizeof(void *), &refused), HANTAB_EINVAL);
}
END_TEST

START_TEST(missing_argument_is_refused)
{
	uint64_t number = 0;
	hantab_handle handle;

	OPEN_TABLE(.value_size = sizeof number);
	assert_status(hantab_insert_copy(NULL, &number, sizeof number, &handle), HANTAB_EINVAL);
	assert_status(hantab_insert_copy(table, NULL, sizeof number, &handle), HANTAB_EINVAL);
	assert_status(hantab_insert_copy(table, &number, sizeof number, NULL), HANTAB_EINVAL);
	ck_assert_uint_eq(hantab_count(table), 0);
}
END_TEST

START_TEST(value_may_be_larger_than_a_page_of_the_table)
{
	static unsigned char large[8 << 20];
	hantab_handle handles[2];

	OPEN_TABLE(.value_size = sizeof large);
	for (size_t i = 0; i < LENGTH(handles); i++) {
		memset(large, (int)i + 1, sizeof large);
		assert_ok(hantab_insert_copy(table, large, sizeof large, &handles[i]));
	}
	for (size_t i = 0; i < LENGTH(handles); i++) {
		assert_ok(hantab_copy_out(table, handles[i], large, sizeof large));
		ck_assert(is_filled(large, sizeof large, (int)i + 1));
	}
}
END_TEST

static void stop_at_gate(void *value, hantab_handle handle, void *context)
{
	(void)value;
	(void)handle;
	(void)context;
	pass_gate();
}

static void churn_numbers(unsigned count)
{
	for (unsigned i = 0; i < count; i++)
		expect(hantab_remove(table, insert_number(i)) == HANTAB_OK);
}

START_TEST(busy_inserter_reclaims_for_itself_but_never_under_a_reader)
{
	hantab_options options = { .destructor = stop_at_gate };
	const unsigned inserts = 10000;
	hantab_handle handle;
	hantab *other;

	/* This keeps the library's threads away until the standby takes over. */
	gate_is_closed = true;
	assert_ok(hantab_create(&options, &other));
	assert_ok(hantab_insert(other, NULL, &handle));
	assert_ok(hantab_remove(other, handle));
	wait_for(&gate_arrivals, 1);

	OPEN_TABLE(.value_size = sizeof(uint64_t));
	hantab_read_lock();
	churn_numbers(inserts);
	ck_assert_uint_eq(hantab_stat(table, HANTAB_STAT_UNCOLLECTED), inserts);
	hantab_read_unlock();
	churn_numbers(inserts);
	ck_assert_uint_lt(hantab_stat(table, HANTAB_STAT_UNCOLLECTED), 2 * inserts);
	gate_is_closed = false;
	assert_ok(destroy_checked(other));
}
END_TEST

Suite *value_tables_suite(void)
{
	return SUITE_OF("value_tables", copies_work_at_any_size_and_alignment,
			default_alignment_suits_any_type_of_that_size,
			copy_never_moves_as_the_table_grows, removed_copy_outlasts_its_readers,
			removed_copys_slot_returns_with_no_further_call,
			destructor_gets_the_copy_in_place, wrong_size_or_kind_is_refused,
			missing_argument_is_refused, value_may_be_larger_than_a_page_of_the_table,
			busy_inserter_reclaims_for_itself_but_never_under_a_reader);
}
