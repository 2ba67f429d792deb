/* Tables in the caller's memory. */
#include "suites.h"
#include "system.h"

#include <string.h>

enum {
	SLOTS = 70,
	GUARD = 256,
	GUARD_BYTE = 0xa5,
	LARGEST = 100
};

_Static_assert(HANTAB_MEMORY_SIZE(1000, 0, 0) <= 2048 + 1000 * 40, "the size is tight");
_Static_assert(HANTAB_MEMORY_SIZE(1, SIZE_MAX, 0) == SIZE_MAX, "a huge value overflows");
_Static_assert(HANTAB_MEMORY_SIZE(1, 8, SIZE_MAX / 2 + 1) == SIZE_MAX, "so does an alignment");
_Static_assert(HANTAB_MEMORY_SIZE(UINT32_MAX, SIZE_MAX / 1024, 0) == SIZE_MAX, "and a product");
_Static_assert(HANTAB_MEMORY_SIZE(UINT64_C(1) << 32, 0, 0) > UINT32_MAX - 1, "nothing is cut");

static unsigned char arena[HANTAB_MEMORY_SIZE(SLOTS, LARGEST, 256) + 3 * GUARD];

/* Uses expect, which does not allocate. */
static void fill_and_empty(const hantab_options *options)
{
	static const unsigned char zeros[LARGEST];
	size_t size = options->value_size ? options->value_size : sizeof(void *);
	size_t align = options->value_align ? options->value_align : 1;
	hantab_handle handle;

	expect(hantab_create(options, &table) == HANTAB_OK && capacity() == options->max_capacity);
	for (int round = 0; round < 2; round++) {
		for (uint64_t i = 0; i < options->max_capacity; i++) {
			expect(hantab_insert_many(table, zeros, size, 1, &handle) == HANTAB_OK);
			expect((uintptr_t)look_up(handle) % align == 0);
		}
		expect(hantab_insert_many(table, zeros, size, 1, &handle) == HANTAB_EFULL);
		expect(hantab_clear(table) == options->max_capacity);
		expect(hantab_collect(table) == HANTAB_OK);
	}
	expect(destroy_checked(table) == HANTAB_OK);
	table = NULL;
}

static void assert_stays_in_its_memory(hantab_options options, size_t offset)
{
	size_t size =
		HANTAB_MEMORY_SIZE(options.max_capacity, options.value_size, options.value_align);
	unsigned started = threads_started;

	memset(arena, GUARD_BYTE, sizeof arena);
	options.memory = arena + offset;
	options.memory_size = size;
	options.destructor = count_call;
	destructions = 0;
	limit_allocations(0);
	fill_and_empty(&options);
	bool allocated = unlimit_allocations();

	ck_assert(!allocated);
	ck_assert_uint_eq(threads_started, started);
	ck_assert_uint_eq(destructions, 2 * options.max_capacity);
	ck_assert(is_filled(arena, offset, GUARD_BYTE));
	ck_assert(is_filled(arena + offset + size, GUARD, GUARD_BYTE));
}

START_TEST(table_needs_only_its_memory_at_any_alignment)
{
	static const hantab_options shapes[] = {
		{ .max_capacity = 1 },
		{ .max_capacity = SLOTS },
		{ .max_capacity = SLOTS, .reuse = HANTAB_REUSE_WRAP },
		{ .max_capacity = SLOTS, .flags = HANTAB_DEBUG },
		{ .max_capacity = SLOTS, .value_size = 1 },
		{ .max_capacity = SLOTS, .value_size = 16 },
		{ .max_capacity = SLOTS, .value_size = 33, .value_align = 16 },
		{ .max_capacity = SLOTS, .value_size = LARGEST, .value_align = 256 },
	};

	for (size_t i = 0; i < LENGTH(shapes); i++) {
		for (size_t offset = 0; offset < GUARD; offset++)
			assert_stays_in_its_memory(shapes[i], GUARD + offset);
	}
}
END_TEST

static void open_in_arena(uint64_t slots)
{
	OPEN_TABLE(.memory = arena, .memory_size = sizeof arena, .max_capacity = slots,
		   .destructor = count_destruction);
}

START_TEST(full_table_leaves_the_value_with_the_caller)
{
	open_in_arena(2);
	insert_values(2);
	assert_status(hantab_insert(table, &values[2], &values[2].handle), HANTAB_EFULL);
	assert_status(hantab_replace(table, values[0].handle, &values[2]), HANTAB_EFULL);
	assert_status(hantab_reserve(table, 3), HANTAB_EFULL);
	assert_holds_values(2);
	close_table();
	ck_assert_uint_eq(values[2].destructions, 0);
}
END_TEST

START_TEST(replace_borrows_a_spare_slot_until_collected)
{
	open_in_arena(2);
	hantab_handle handle = insert_value(0);

	limit_allocations(0);
	expect(hantab_replace(table, handle, &values[1]) == HANTAB_OK);
	expect(hantab_replace(table, handle, &values[2]) == HANTAB_EAGAIN);
	expect(!unlimit_allocations());
	ck_assert_uint_eq(destructions_after_collect(), 1);
	assert_ok(hantab_replace(table, handle, &values[2]));
}
END_TEST

START_TEST(overflowed_size_is_refused)
{
	hantab_options options = { .memory = arena,
				   .memory_size = SIZE_MAX,
				   .max_capacity = UINT32_MAX,
				   .value_size = SIZE_MAX / 1024 };

	assert_status(hantab_create(&options, &table), HANTAB_EINVAL);
}
END_TEST

Suite *heapless_suite(void)
{
	return SUITE_OF("heapless", table_needs_only_its_memory_at_any_alignment,
			full_table_leaves_the_value_with_the_caller,
			replace_borrows_a_spare_slot_until_collected, overflowed_size_is_refused);
}
