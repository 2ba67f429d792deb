/* A cached slot has one taker, and is never hidden. Here a cache keeps one slot between calls. */
#include "steps.h"

static void reuse_twice(void)
{
	hantab_handle handle;

	for (model_value value = 40; value < 42; value++) {
		if (try_insert(value, &handle) == HANTAB_OK)
			remove_entry(handle);
	}
}

static void remove_second_and_reuse(void)
{
	remove_second();
	insert_one();
}

static void detach_and_reuse(void)
{
	detach_first();
	insert_if_room();
}

DEFINE_GENERAL(insert_if_room)

#define CACHED .caches_slots = true

const struct scenario cache_races[] = { { "cache-pop-steal",
					  { PLAIN(1) },
					  1,
					  remove_first,
					  .racers = { insert_if_room, insert_if_room },
					  CACHED },
					{ "cache-pop-steal-general",
					  { PLAIN(1) },
					  1,
					  remove_first,
					  .racers = { general_insert_if_room, insert_if_room },
					  CACHED },
					{ "cache-push-steal",
					  { PLAIN(1) },
					  1,
					  .racers = { remove_and_reuse, insert_if_room },
					  CACHED },
					{ "cache-detach-steal",
					  { PLAIN(1) },
					  1,
					  .racers = { detach_and_reuse, insert_if_room },
					  CACHED },
					{ "cache-spill-steal",
					  { PLAIN(2) },
					  2,
					  remove_first,
					  .racers = { remove_second_and_reuse, insert_another },
					  CACHED },
					{ "cache-of-exited-thread",
					  { PLAIN(2) },
					  2,
					  .racers = { insert_if_room, remove_both },
					  CACHED },
					{ "cache-two-thieves",
					  { PLAIN(1) },
					  1,
					  remove_first,
					  .racers = { insert_if_room, insert_if_room,
						      insert_if_room },
					  CACHED,
					  .extent = DEEP },
					{ "cache-reopened",
					  { PLAIN(1) },
					  1,
					  remove_first,
					  .racers = { reuse_twice, reuse_twice },
					  CACHED,
					  .extent = LARGE },
					{ "cache-shrink",
					  { PLAIN(1) },
					  1,
					  remove_first,
					  .racers = { insert_one, shrink_once },
					  CACHED },
					{ "cache-shrink-insert",
					  { PLAIN(1) },
					  1,
					  remove_first,
					  .racers = { shrink_once, insert_one },
					  CACHED },
					{ 0 } };
