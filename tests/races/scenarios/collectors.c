/* Inserts that reclaim. Here every one of them takes a turn. */
#include <stdatomic.h>

#include "steps.h"

#define COLLECTING(capacity) THREADED(capacity), .flags = HANTAB_COLLECT_IN_INSERT

static void remove_and_insert_twice(void)
{
	remove_and_reuse();
	insert_if_room();
}

static void remove_insert_and_wait(void)
{
	remove_and_reuse();
	EXPECT(wait_for_entry(FIRST, HANTAB_FOREVER) == HANTAB_OK);
}

/* The turn of this insert makes the worker leave the value to the next. */
static void insert_and_remove(void)
{
	insert_one();
	remove_first();
}

static _Atomic uint32_t is_removed;

static void announce_remove_and_insert(void)
{
	remove_first();
	atomic_store_explicit(&is_removed, 1, memory_order_release);
	insert_two(40);
}

static void collect_destroys_first(void)
{
	if (atomic_load_explicit(&is_removed, memory_order_acquire)) {
		collect_once();
		EXPECT(run.destroyed >= 1);
	}
}

static void insert_remove_and_insert(void)
{
	insert_and_remove();
	insert_if_room();
}

static void wait_for_first(void)
{
	wait_for_entry(FIRST, HANTAB_FOREVER);
}

static void nothing_is_uncollected(void)
{
	EXPECT(hantab_stat(run.table, HANTAB_STAT_UNCOLLECTED) == 0);
}

#define THREADED_COPIES(capacity) .max_capacity = (capacity), .value_size = sizeof(struct payload)

const struct scenario collector_races[] = {
	{ "turn-worker",
	  { COLLECTING(2) },
	  1,
	  .racers = { insert_remove_and_insert },
	  all_are_destroyed,
	  .extent = LARGE },
	{ "turn-full-table",
	  { COLLECTING(1) },
	  1,
	  .racers = { remove_and_insert_twice },
	  all_are_destroyed,
	  .extent = LARGE },
	{ "turn-wait",
	  { COLLECTING(2) },
	  1,
	  .racers = { remove_insert_and_wait },
	  .extent = LARGE },
	{ "turn-collect",
	  { COLLECTING(3) },
	  1,
	  .racers = { announce_remove_and_insert, collect_destroys_first },
	  .extent = VAST },
	{ "turn-get",
	  { COLLECTING(2) },
	  1,
	  .racers = { remove_and_reuse, get_first },
	  all_are_destroyed,
	  .extent = VAST },
	{ "turn-copies",
	  { THREADED_COPIES(2) },
	  1,
	  .racers = { remove_and_insert_twice },
	  nothing_is_uncollected,
	  .grace = BY_POLL,
	  .extent = LARGE },
	{ "turn-copies-get",
	  { THREADED_COPIES(2) },
	  1,
	  collect_once,
	  .racers = { remove_and_insert_twice, get_first },
	  nothing_is_uncollected,
	  .grace = BY_POLL,
	  .extent = VAST },
	{ "turn-copies-wait",
	  { THREADED_COPIES(2) },
	  1,
	  .racers = { remove_and_insert_twice, wait_for_first },
	  .grace = BY_POLL,
	  .extent = BRIEF },
	{ "turn-two-removes", { COLLECTING(2) }, 2, .racers = { remove_both }, all_are_destroyed },
	{ "turn-polled",
	  { COLLECTING(2) },
	  1,
	  .racers = { remove_and_insert_twice },
	  all_are_destroyed,
	  .grace = BY_POLL,
	  .extent = LARGE },
	{ 0 },
};
