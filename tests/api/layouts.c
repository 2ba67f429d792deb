/* The widths of a handle's fields, and what happens when generations run out. */
#include "suites.h"

#include <string.h>

static hantab_handle insert_and_remove(void)
{
	hantab_handle handle;

	if (hantab_insert(table, NULL, &handle) == HANTAB_OK)
		expect(hantab_remove(table, handle) == HANTAB_OK);
	return handle;
}

static void assert_issues_each_handle_once(uint32_t index_bits, uint32_t generation_bits,
					   uint64_t first)
{
	static bool issued[1 << 16];
	uint64_t slots = UINT64_C(1) << index_bits;
	uint64_t end = slots << generation_bits;
	uint64_t count = 0;

	memset(issued, 0, sizeof issued);
	OPEN_TABLE(.index_bits = index_bits, .generation_bits = generation_bits,
		   .first_generation = first);
	for (hantab_handle handle; (handle = insert_and_remove()); count++) {
		if (handle < slots || handle >= end || issued[handle])
			ck_abort_msg("%u + %u bits gave %#llx", index_bits, generation_bits,
				     (unsigned long long)handle);
		issued[handle] = true;
	}
	ck_assert_uint_eq(count, end - slots);
	assert_status(hantab_insert(table, NULL, &values[0].handle), HANTAB_EFULL);
	ck_assert_uint_eq(hantab_stat(table, HANTAB_STAT_RETIRED), slots);
	close_table();
}

START_TEST(retire_issues_every_handle_once_and_then_is_full)
{
	static const uint32_t widths[][2] = { { 1, 1 }, { 1, 12 }, { 3, 2 },
					      { 8, 8 }, { 11, 3 }, { 13, 1 } };

	for (size_t i = 0; i < LENGTH(widths); i++) {
		assert_issues_each_handle_once(widths[i][0], widths[i][1], 0);
		assert_issues_each_handle_once(widths[i][0], widths[i][1], 1);
		assert_issues_each_handle_once(widths[i][0], widths[i][1],
					       (1U << widths[i][1]) - 1);
	}
}
END_TEST

START_TEST(every_index_can_be_live_at_once)
{
	hantab_handle refused;

	OPEN_TABLE(.index_bits = 12, .generation_bits = 4);
	insert_values(1 << 12);
	assert_status(hantab_insert(table, NULL, &refused), HANTAB_EFULL);
	assert_holds_values(1 << 12);
}
END_TEST

START_TEST(handle_is_index_then_generation_then_tag_then_zeros)
{
	static const uint32_t widths[][3] = { { 24, 8, 0 },  { 20, 11, 0 }, { 32, 21, 0 },
					      { 16, 12, 4 }, { 32, 24, 8 }, { 4, 32, 0 },
					      { 4, 1, 31 } };

	for (size_t i = 0; i < LENGTH(widths); i++) {
		const uint32_t *bits = widths[i];
		uint64_t generation = (UINT64_C(1) << bits[1]) - 1;
		uint64_t tag = (UINT64_C(1) << bits[2]) / 2;

		OPEN_TABLE(.index_bits = bits[0], .generation_bits = bits[1], .tag_bits = bits[2],
			   .tag = (uint32_t)tag, .first_generation = generation);
		insert_values(2);
		hantab_handle handle = values[1].handle;

		ck_assert_uint_eq(handle, 1 | (generation | tag << bits[1]) << bits[0]);
		for (uint32_t bit = 1; bit < 64; bit++) {
			hantab_handle forged = handle ^ UINT64_C(1) << bit;

			ck_assert_ptr_null(look_up(forged));
			ck_assert_int_ne(hantab_remove(table, forged), HANTAB_OK);
			if (bit >= bits[0] + bits[1])
				assert_status(hantab_status_of(table, forged), HANTAB_EUNKNOWN);
		}
		assert_holds_values(2);
		close_table();
	}
}
END_TEST

START_TEST(tag_alone_is_taken_from_the_generation)
{
	OPEN_TABLE(.tag_bits = 8, .tag = 0xab, .first_generation = 5);
	ck_assert_uint_eq(insert_value(0), UINT64_C(0xab00000500000000));
}
END_TEST

START_TEST(wrap_cycles_through_the_nonzero_generations_for_ever)
{
	OPEN_TABLE(.index_bits = 4, .generation_bits = 2, .tag_bits = 1, .max_capacity = 1,
		   .first_generation = 1, .reuse = HANTAB_REUSE_WRAP);
	for (uint64_t i = 0; i < 100; i++)
		ck_assert_uint_eq(insert_and_remove(), (i % 3 + 1) << 4);
	ck_assert_uint_eq(hantab_stat(table, HANTAB_STAT_RETIRED), 0);
}
END_TEST

/* Checks every handle, through enough pairs for each to repeat. */
static void assert_wrapped_handles_repeat_late(hantab_options options)
{
	enum {
		MOST_SLOTS = 8192,
		PAIRS = 600000,
		DEAD_FOR = 100000
	};
	static uint32_t issued_at[MOST_SLOTS][256];

	memset(issued_at, 0, sizeof issued_at);
	options.index_bits = 24;
	options.generation_bits = 8;
	options.reuse = HANTAB_REUSE_WRAP;
	open_table(&options);
	for (uint32_t pair = 1; pair <= PAIRS; pair++) {
		hantab_handle handle = insert_and_remove();

		if (!handle || handle > UINT32_MAX || capacity() > MOST_SLOTS)
			ck_abort_msg("pair %u failed, or grew the table too far", pair);
		uint32_t *last = &issued_at[handle & 0xffffff][handle >> 24];

		if (*last && pair - *last <= DEAD_FOR)
			ck_abort_msg("a handle repeated after %u pairs", pair - *last);
		*last = pair;
		/* Else capacity would depend on how the library's thread is scheduled. */
		if (options.destructor && pair % 500 == 0)
			assert_ok(hantab_collect(table));
	}
}

START_TEST(wrapped_handle_stays_dead_for_100000_pairs)
{
	assert_wrapped_handles_repeat_late((hantab_options){ 0 });
}
END_TEST

START_TEST(wrapped_handle_stays_dead_as_long_with_a_destructor)
{
	assert_wrapped_handles_repeat_late((hantab_options){ .destructor = count_call });
}
END_TEST

START_TEST(wrap_fills_a_bounded_table_exactly)
{
	hantab_handle refused;

	OPEN_TABLE(.max_capacity = 2000, .reuse = HANTAB_REUSE_WRAP);
	for (int i = 0; i < 5000; i++)
		insert_and_remove();
	insert_values(2000);
	assert_status(hantab_insert(table, NULL, &refused), HANTAB_EFULL);
	assert_holds_values(2000);
}
END_TEST

START_TEST(never_uses_each_slot_once)
{
	OPEN_TABLE(.max_capacity = 100, .reuse = HANTAB_REUSE_NEVER);
	for (uint32_t i = 0; i < 100; i++) {
		hantab_handle handle = insert_and_remove();

		ck_assert_uint_eq(index_of(handle), i);
		assert_status(hantab_remove(table, handle), HANTAB_ESTALE);
	}
	assert_status(hantab_insert(table, NULL, &values[0].handle), HANTAB_EFULL);
	ck_assert_uint_eq(hantab_stat(table, HANTAB_STAT_RETIRED), 100);
}
END_TEST

Suite *layouts_suite(void)
{
	return SUITE_OF("layouts", retire_issues_every_handle_once_and_then_is_full,
			every_index_can_be_live_at_once,
			handle_is_index_then_generation_then_tag_then_zeros,
			tag_alone_is_taken_from_the_generation,
			wrap_cycles_through_the_nonzero_generations_for_ever,
			wrapped_handle_stays_dead_for_100000_pairs,
			wrapped_handle_stays_dead_as_long_with_a_destructor,
			wrap_fills_a_bounded_table_exactly, never_uses_each_slot_once);
}
