/* Reserving, growing, and running out of slots. */
#include "suites.h"

START_TEST(initial_capacity_is_there_from_the_start)
{
	OPEN_TABLE(.initial_capacity = 1000);
	uint64_t initial = capacity();

	ck_assert_uint_ge(initial, 1000);
	insert_values(1000);
	ck_assert_uint_eq(capacity(), initial);
}
END_TEST

START_TEST(reserve_makes_room_and_never_takes_it_away)
{
	open_table(NULL);
	assert_ok(hantab_reserve(table, VALUE_COUNT));
	uint64_t reserved = capacity();

	ck_assert_uint_ge(reserved, VALUE_COUNT);
	insert_values(VALUE_COUNT);
	assert_ok(hantab_reserve(table, 0));
	ck_assert_uint_eq(capacity(), reserved);
	assert_holds_values(VALUE_COUNT);
}
END_TEST

START_TEST(reserve_stops_at_max_capacity)
{
	OPEN_TABLE(.max_capacity = 100);
	assert_status(hantab_reserve(table, 101), HANTAB_EFULL);
	assert_status(hantab_reserve(table, UINT64_MAX), HANTAB_EFULL);
	assert_ok(hantab_reserve(table, 100));
	ck_assert_uint_eq(capacity(), 100);
}
END_TEST

START_TEST(largest_max_capacity_costs_nothing_up_front)
{
	OPEN_TABLE(.max_capacity = UINT32_MAX);
	insert_values(10);
	assert_holds_values(10);
	ck_assert_uint_lt(hantab_stat(table, HANTAB_STAT_BYTES), 1024 * 1024);
}
END_TEST

START_TEST(max_capacity_is_exact)
{
	const size_t limits[] = { 1, 2, 3, 63, 64, 65, 1000, 1024, 1025, VALUE_COUNT };

	for (size_t i = 0; i < LENGTH(limits); i++) {
		hantab_handle refused = 1;

		OPEN_TABLE(.max_capacity = limits[i]);
		insert_values(limits[i]);
		assert_status(hantab_insert(table, NULL, &refused), HANTAB_EFULL);
		ck_assert_uint_eq(refused, HANTAB_NONE);
		ck_assert_uint_eq(capacity(), limits[i]);
		assert_ok(hantab_remove(table, values[0].handle));
		insert_value(0);
		assert_holds_values(limits[i]);
		close_table();
	}
}
END_TEST

START_TEST(full_table_says_again_while_a_slot_is_on_its_way_back)
{
	struct reader reader;

	OPEN_TABLE(.max_capacity = 1, .destructor = count_destruction);
	insert_values(1);
	start_reader(&reader);
	assert_status(hantab_insert(table, &values[1], &values[1].handle), HANTAB_EFULL);
	assert_ok(hantab_remove(table, values[0].handle));
	assert_status(hantab_insert(table, &values[1], &values[1].handle), HANTAB_EAGAIN);
	stop_reader(&reader);
	assert_ok(hantab_collect(table));
	ck_assert_uint_eq(values[1].destructions, 0);
	insert_value(1);
}
END_TEST

static void hold_one_slot_at_a_time(unsigned thread)
{
	for (int i = 0; i < 30000; i++) {
		hantab_handle handle;

		expect(hantab_insert(table, &values[thread], &handle) == HANTAB_OK);
		expect(look_up(handle) == &values[thread]);
		expect(hantab_remove(table, handle) == HANTAB_OK);
	}
}

START_TEST(as_many_threads_as_slots_never_find_the_table_full)
{
	const unsigned counts[] = { 2, 3, 8, 33 };

	for (size_t i = 0; i < LENGTH(counts); i++) {
		OPEN_TABLE(.max_capacity = counts[i]);
		run_threads(counts[i], hold_one_slot_at_a_time);
		insert_values(counts[i]);
		assert_holds_values(counts[i]);
		close_table();
	}
}
END_TEST

static atomic_uint inserted;

static void insert_until_full(unsigned thread)
{
	hantab_handle handle;
	hantab_status status;

	while ((status = hantab_insert(table, &values[thread], &handle)) == HANTAB_OK)
		atomic_fetch_add_explicit(&inserted, 1, memory_order_relaxed);
	expect(status == HANTAB_EFULL);
}

START_TEST(racing_growers_fill_the_table_exactly)
{
	OPEN_TABLE(.max_capacity = 100003);
	run_threads(8, insert_until_full);
	ck_assert_uint_eq(inserted, 100003);
	ck_assert_uint_eq(hantab_count(table), 100003);
}
END_TEST

enum {
	GROWN = 500000,
	READERS = 2
};
static hantab_handle grown[GROWN];
static atomic_uint grown_count;
static atomic_uint readers_ready;

static void grow(void)
{
	wait_for(&readers_ready, READERS);
	for (uintptr_t i = 0; i < GROWN; i++) {
		expect(hantab_insert(table, (void *)(i + 1), &grown[i]) == HANTAB_OK);
		atomic_store_explicit(&grown_count, i + 1, memory_order_release);
	}
}

/* One section spans all the growth, which therefore must not wait for readers. */
static void read_while_growing(void)
{
	uintptr_t count = 0;

	hantab_read_lock();
	readers_ready++;
	for (uintptr_t round = 0; count < GROWN; round++) {
		count = atomic_load_explicit(&grown_count, memory_order_acquire);
		if (!count)
			continue;
		expect(hantab_get(table, grown[count - 1]) == (void *)count);
		expect(hantab_get(table, grown[round % count]) == (void *)(round % count + 1));
	}
	hantab_read_unlock();
}

static void grow_or_read(unsigned thread)
{
	if (thread < READERS)
		read_while_growing();
	else
		grow();
}

START_TEST(entries_resolve_throughout_growth)
{
	open_table(NULL);
	run_threads(READERS + 1, grow_or_read);
	ck_assert_uint_eq(hantab_count(table), GROWN);
}
END_TEST

Suite *capacity_suite(void)
{
	return SUITE_OF("capacity", initial_capacity_is_there_from_the_start,
			reserve_makes_room_and_never_takes_it_away, reserve_stops_at_max_capacity,
			largest_max_capacity_costs_nothing_up_front, max_capacity_is_exact,
			full_table_says_again_while_a_slot_is_on_its_way_back,
			as_many_threads_as_slots_never_find_the_table_full,
			racing_growers_fill_the_table_exactly, entries_resolve_throughout_growth);
}
