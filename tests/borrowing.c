/*
 * What an insert does after it has lost a race for another thread's slots. Real threads seldom
 * lose one on cue, so each test leaves the note that the loser would.
 */
#include "../src/table.h"

#include "suites.h"
#include "system.h"

enum {
	PAGE = 1 << LARGEST_PAGE_SHIFT,
	LONG_BACKLOG = 70000
};

static uint32_t own_stripe;
static hantab_handle borrowed;

static void insert_with_no_memory(unsigned thread)
{
	(void)thread;
	/* A thread's first call may allocate. */
	hantab_remove(table, HANTAB_NONE);
	limit_allocations(0);
	expect(hantab_insert(table, NULL, &borrowed) == HANTAB_OK);
	expect(!unlimit_allocations());
}

/* Returns by how much the table grew. */
static uint64_t insert_after_lost_race(void)
{
	uint64_t before = capacity();

	for (uint32_t i = 0; i < stripes_count(&table->stripes); i++)
		table->stripes.array[i].last_lender = own_stripe | LENDER_IS_BUSY;
	run_threads(1, insert_with_no_memory);
	return capacity() - before;
}

/* Stops just after a batch of new slots has come to this thread's stripe. */
static void fill_up_to(uint64_t least_capacity)
{
	hantab_handle handle;

	do
		expect(hantab_insert(table, NULL, &handle) == HANTAB_OK);
	while (capacity() < least_capacity);
	own_stripe = this_thread()->number;
}

START_TEST(loser_gets_new_slots_of_its_own)
{
	open_table(NULL);
	fill_up_to(1);
	uint64_t before = capacity();

	ck_assert_uint_gt(insert_after_lost_race(), 0);
	ck_assert_uint_eq(index_of(borrowed), before);
}
END_TEST

START_TEST(loser_takes_a_page_only_if_that_allocates_nothing)
{
	open_table(NULL);
	fill_up_to(UINT64_C(3) * PAGE);
	ck_assert_uint_gt(insert_after_lost_race(), 0);
	close_table();

	open_table(NULL);
	fill_up_to(UINT64_C(4) * PAGE);
	ck_assert_uint_eq(insert_after_lost_race(), 0);
}
END_TEST

START_TEST(loser_still_uses_freed_slots_first)
{
	open_table(NULL);
	fill_up_to(1);
	hantab_handle freed = insert_value(0);

	assert_ok(hantab_remove(table, freed));
	ck_assert_uint_eq(insert_after_lost_race(), 0);
	ck_assert_uint_eq(index_of(borrowed), index_of(freed));
}
END_TEST

START_TEST(loser_waits_for_no_grower)
{
	open_table(NULL);
	fill_up_to(1);
	pthread_mutex_lock(&table->growth.lock.native);
	ck_assert_uint_eq(insert_after_lost_race(), 0);
	pthread_mutex_unlock(&table->growth.lock.native);
}
END_TEST

START_TEST(loser_puts_off_no_round_of_a_wrapping_table)
{
	OPEN_TABLE(.reuse = HANTAB_REUSE_WRAP);
	fill_up_to(1);
	ck_assert_uint_eq(insert_after_lost_race(), 0);
}
END_TEST

START_TEST(loser_does_not_grow_a_table_that_is_far_behind)
{
	OPEN_TABLE(.destructor = count_call, .flags = HANTAB_NO_THREAD);
	fill_up_to(LONG_BACKLOG);
	hantab_clear(table);
	ck_assert_uint_eq(insert_after_lost_race(), 0);
}
END_TEST

Suite *borrowing_suite(void)
{
	return SUITE_OF("borrowing", loser_gets_new_slots_of_its_own,
			loser_takes_a_page_only_if_that_allocates_nothing,
			loser_still_uses_freed_slots_first, loser_waits_for_no_grower,
			loser_puts_off_no_round_of_a_wrapping_table,
			loser_does_not_grow_a_table_that_is_far_behind);
}
