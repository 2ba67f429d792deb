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
	{ 0 }
};
