/* A reserve that fails keeps nothing. */
#include <sys/resource.h>
#include <unistd.h>

#include "../../src/core/invariants.h"
#include "../common/callbacks.h"
#include "cases.h"
#include "observe.h"

#define MEBIBYTE (UINT64_C(1) << 20)

enum {
	SLOT_BYTES = 16,
	SEVERAL_PAGES = 10000
};

static struct {
	size_t bytes;
	unsigned calls_to_failure; /* zero for never */
} heap;

static void *allocate_or_fail(size_t size, size_t align, void *context)
{
	if (heap.calls_to_failure && --heap.calls_to_failure == 0)
		return NULL;
	heap.bytes += size;
	return heap_allocate(size, align, context);
}

static void deallocate(void *block, size_t size, void *context)
{
	heap.bytes -= size;
	heap_deallocate(block, size, context);
}

/* Returns whether it succeeded, and checks that the table is as it was if not. */
static bool try_reserve(hantab *table, uint64_t capacity)
{
	uint64_t old_capacity = hantab_stat(table, HANTAB_STAT_CAPACITY);
	uint64_t old_bytes = hantab_stat(table, HANTAB_STAT_BYTES);
	size_t old_heap_bytes = heap.bytes;
	hantab_status status = hantab_reserve(table, capacity);

	require(!hantab_broken_invariant(table));
	if (status == HANTAB_OK) {
		require(hantab_stat(table, HANTAB_STAT_CAPACITY) >= capacity);
		return true;
	}
	require(status == HANTAB_ENOMEM);
	require(hantab_stat(table, HANTAB_STAT_CAPACITY) == old_capacity);
	require(hantab_stat(table, HANTAB_STAT_BYTES) == old_bytes);
	require(heap.bytes == old_heap_bytes);
	return false;
}

static void fail_each_allocation_of_reserve(hantab *table, uint64_t capacity)
{
	unsigned failing_call = 0;

	do
		heap.calls_to_failure = ++failing_call;
	while (!try_reserve(table, capacity));
	require(failing_call > 2 && heap.calls_to_failure > 0);
	heap.calls_to_failure = 0;
}

/* An empty table, one in use, and one that must both restore pages and add them. */
static void fail_reserves_in_each_state(hantab_options options)
{
	hantab_ref ref;
	hantab *table;

	options.allocate = allocate_or_fail;
	options.deallocate = deallocate;
	require_ok(hantab_create(&options, &table));
	fail_each_allocation_of_reserve(table, SEVERAL_PAGES);
	require_ok(hantab_prepare(table, &ref));
	fail_each_allocation_of_reserve(table, 2 * SEVERAL_PAGES);
	require_ok(hantab_shrink(table));
	require(hantab_stat(table, HANTAB_STAT_CAPACITY) < SEVERAL_PAGES);
	fail_each_allocation_of_reserve(table, 4 * SEVERAL_PAGES);
	hantab_release(&ref);
	require_ok(hantab_destroy(table));
	require(heap.bytes == 0);
}

static void reserve_keeps_nothing_whichever_allocation_fails(void)
{
	fail_reserves_in_each_state((hantab_options){ 0 });
	fail_reserves_in_each_state((hantab_options){ .reuse = HANTAB_REUSE_WRAP });
	fail_reserves_in_each_state((hantab_options){ .value_size = 8, .flags = HANTAB_NO_THREAD });
}

static hantab *create_table_with_room_for(uint64_t bytes)
{
	struct rlimit limit;
	hantab *table;

	require_ok(hantab_create(&(hantab_options){ .initial_capacity = 1 }, &table));
	limit.rlim_cur = limit.rlim_max = (rlim_t)(address_space_bytes() + bytes);
	require(setrlimit(RLIMIT_AS, &limit) == 0);
	return table;
}

/* The request is too small for the library to ask first, so it runs out halfway. */
static void reserve_that_meets_the_address_limit_keeps_nothing(void)
{
	hantab *table = create_table_with_room_for(4 * MEBIBYTE);
	uint64_t before = address_space_bytes();

	require(!try_reserve(table, 8 * MEBIBYTE / SLOT_BYTES));
	require(address_space_bytes() == before);
	require(try_reserve(table, 2 * MEBIBYTE / SLOT_BYTES));
}

static void hopeless_reserve_fails_without_touching_memory(void)
{
	hantab *table = create_table_with_room_for(128 * MEBIBYTE);
	uint64_t peak_kibibytes = status_number(gettid(), "VmPeak:");

	require(!try_reserve(table, UINT64_C(4000000000)));
	require(status_number(gettid(), "VmPeak:") == peak_kibibytes);
	require(try_reserve(table, 20 * MEBIBYTE / SLOT_BYTES));
}

const struct host_case reserve_cases[] = {
	CASE(reserve_keeps_nothing_whichever_allocation_fails),
	CASE(reserve_that_meets_the_address_limit_keeps_nothing),
	CASE(hopeless_reserve_fails_without_touching_memory),
	{ 0 },
};
