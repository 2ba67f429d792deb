/* The slots in a thread's cache are everyone's, whatever has become of that thread. */
#include "../common/callbacks.h"
#include "process.h"

enum {
	SLOTS = 16,
	BURST = 4,
	/* Enough removes for a thread to reopen a cache that a thief has closed. */
	BURSTS_PER_STEP = 1100
};

static atomic_uint allocations;

static void *count_allocation(size_t size, size_t align, void *context)
{
	allocations++;
	return heap_allocate(size, align, context);
}

/* Inserts until the table refuses, removes all that again, and returns how many fitted. */
static unsigned count_room(void)
{
	hantab_handle handles[SLOTS + 1];
	hantab_status status = HANTAB_OK;
	unsigned room = 0;

	while (room <= SLOTS &&
	       (status = hantab_insert(table, &values[room], &handles[room])) == HANTAB_OK)
		room++;
	expect(status == HANTAB_EFULL);
	for (unsigned i = 0; i < room; i++) {
		expect(look_up(handles[i]) == &values[i]);
		expect(hantab_remove(table, handles[i]) == HANTAB_OK);
	}
	return room;
}

static void use_every_slot(void)
{
	size_t slots = (size_t)capacity();

	ck_assert_uint_le(slots, VALUE_COUNT);
	insert_values(slots);
	for (size_t i = 0; i < slots; i++)
		expect(hantab_remove(table, values[i].handle) == HANTAB_OK);
}

static void do_nothing(void)
{
}

static void open_reserved(uint64_t max_capacity)
{
	OPEN_TABLE(.max_capacity = max_capacity, .allocate = count_allocation,
		   .deallocate = heap_deallocate);
	assert_ok(hantab_reserve(table, SLOTS));
	/* Else this thread could inherit the stripe of one that has exited, cache and all. */
	cycle_entry();
}

static void start_idle_thread(struct reader *idler)
{
	start_reader_with(idler, use_every_slot, do_nothing);
}

static void assert_fills_without_allocating(void)
{
	size_t slots = (size_t)capacity();

	allocations = 0;
	insert_values(slots);
	assert_holds_values(slots);
	ck_assert_uint_eq(allocations, 0);
	ck_assert_uint_eq(capacity(), slots);
}

START_TEST(max_capacity_is_exact_beside_an_idle_thread)
{
	struct reader idler;

	open_reserved(SLOTS);
	start_idle_thread(&idler);
	ck_assert_uint_eq(count_room(), SLOTS);
	stop_reader(&idler);
}
END_TEST

START_TEST(max_capacity_is_exact_after_a_thread_has_exited)
{
	struct reader idler;

	open_reserved(SLOTS);
	start_idle_thread(&idler);
	stop_reader(&idler);
	ck_assert_uint_eq(count_room(), SLOTS);
}
END_TEST

START_TEST(reserve_suffices_beside_an_idle_thread)
{
	struct reader idler;

	open_reserved(0);
	start_idle_thread(&idler);
	assert_fills_without_allocating();
	stop_reader(&idler);
}
END_TEST

START_TEST(reserve_suffices_after_a_thread_has_exited)
{
	struct reader idler;

	open_reserved(0);
	start_idle_thread(&idler);
	stop_reader(&idler);
	assert_fills_without_allocating();
}
END_TEST

START_TEST(shrink_gives_back_an_idle_threads_slots)
{
	struct reader idler;

	open_reserved(0);
	start_idle_thread(&idler);
	assert_ok(hantab_shrink(table));
	ck_assert_uint_eq(capacity(), 0);
	stop_reader(&idler);
}
END_TEST

/* Each counts from before its insert until after its remove. */
static atomic_uint slots_in_use;

static void write_in_bursts(void)
{
	hantab_handle handles[BURST];

	for (int burst = 0; burst < BURSTS_PER_STEP; burst++) {
		for (size_t i = 0; i < BURST; i++) {
			slots_in_use++;
			expect(hantab_insert(table, &filler, &handles[i]) == HANTAB_OK);
		}
		for (size_t i = 0; i < BURST; i++) {
			expect(look_up(handles[i]) == &filler);
			expect(hantab_remove(table, handles[i]) == HANTAB_OK);
			slots_in_use--;
		}
	}
}

/* Only the slot of the frozen call itself is in doubt. */
static void expect_room_for_the_rest(void)
{
	unsigned total = count_room() + slots_in_use;

	expect(total == SLOTS || total == SLOTS + 1);
}

START_TEST(max_capacity_is_exact_beside_a_frozen_thread)
{
	open_reserved(SLOTS);
	run_beside_frozen_loop(write_in_bursts, expect_room_for_the_rest);
	ck_assert_uint_eq(count_room(), SLOTS);
}
END_TEST

static void use_the_rest(void)
{
	hantab_handle handles[SLOTS];
	unsigned rest = SLOTS - slots_in_use;

	for (unsigned i = 0; i < rest; i++)
		expect(hantab_insert(table, &filler, &handles[i]) == HANTAB_OK);
	for (unsigned i = 0; i < rest; i++)
		expect(hantab_remove(table, handles[i]) == HANTAB_OK);
}

START_TEST(reserve_suffices_beside_a_frozen_thread)
{
	open_reserved(0);
	while (hantab_count(table) + SLOTS < capacity())
		insert_value(0);

	uint64_t reserved = capacity();

	allocations = 0;
	run_beside_frozen_loop(write_in_bursts, use_the_rest);
	ck_assert_uint_eq(allocations, 0);
	ck_assert_uint_eq(capacity(), reserved);
}
END_TEST

Suite *cached_slots_suite(void)
{
	return SUITE_OF(
		"cached_slots", max_capacity_is_exact_beside_an_idle_thread,
		max_capacity_is_exact_after_a_thread_has_exited,
		max_capacity_is_exact_beside_a_frozen_thread,
		reserve_suffices_beside_an_idle_thread, reserve_suffices_after_a_thread_has_exited,
		reserve_suffices_beside_a_frozen_thread, shrink_gives_back_an_idle_threads_slots);
}
