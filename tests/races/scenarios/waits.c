/* A wait ends once its values have, and not before. Waits for readers are shared. */
#include "steps.h"

/* Plain memory that only the wait orders. */
static bool is_closed;

static void close_payload(void *value, hantab_handle handle, void *context)
{
	destroy_payload(value, handle, context);
	is_closed = true;
}

#define CLOSING(capacity) .max_capacity = (capacity), .destructor = close_payload

static void wait_for_first(void)
{
	if (wait_for_entry(FIRST, HANTAB_FOREVER) == HANTAB_OK)
		EXPECT(is_closed);
}

static void ask_about_first(void)
{
	if (wait_for_entry(FIRST, 0) == HANTAB_OK)
		EXPECT(is_closed);
}

static void wait_and_reuse(void)
{
	wait_for_first();
	EXPECT(hantab_stat(run.table, HANTAB_STAT_UNCOLLECTED) == 0);
	insert_one();
}

static void remove_wait_and_reuse(void)
{
	remove_first();
	wait_and_reuse();
}

static void remove_and_wait(void)
{
	remove_first();
	wait_for_first();
}

static void wait_for_everything(void)
{
	EXPECT(wait_for_all(HANTAB_FOREVER) == HANTAB_OK);
}

static void replace_and_wait(void)
{
	replace_first();
	wait_for_everything();
	EXPECT(is_closed);
}

static void prepare_if_room(void)
{
	hantab_ref ref;

	if (prepare(&ref) == HANTAB_OK)
		cancel(&ref);
}

/* A detach or a cancel frees the slot at once, but the wait can still find it dead. */
static void wait_without_destructor(void)
{
	wait_for_entry(FIRST, HANTAB_FOREVER);
}

static hantab_ref held_second;

static void hold_both_and_remove_first(void)
{
	hold_and_remove();
	EXPECT(acquire(SECOND, &held_second) == HANTAB_OK);
}

/* The first entry is still referenced, whatever has been counted of the second. */
static void release_second_and_ask(void)
{
	release(&held_second);
	/* The wait alone could time out for want of a grace period, and so hide a wrong count. */
	EXPECT(hantab_stat(run.table, HANTAB_STAT_UNCOLLECTED) >= 1);
	EXPECT(wait_for_all(0) == HANTAB_ETIMEDOUT);
}

static struct payload *first_value;

static void hold_twice_and_remove(void)
{
	hold_first();
	EXPECT(ref_copy(&held, &held_second) == HANTAB_OK);
	first_value = held.value;
	remove_first();
}

static void release_second(void)
{
	release(&held_second);
}

/* With no destructor, the wait is all that orders this after the holders' reads. */
static void ask_and_write(void)
{
	if (wait_for_all(0) == HANTAB_OK)
		((volatile struct payload *)first_value)->value = 1;
}

const struct scenario wait_races[] = {
	{ "wait-thread", { CLOSING(1) }, 1, .racers = { remove_wait_and_reuse } },
	{ "wait-own-thread",
	  { CLOSING(1), .flags = HANTAB_OWN_THREAD },
	  1,
	  .racers = { remove_wait_and_reuse } },
	{ "wait-polled",
	  { CLOSING(1), .flags = HANTAB_MANUAL_COLLECT },
	  1,
	  .racers = { remove_wait_and_reuse },
	  .extent = LARGE },
	{ "wait-release",
	  { CLOSING(1), .flags = HANTAB_NO_THREAD },
	  1,
	  hold_and_remove,
	  .racers = { wait_and_reuse, release_held } },
	{ "wait-release-thread",
	  { CLOSING(1) },
	  1,
	  hold_and_remove,
	  .racers = { wait_for_first, release_held },
	  .extent = VAST },
	{ "wait-modify-thread",
	  { CLOSING(1) },
	  1,
	  .racers = { remove_and_wait, modify_first },
	  .extent = VAST },
	{ "wait-collect",
	  { CLOSING(1), .flags = HANTAB_NO_THREAD },
	  1,
	  remove_first,
	  .racers = { wait_and_reuse, collect_once },
	  .extent = LARGE },
	{ "wait-detach",
	  { CLOSING(1), .flags = HANTAB_NO_THREAD },
	  1,
	  .racers = { detach_first, wait_without_destructor } },
	{ "wait-cancel",
	  { CLOSING(1), .flags = HANTAB_NO_THREAD },
	  0,
	  prepare_first,
	  .racers = { cancel_held, wait_without_destructor } },
	{ "wait-prepare",
	  { CLOSING(1), .flags = HANTAB_NO_THREAD },
	  1,
	  remove_first,
	  .racers = { collect_once, prepare_if_room, ask_about_first },
	  .extent = LARGE },
	{ "wait-shrink",
	  { CLOSING(1), .flags = HANTAB_NO_THREAD },
	  1,
	  remove_first,
	  .racers = { collect_once, shrink_once, ask_about_first },
	  .extent = LARGE },
	{ "wait-all-release",
	  { PLAIN(1) },
	  1,
	  hold_and_remove,
	  .racers = { wait_for_everything, release_held } },
	{ "wait-all-replace", { CLOSING(1) }, 1, .racers = { replace_and_wait } },
	{ "wait-all-replace-release",
	  { CLOSING(1), .flags = HANTAB_NO_THREAD },
	  1,
	  hold_and_replace,
	  .racers = { wait_for_everything, release_held } },
	{ "wait-all-counts",
	  { PLAIN(2) },
	  2,
	  hold_both_and_remove_first,
	  .racers = { remove_second, release_second_and_ask },
	  release_held },
	{ "wait-all-two-releases",
	  { PLAIN(1) },
	  1,
	  hold_twice_and_remove,
	  .racers = { release_held, release_second, ask_and_write } },
	{ "shared-grace-period",
	  { PLAIN(1) },
	  1,
	  .racers = { take_first, collect_once, get_first },
	  .extent = DEEP },
	/* Missing the end of the other's grace period takes three stale reads in a row. */
	{ "shared-grace-period-sleeper",
	  { PLAIN(1) },
	  1,
	  .racers = { take_first, collect_once },
	  .extent = STALE },
	{ "collect-collect-get",
	  { COLLECTED(1) },
	  1,
	  .racers = { collect_once, remove_and_collect, get_first },
	  .extent = VAST },
	{ 0 }
};
