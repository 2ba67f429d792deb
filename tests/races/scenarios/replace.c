/* A new value lands in its own entry, and the old one outlives its readers and references. */
#include "steps.h"

static unsigned char memory[HANTAB_MEMORY_SIZE(2, 0, 0)];

#define HEAPLESS COLLECTED(2), .memory = memory, .memory_size = sizeof memory

static void replace_and_collect(void)
{
	replace(FIRST, 60);
	collect_once();
}

static void replace_release_and_collect(void)
{
	replace_first();
	release_held();
	collect_once();
}

static void hold_and_replace(void)
{
	hold_first();
	replace_first();
}

static void replace_another(void)
{
	replace(FIRST, 70);
}

static void release_and_replace_again(void)
{
	release_held();
	hold_first();
	replace_another();
	collect_once();
	release_held();
}

static void release_and_collect(void)
{
	release_held();
	collect_once();
}

static void replace_twice_and_collect(void)
{
	replace_first();
	replace_and_collect();
}

/* With the pin, these references overflow the explorer's small count. */
static void acquire_twice(void)
{
	hantab_ref ref;

	acquire(FIRST, &ref);
	acquire_and_release();
	release(&ref);
}

static void hold_second(void)
{
	EXPECT(acquire(SECOND, &held) == HANTAB_OK);
}

static void replace_second(void)
{
	replace(SECOND, 80);
}

#define ONE_VALUE                                         \
	.max_capacity = 1, .destructor = destroy_payload, \
	.flags = HANTAB_NO_THREAD | HANTAB_REFS_KEEP_ONE_VALUE

const struct scenario replace_races[] = {
	{ "replace-remove-reuse", { PLAIN(1) }, 1, .racers = { remove_and_reuse, replace_first } },
	{ "replace-remove-collect",
	  { COLLECTED(1) },
	  1,
	  .racers = { remove_and_collect, replace_first } },
	{ "replace-detach", { COLLECTED(1) }, 1, .racers = { detach_first, replace_and_collect } },
	{ "replace-replace",
	  { COLLECTED(1) },
	  1,
	  .racers = { replace_and_collect, replace_first },
	  .extent = LARGE },
	{ "replace-overlapping-refs",
	  { COLLECTED(1) },
	  1,
	  hold_first,
	  .racers = { replace_release_and_collect, acquire_and_release },
	  .extent = LARGE },
	{ "replace-release-collect",
	  { COLLECTED(1) },
	  1,
	  hold_and_replace,
	  .racers = { collect_once, release_held } },
	{ "replace-get", { COLLECTED(1) }, 1, .racers = { replace_and_collect, get_first } },
	{ "replace-get-exported",
	  { COLLECTED(1) },
	  1,
	  .racers = { replace_and_collect, get_first_exported } },
	{ "replace-own", { COLLECTED(1) }, 1, .racers = { replace_and_collect, own_and_remove } },
	{ "replace-collect", { COLLECTED(1) }, 1, .racers = { replace_first, collect_once } },
	{ "heapless-replace-insert",
	  { HEAPLESS },
	  1,
	  .racers = { replace_and_collect, insert_if_room },
	  .extent = LARGE },
	{ "heapless-replace-replace",
	  { HEAPLESS },
	  1,
	  .racers = { replace_and_collect, replace_first },
	  .extent = LARGE },
	{ "replace-park-release",
	  { COLLECTED(1) },
	  1,
	  hold_first,
	  .racers = { replace_first, release_and_collect } },
	{ "replace-park-again",
	  { COLLECTED(1) },
	  1,
	  hold_first,
	  .racers = { replace_first, release_and_replace_again },
	  .extent = LARGE },
	{ "replace-acquire",
	  { COLLECTED(1) },
	  1,
	  .racers = { replace_and_collect, acquire_and_release } },
	{ "replace-pin-overflow",
	  { COLLECTED(1) },
	  1,
	  .racers = { replace_and_collect, acquire_twice },
	  .extent = LARGE },
	{ "replace-neighbours",
	  { COLLECTED(2) },
	  2,
	  hold_second,
	  .racers = { replace_first, replace_second },
	  release_held },
	{ "replace-modify", { COLLECTED(1) }, 1, .racers = { replace_and_collect, modify_first } },
	{ "heapless-replace-release",
	  { HEAPLESS },
	  1,
	  hold_and_replace,
	  .racers = { collect_once, release_held } },
	{ "one-value-acquire",
	  { ONE_VALUE },
	  1,
	  .racers = { replace_and_collect, acquire_and_release } },
	{ "one-value-acquire-twice-replaced",
	  { ONE_VALUE },
	  1,
	  .racers = { replace_twice_and_collect, acquire_and_release },
	  .extent = LARGE },
	{ "one-value-modify", { ONE_VALUE }, 1, .racers = { replace_and_collect, modify_first } },
	{ "one-value-release",
	  { ONE_VALUE },
	  1,
	  hold_first,
	  .racers = { replace_and_collect, release_held } },
	{ "one-value-replace",
	  { ONE_VALUE },
	  1,
	  .racers = { replace_and_collect, replace_first },
	  .extent = LARGE },
	{ "one-value-own", { ONE_VALUE }, 1, .racers = { replace_and_collect, own_and_remove } },
	{ 0 }
};
