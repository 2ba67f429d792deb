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
	{ 0 }
};
