/* A new value lands in its own entry, and the old one outlives its readers and references. */
#include "steps.h"

static unsigned char memory[HANTAB_MEMORY_SIZE(3, 0, 0)];

#define HEAPLESS(capacity) COLLECTED(capacity), .memory = memory, .memory_size = sizeof memory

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

static void replace_twice_and_collect(void)
{
	replace_first();
	replace_and_collect();
}

static void hold_second(void)
{
	EXPECT(acquire(SECOND, &held) == HANTAB_OK);
}

static void replace_second(void)
{
	replace(SECOND, 80);
}

static void detach_and_borrow_the_slot(void)
{
	detach_first();
	replace_second();
}

static void acquire_copy_and_release(void)
{
	hantab_ref ref, copy;

	if (acquire(FIRST, &ref) != HANTAB_OK)
		return;
	EXPECT(ref_copy(&ref, &copy) == HANTAB_OK);
	release(&ref);
	collect_once();
	release(&copy);
}

static void copy_held_and_release(void)
{
	hantab_ref copy;

	EXPECT(ref_copy(&held, &copy) == HANTAB_OK);
	release_and_collect();
	release(&copy);
}

static void update_to(model_value value)
{
	hantab_ref ref;

	EXPECT(acquire(FIRST, &ref) == HANTAB_OK);
	replace_if(&ref, value);
	release(&ref);
}

static void update_one(void)
{
	update_to(60);
}

static void update_another(void)
{
	update_to(70);
}

static void modify_both(void)
{
	modify_two(FIRST, SECOND, 50);
}

static void remove_collect_and_shrink(void)
{
	remove_and_collect();
	shrink_once();
}

static hantab_ref heir;

/* The record's old value has been destroyed, and only its count of the new one is in use. */
static void leave_only_an_heir(void)
{
	hold_and_replace();
	EXPECT(acquire(FIRST, &heir) == HANTAB_OK);
	release_and_collect();
}

static void hold_an_heir(void)
{
	hold_and_replace();
	EXPECT(acquire(FIRST, &heir) == HANTAB_OK);
	release_held();
}

static void release_heir(void)
{
	release(&heir);
}

static void release_heir_and_collect(void)
{
	release_heir();
	collect_once();
}

static void replace_and_acquire(void)
{
	replace_another();
	acquire_and_release();
}

static void insert_or_be_told_to_wait(void)
{
	hantab_handle handle;

	EXPECT(try_insert(30, &handle) != HANTAB_EFULL);
}

DEFINE_FAST(acquire_and_release)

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
	  { HEAPLESS(2) },
	  1,
	  .racers = { replace_and_collect, insert_if_room },
	  .extent = LARGE },
	{ "heapless-replace-replace",
	  { HEAPLESS(2) },
	  1,
	  .racers = { replace_and_collect, replace_first },
	  .extent = LARGE },
	{ "replace-release",
	  { COLLECTED(1) },
	  1,
	  hold_first,
	  .racers = { replace_first, release_and_collect } },
	{ "replace-next-era",
	  { COLLECTED(1) },
	  1,
	  hold_first,
	  .racers = { replace_first, release_and_replace_again },
	  .extent = LARGE },
	{ "replace-acquire",
	  { COLLECTED(1) },
	  1,
	  .racers = { replace_and_collect, acquire_and_release } },
	{ "replace-neighbours",
	  { COLLECTED(2) },
	  2,
	  hold_second,
	  .racers = { replace_first, replace_second },
	  release_held },
	{ "replace-modify", { COLLECTED(1) }, 1, .racers = { replace_and_collect, modify_first } },
	{ "heapless-replace-detach",
	  { HEAPLESS(3) },
	  2,
	  .racers = { replace_first, detach_and_borrow_the_slot },
	  .extent = LARGE },
	{ "heapless-replace-release",
	  { HEAPLESS(2) },
	  1,
	  hold_and_replace,
	  .racers = { collect_once, release_held } },
	{ "replace-acquire-fast",
	  { COLLECTED(1) },
	  1,
	  .racers = { replace_and_collect, fast_acquire_and_release } },
	{ "replace-twice-acquire",
	  { COLLECTED(1) },
	  1,
	  .racers = { replace_twice_and_collect, acquire_and_release },
	  .extent = LARGE },
	{ "replace-acquire-copy",
	  { COLLECTED(1) },
	  1,
	  .racers = { replace_first, acquire_copy_and_release },
	  .extent = LARGE },
	{ "replace-copy-plain",
	  { COLLECTED(1) },
	  1,
	  hold_first,
	  .racers = { replace_first, copy_held_and_release },
	  .extent = LARGE },
	{ "replace-join",
	  { COLLECTED(1) },
	  1,
	  hold_and_replace,
	  .racers = { replace_and_collect, acquire_and_release },
	  release_held },
	{ "replace-heir-release",
	  { COLLECTED(1) },
	  1,
	  leave_only_an_heir,
	  .racers = { replace_and_acquire, release_heir_and_collect },
	  .extent = LARGE },
	{ "era-ends-in-drain",
	  { COLLECTED(1) },
	  1,
	  hold_an_heir,
	  .racers = { collect_once, release_heir } },
	{ "era-ends-acquire",
	  { COLLECTED(1) },
	  1,
	  leave_only_an_heir,
	  .racers = { acquire_and_release, release_heir_and_collect } },
	{ "era-ends-remove",
	  { COLLECTED(1) },
	  1,
	  leave_only_an_heir,
	  .racers = { remove_and_collect, release_heir } },
	{ "replace-if",
	  { COLLECTED(1) },
	  1,
	  .racers = { update_one, update_another },
	  .extent = LARGE },
	{ "replace-if-no-destructor", { PLAIN(1) }, 1, .racers = { update_one, update_another } },
	{ "replace-own-no-destructor",
	  { PLAIN(1) },
	  1,
	  .racers = { replace_first, own_and_remove } },
	{ "replace-modify-many",
	  { COLLECTED(2) },
	  2,
	  .racers = { replace_and_collect, modify_both },
	  .extent = LARGE },
	{ "replace-shrink",
	  { COLLECTED(1) },
	  1,
	  .racers = { remove_collect_and_shrink, replace_first },
	  .extent = LARGE },
	{ "heapless-replace-join",
	  { HEAPLESS(3) },
	  1,
	  hold_and_replace,
	  .racers = { replace_and_collect, acquire_and_release },
	  release_held,
	  .extent = LARGE },
	{ "heapless-replace-heir-release",
	  { HEAPLESS(3) },
	  1,
	  leave_only_an_heir,
	  .racers = { replace_another, release_heir_and_collect },
	  .extent = LARGE },
	{ "heapless-full-during-collect",
	  { HEAPLESS(2) },
	  1,
	  replace_first,
	  .racers = { collect_once, insert_or_be_told_to_wait } },
	{ "heapless-era-ends",
	  { HEAPLESS(2) },
	  1,
	  leave_only_an_heir,
	  .racers = { insert_if_room, release_heir } },
	{ "heapless-era-ends-in-drain",
	  { HEAPLESS(2) },
	  1,
	  hold_an_heir,
	  .racers = { collect_once, release_heir } },
	{ 0 }
};
