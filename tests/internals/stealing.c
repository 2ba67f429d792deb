/*
 * Which slot an insert takes when its thread has none. Real threads seldom lose a race on cue, so
 * those tests set the hint that the loser would.
 */
#include "../../src/core/table.h"

#include "suites.h"

#include <sched.h>

static void free_own_value(unsigned thread)
{
	expect(hantab_remove(table, values[thread].handle) == HANTAB_OK);
	/* Until all have a stripe, or a later thread would take over an earlier one's. */
	successes++;
	wait_for(&successes, 2);
}

static uint32_t stripe_with(hantab_handle freed)
{
	uint32_t number = 0;

	while (head_top(stack_head(&table->stripes.array[number].free[0])) != index_of(freed))
		ck_assert_uint_lt(++number, stripes_count(&table->stripes));
	return number;
}

/* Leaves the first two values' slots on a stripe's stack each, and the rest in the reserve. */
static void open_with_two_victims(void)
{
	OPEN_TABLE(.initial_capacity = 100);
	table->caches_slots = false;
	insert_values(2);
	run_threads(2, free_own_value);
}

static uint32_t insert_after_losing_on(uint32_t victim)
{
	hantab_handle handle;

	for (uint32_t i = 0; i < stripes_count(&table->stripes); i++)
		table->stripes.array[i].steal =
			(struct steal_hint){ (uint16_t)victim, .lost_race = true };
	assert_ok(hantab_insert(table, NULL, &handle));
	return index_of(handle);
}

START_TEST(loser_turns_to_another_victim)
{
	for (size_t busy = 0; busy < 2; busy++) {
		successes = 0;
		open_with_two_victims();
		ck_assert_uint_eq(insert_after_losing_on(stripe_with(values[busy].handle)),
				  index_of(values[!busy].handle));
		close_table();
	}
}
END_TEST

START_TEST(loser_still_takes_a_freed_slot_before_a_reserved_one)
{
	open_with_two_victims();
	uint32_t busy = stripe_with(values[0].handle);

	insert_after_losing_on(busy);
	ck_assert_uint_eq(insert_after_losing_on(busy), index_of(values[0].handle));
	ck_assert_uint_eq(insert_after_losing_on(busy), 2);
	ck_assert_uint_eq(capacity(), 100);
}
END_TEST

enum {
	BEFORE_RESERVE = 40000,
	EACH_AFTER = 65000,
	RESERVED = 300000,
	LARGEST_STEP = 4096
};

static void insert_nulls(size_t count)
{
	hantab_handle handle;

	for (size_t i = 0; i < count; i++) {
		expect(hantab_insert(table, NULL, &handle) == HANTAB_OK);
		expect(index_of(handle) < BEFORE_RESERVE + 2 * EACH_AFTER + LARGEST_STEP);
	}
}

static void insert_share(unsigned thread)
{
	(void)thread;
	insert_nulls(EACH_AFTER);
}

START_TEST(racing_thieves_keep_a_reserved_table_dense)
{
	open_table(NULL);
	insert_nulls(BEFORE_RESERVE);
	assert_ok(hantab_reserve(table, RESERVED));
	run_threads(2, insert_share);
	ck_assert_uint_eq(capacity(), RESERVED);
}
END_TEST

enum {
	MOST_NEW_BEFORE_FREED = 1024
};

/* A later thread has a stripe of its own, so the freed slot is not on this one's. */
static void assert_freed_slot_comes_soon(void)
{
	hantab_handle handle = HANTAB_NONE;
	size_t new_slots = 0;

	successes = 1;
	run_threads(1, free_own_value);
	while (hantab_insert(table, NULL, &handle) == HANTAB_OK &&
	       index_of(handle) != index_of(values[0].handle))
		new_slots++;
	ck_assert_uint_le(new_slots, MOST_NEW_BEFORE_FREED);
	close_table();
}

START_TEST(slot_freed_by_another_thread_waits_for_few_new_ones)
{
	OPEN_TABLE(.initial_capacity = RESERVED);
	insert_value(0);
	assert_freed_slot_comes_soon();

	open_table(NULL);
	insert_value(0);
	/* Up to just after a large step of growth. */
	while (capacity() < EACH_AFTER)
		insert_nulls(1);
	assert_freed_slot_comes_soon();
}
END_TEST

enum {
	FREED_MEANWHILE = 4 * MOST_NEW_BEFORE_FREED
};

static hantab_handle first_handles[FREED_MEANWHILE];

static atomic_uint turns;
static uint32_t new_before_freed[2];

static void await_turn(unsigned source)
{
	while (turns != source)
		sched_yield();
}

/* In strict rotation, so that one thread is given every odd index and the other the rest. */
static void insert_in_turn(unsigned thread)
{
	bool has_met_freed = false;

	for (unsigned i = 0; i < 2 * MOST_NEW_BEFORE_FREED; i++) {
		hantab_handle handle = HANTAB_NONE;

		await_turn(2 * i + thread + (i > 0));
		expect(hantab_insert(table, NULL, &handle) == HANTAB_OK);
		has_met_freed |= index_of(handle) < FREED_MEANWHILE;
		new_before_freed[thread] += !has_met_freed;
		turns++;
	}
}

/* The third thread frees its slots once the other two have each had one from the reserve. */
static void insert_or_free(unsigned thread)
{
	if (thread < 2) {
		insert_in_turn(thread);
		return;
	}
	await_turn(2);
	for (size_t i = 0; i < FREED_MEANWHILE; i++)
		expect(hantab_remove(table, first_handles[i]) == HANTAB_OK);
	turns++;
}

START_TEST(each_thread_on_the_reserve_looks_for_freed_slots_in_time)
{
	OPEN_TABLE(.initial_capacity = RESERVED);
	for (size_t i = 0; i < FREED_MEANWHILE; i++)
		assert_ok(hantab_insert(table, NULL, &first_handles[i]));
	run_threads(3, insert_or_free);
	ck_assert_uint_le(new_before_freed[0], MOST_NEW_BEFORE_FREED);
	ck_assert_uint_le(new_before_freed[1], MOST_NEW_BEFORE_FREED);
}
END_TEST

START_TEST(freed_slots_come_first_after_a_shrink_and_a_reserve)
{
	enum {
		FREED = 99
	};

	open_table(NULL);
	insert_values(FREED + 1);
	for (size_t i = 1; i <= FREED; i++)
		assert_ok(hantab_remove(table, values[i].handle));
	assert_ok(hantab_reserve(table, BEFORE_RESERVE));
	assert_ok(hantab_shrink(table));
	ck_assert_uint_lt(capacity(), BEFORE_RESERVE);
	assert_ok(hantab_reserve(table, BEFORE_RESERVE));
	for (uint32_t i = 1; i <= FREED; i++)
		ck_assert_uint_eq(index_of(insert_value(i)), i);
}
END_TEST

Suite *stealing_suite(void)
{
	return SUITE_OF("stealing", loser_turns_to_another_victim,
			loser_still_takes_a_freed_slot_before_a_reserved_one,
			racing_thieves_keep_a_reserved_table_dense,
			slot_freed_by_another_thread_waits_for_few_new_ones,
			each_thread_on_the_reserve_looks_for_freed_slots_in_time,
			freed_slots_come_first_after_a_shrink_and_a_reserve);
}
