/* What shrink does to the supply of handles: nothing. */
#include <string.h>

#include "meter.h"
#include "numbers.h"
#include "suites.h"

enum {
	INDEX_BITS = 14,
	GENERATION_BITS = 3,
	SLOTS = 1 << INDEX_BITS,
	GENERATIONS = (1 << GENERATION_BITS) - 1,
	NARROW_GENERATIONS = 255,
	WRAP_DISTANCE = 100000
};

#define TINY .index_bits = INDEX_BITS, .generation_bits = GENERATION_BITS

static hantab_handle handles[SLOTS];

/* Fills and empties the table in uneven waves until it is used up. How many different handles? */
static size_t exhaust_across_shrinks(void)
{
	static bool seen[SLOTS << GENERATION_BITS];
	size_t distinct = 0;
	size_t count;
	size_t wave = 1;

	memset(seen, 0, sizeof seen);
	do {
		wave = (wave * 5 + 1237) % SLOTS;
		for (count = 0; count <= wave && put_number(0, &handles[count]) == HANTAB_OK;
		     count++) {
			hantab_handle handle = handles[count];

			if (handle >= LENGTH(seen) || seen[handle])
				return 0;
			seen[handle] = true;
			distinct++;
		}
		empty(handles, count);
		collect_and_shrink();
	} while (count > 0);
	return distinct;
}

START_TEST(table_runs_out_exactly_across_shrinks)
{
	static const hantab_options kinds[] = {
		{ .name = "from one", TINY, .first_generation = 1 },
		{ .name = "passing zero", TINY, .first_generation = GENERATIONS - 1 },
		{ .name = "values", TINY, COPIES, METERED, .destructor = count_call },
		{ .name = "never", TINY, .reuse = HANTAB_REUSE_NEVER },
	};

	for (const hantab_options *kind = kinds; kind < kinds + LENGTH(kinds); kind++) {
		size_t lives = kind->reuse == HANTAB_REUSE_NEVER ? 1 : GENERATIONS;

		open_table(kind);
		assert_for(kind, exhaust_across_shrinks() == SLOTS * lives);
		assert_for(kind, put_number(0, handles) == HANTAB_EFULL);
		assert_for(kind, hantab_stat(table, HANTAB_STAT_RETIRED) == SLOTS);
		assert_for(kind, capacity() == 0);
		close_table();
	}
}
END_TEST

START_TEST(shrink_charges_no_slot_for_its_neighbours)
{
	size_t unused = 0;

	OPEN_TABLE(NARROW, .first_generation = 1);
	for (unsigned i = 1; i < NARROW_GENERATIONS; i++) {
		ck_assert_uint_eq(put_and_remove(), (hantab_handle)i << 24);
		assert_ok(hantab_shrink(table));
		ck_assert_uint_eq(capacity(), 0);
	}
	fill(handles, PAGE_SLOTS);
	for (size_t i = 0; i < PAGE_SLOTS; i++)
		unused += handles[i] >> 24 == 1;
	ck_assert_uint_eq(unused, PAGE_SLOTS - 1);
}
END_TEST

START_TEST(wrapped_handle_stays_dead_as_long_with_shrinks)
{
	static const unsigned intervals[] = { 13, 300, 1100, 5000 };

	for (size_t i = 0; i < LENGTH(intervals); i++) {
		unsigned repeats = 0;
		unsigned emptied = 0;

		OPEN_TABLE(NARROW, .reuse = HANTAB_REUSE_WRAP);
		hantab_handle stale = put_and_remove();

		for (unsigned pair = 1; pair <= WRAP_DISTANCE; pair++) {
			repeats += put_and_remove() == stale;
			if (pair % intervals[i] == 0) {
				expect(hantab_shrink(table) == HANTAB_OK);
				emptied += capacity() == 0;
			}
		}
		ck_assert_uint_eq(repeats, 0);
		ck_assert_uint_gt(emptied, 0);
		ck_assert_uint_le(capacity(), RUN_SLOTS);
		close_table();
	}
}
END_TEST

START_TEST(pages_of_retired_slots_are_given_back)
{
	const unsigned waves = 16;

	OPEN_TABLE(.reuse = HANTAB_REUSE_NEVER);
	hantab_handle first = put_and_remove();
	uint64_t one_run = hantab_stat(table, HANTAB_STAT_BYTES);

	for (unsigned wave = 0; wave < waves; wave++) {
		fill(handles, SLOTS);
		empty(handles, SLOTS);
		assert_ok(hantab_shrink(table));
		ck_assert_uint_le(capacity(), RUN_SLOTS);
		ck_assert_uint_lt(hantab_stat(table, HANTAB_STAT_BYTES), 2 * one_run);
	}
	ck_assert_uint_eq(hantab_stat(table, HANTAB_STAT_RETIRED), waves * SLOTS + 1);
	ck_assert_uint_eq(index_of(put_and_remove()), waves * SLOTS + 1);
	assert_status(hantab_status_of(table, first), HANTAB_ESTALE);
}
END_TEST

Suite *generations_suite(void)
{
	return SUITE_OF("generations", table_runs_out_exactly_across_shrinks,
			shrink_charges_no_slot_for_its_neighbours,
			wrapped_handle_stays_dead_as_long_with_shrinks,
			pages_of_retired_slots_are_given_back);
}
