/* The lock on an entry, its sleepers, and owner keys. */
#include "steps.h"

static void change_nothing(void *value, void *arg)
{
	(void)value;
	(void)arg;
}

/* The model takes a modify for one step, so these calls stay out of the history. */
static void reenter(void)
{
	struct payload copy;

	EXPECT(hantab_modify(run.table, FIRST, change_nothing, NULL) == HANTAB_EDEADLK);
	EXPECT(hantab_copy_out(run.table, SECOND, &copy, sizeof copy) == HANTAB_EDEADLK);
	pause_here();
}

static void modify_and_reenter(void)
{
	EXPECT(modify(FIRST, 60, reenter) == HANTAB_OK);
}

static void modify_twice(void)
{
	EXPECT(modify(FIRST, 61, NULL) == HANTAB_OK);
	EXPECT(modify(FIRST, 62, NULL) == HANTAB_OK);
}

static void modify_and_copy_out(void)
{
	modify_first();
	EXPECT(copy_out(FIRST) == HANTAB_OK);
}

static void remove_from_inside(void)
{
	EXPECT(modify(FIRST, 63, remove_first) != HANTAB_EDEADLK);
}

static void modify_both(void)
{
	modify_two(FIRST, SECOND, 70);
}

static void modify_both_backwards(void)
{
	modify_two(SECOND, FIRST, 80);
}

static void modify_each(void)
{
	EXPECT(modify(SECOND, 64, pause_here) == HANTAB_OK);
	EXPECT(modify(FIRST, 65, NULL) == HANTAB_OK);
}

/* Whoever waits for the second entry must not go on to change a first that is dead by then. */
static void remove_first_then_modify_second(void)
{
	remove_first();
	EXPECT(modify(SECOND, 66, NULL) == HANTAB_OK);
}

static void own_second(void)
{
	hantab_key key;

	if (own(SECOND, &key) == HANTAB_OK)
		EXPECT(key_remove(&key) == HANTAB_OK);
}

static void detach_each(void)
{
	detach(FIRST);
	detach(SECOND);
}

const struct scenario modify_races[] = {
	{ "modify-remove", { COPIES(1) }, 1, .racers = { remove_collect_and_reuse, modify_first } },
	{ "modify-detach", { COPIES(1) }, 1, .racers = { detach_first, modify_first } },
	{ "modify-reentry",
	  { COPIES(2) },
	  2,
	  .racers = { modify_and_reenter, modify_and_reenter } },
	{ "modify-sleeper",
	  { COPIES(1) },
	  1,
	  .racers = { modify_twice, modify_and_copy_out },
	  .extent = LARGE },
	{ "modify-two-sleepers",
	  { COPIES(1) },
	  1,
	  .racers = { modify_first, modify_first, modify_first },
	  .extent = VAST },
	{ "modify-two-sleepers-remove",
	  { COLLECTED(1) },
	  1,
	  .racers = { remove_from_inside, modify_first, modify_first },
	  .extent = VAST },
	{ "modify-sleeper-remove",
	  { COLLECTED(1) },
	  1,
	  .racers = { remove_from_inside, modify_first } },
	{ "modify-own", { COLLECTED(1) }, 1, .racers = { own_and_remove, modify_first } },
	{ "own-remove", { COLLECTED(1) }, 1, .racers = { remove_and_collect, own_and_remove } },
	{ "own-own", { COLLECTED(1) }, 1, .racers = { own_and_remove, own_and_remove } },
	{ "modify-many-opposite",
	  { COPIES(2) },
	  2,
	  .racers = { modify_both, modify_both_backwards },
	  .extent = LARGE },
	{ "modify-many-modify",
	  { COPIES(2) },
	  2,
	  .racers = { modify_each, modify_both_backwards },
	  .extent = LARGE },
	{ "modify-many-remove",
	  { COPIES(2) },
	  2,
	  .racers = { remove_first_then_modify_second, modify_both },
	  .extent = LARGE },
	{ "modify-many-reuse",
	  { COPIES(2) },
	  2,
	  .racers = { remove_collect_and_reuse, modify_both_backwards },
	  .extent = LARGE },
	{ "modify-many-own", { COLLECTED(2) }, 2, .racers = { own_second, modify_both } },
	{ "modify-many-detach",
	  { COPIES(2) },
	  2,
	  .racers = { detach_each, modify_both },
	  .extent = LARGE },
	{ 0 }
};
