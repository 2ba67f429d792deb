/* Pages come and go under inserts and lookups, and dead handles stay dead. */
#include "steps.h"

static void reserve_all(void)
{
	EXPECT(reserve(run.scenario->options.max_capacity) == HANTAB_OK);
}

static void free_first_page(void)
{
	remove_first();
	remove_entry(SECOND);
}

static void give_back_first_page(void)
{
	free_first_page();
	shrink_once();
	EXPECT(hantab_stat(run.table, HANTAB_STAT_CAPACITY) == run.scenario->entries - 2);
}

static void age_slots_unevenly(void)
{
	free_first_page();
	EXPECT(remove_entry(insert(11)) == HANTAB_OK);
}

static void shrink_and_regrow(void)
{
	shrink_once();
	insert_one();
}

static void dead_handles_stay_dead(void)
{
	hantab_ref ref;

	EXPECT(get(FIRST) == 0);
	EXPECT(acquire(FIRST, &ref) == HANTAB_ESTALE);
}

static void get_regrown(void)
{
	get(HANDLE(0, 2));
}

static void get_regrown_exported(void)
{
	get_exported(HANDLE(0, 2));
}

static void take_second(void)
{
	take(SECOND);
}

#define NEVER .reuse = HANTAB_REUSE_NEVER
/* With so few generations, a shrink remembers each slot's own. */
#define EXACT_AGES .index_bits = 32, .generation_bits = 8

DEFINE_FAST_WRITER(insert_one)
DEFINE_FAST_WRITER(remove_second)

const struct scenario resize_races[] = {
	{ "grow-grow", { PLAIN(4) }, 2, .racers = { insert_one, insert_another }, .extent = LARGE },
	{ "grow-grow-first-page",
	  { PLAIN(2) },
	  .racers = { insert_one, insert_another },
	  .extent = LARGE },
	{ "grow-reserve", { PLAIN(3) }, 2, .racers = { reserve_all, insert_one } },
	{ "grow-collect", { PLAIN(3) }, 2, .racers = { collect_once, insert_one } },
	{ "grow-shrink", { PLAIN(3) }, 1, clear_all, .racers = { shrink_once, reserve_all } },
	{ "pop-shrink",
	  { PLAIN(4) },
	  3,
	  free_first_page,
	  .racers = { shrink_once, insert_one },
	  .extent = LARGE },
	{ "push-shrink", { PLAIN(2) }, 2, remove_first, .racers = { shrink_once, remove_second } },
	{ "insert-at-limit-shrink",
	  { PLAIN(2) },
	  2,
	  free_first_page,
	  .racers = { shrink_once, insert_one },
	  .extent = DEEP },
	{ "floor-survives-regrow",
	  { PLAIN(2) },
	  2,
	  age_slots_unevenly,
	  .racers = { shrink_and_regrow, dead_handles_stay_dead } },
	{ "ages-survive-regrow",
	  { PLAIN(2), EXACT_AGES },
	  2,
	  age_slots_unevenly,
	  .racers = { shrink_and_regrow, dead_handles_stay_dead } },
	{ "get-regrow",
	  { PLAIN(2) },
	  2,
	  give_back_first_page,
	  .racers = { insert_one, get_regrown } },
	{ "get-regrow-two-pages",
	  { PLAIN(3) },
	  3,
	  give_back_first_page,
	  .racers = { insert_one, get_regrown } },
	{ "get-regrow-exported",
	  { PLAIN(2) },
	  2,
	  give_back_first_page,
	  .racers = { insert_one, get_regrown_exported } },
	{ "walk-shrink", { PLAIN(3) }, 3, free_first_page, .racers = { shrink_once, walk } },
	{ "scan-shrink", { PLAIN(3) }, 3, free_first_page, .racers = { shrink_once, scan_all } },
	{ "shrink-shrink",
	  { PLAIN(3) },
	  3,
	  free_first_page,
	  .racers = { shrink_once, shrink_once } },
	{ "wrap-shrink",
	  { PLAIN(2), .reuse = HANTAB_REUSE_WRAP },
	  2,
	  free_first_page,
	  .racers = { shrink_once, insert_one },
	  .extent = LARGE },
	{ "retire-shrink",
	  { PLAIN(2), NEVER },
	  2,
	  remove_first,
	  .racers = { shrink_once, remove_second } },
	{ "retire-shrink-collect",
	  { COPIES(2), NEVER },
	  2,
	  free_first_page,
	  .racers = { shrink_once, collect_once } },
	{ "retire-shrink-copies",
	  { COPIES(2), NEVER },
	  2,
	  remove_and_collect,
	  .racers = { shrink_once, take_second } },
	{ "pop-shrink-fast",
	  { PLAIN(4) },
	  3,
	  free_first_page,
	  .racers = { shrink_once, fast_insert_one },
	  .extent = LARGE },
	{ "push-shrink-fast",
	  { PLAIN(2) },
	  2,
	  remove_first,
	  .racers = { shrink_once, fast_remove_second } },
	{ 0 }
};
