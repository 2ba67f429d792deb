/*
 * A closed table is freed once, by the last call that uses it. Every execution is checked for that,
 * and for destructors that overlap.
 */
#include "../threads.h"
#include "steps.h"

static hantab_key key;

static void hold_both(void)
{
	hold_first();
	EXPECT(acquire(SECOND, &also_held) == HANTAB_OK);
}

static void hold_both_and_close(void)
{
	hold_both();
	close_table();
}

static void hold_twice_and_close(void)
{
	hold_first_twice();
	close_table();
}

static void hold_two_values_and_close(void)
{
	hold_first();
	replace_first();
	EXPECT(acquire(FIRST, &also_held) == HANTAB_OK);
	close_table();
}

static void own_first(void)
{
	EXPECT(own(FIRST, &key) == HANTAB_OK);
}

static void own_hold_and_close(void)
{
	own_first();
	hold_first();
	close_table();
}

static void remove_by_key(void)
{
	EXPECT(key_remove(&key) == HANTAB_OK);
}

static void take_by_key(void)
{
	EXPECT(key_take(&key) == HANTAB_OK);
}

static void publish_or_cancel(void)
{
	if (publish(&held, 10) != HANTAB_OK)
		cancel_held();
}

static void close_once_section_began(void)
{
	wait_until(is_signalled, NULL);
	close_table();
}

static void get_in_early_section(void)
{
	read_lock();
	run.signal = true;
	get_first();
	read_unlock();
}

static void signal_and_pause(void)
{
	run.signal = true;
	pause_here();
}

static void modify_across_close(void)
{
	EXPECT(modify(FIRST, 50, signal_and_pause) == HANTAB_OK);
}

/* The release must find the first record by way of one that the next replace can free. */
static void hold_second_and_replace_twice(void)
{
	EXPECT(acquire(SECOND, &held) == HANTAB_OK);
	replace(SECOND, 60);
	replace(SECOND, 70);
	collect_once();
}

static void destroy_and_replace_second(void *value, hantab_handle handle, void *context)
{
	destroy_payload(value, handle, context);
	if (handle == FIRST)
		replace(SECOND, 80);
}

DEFINE_FAST(release_held_beside_writer)

const struct scenario close_races[] = {
	{ "close-release",
	  { COLLECTED(1) },
	  1,
	  hold_first,
	  .racers = { close_table, release_held } },
	{ "close-release-plain",
	  { PLAIN(1) },
	  1,
	  hold_and_remove,
	  .racers = { close_table, release_held } },
	{ "close-release-another",
	  { COPIES(2) },
	  2,
	  hold_and_remove,
	  .racers = { close_table, release_held },
	  .extent = LARGE },
	{ "close-release-shared",
	  { COLLECTED(1) },
	  1,
	  hold_and_share,
	  .racers = { close_table, release_held },
	  .extent = LARGE },
	{ "close-release-thread",
	  { THREADED(1) },
	  1,
	  hold_and_remove,
	  .racers = { close_table, release_held },
	  .extent = LARGE },
	{ "close-release-at-once",
	  { AT_ONCE(2) },
	  2,
	  hold_and_remove,
	  .racers = { close_table, release_held },
	  .extent = LARGE },
	{ "close-key-remove",
	  { COLLECTED(1) },
	  1,
	  own_first,
	  .racers = { close_table, remove_by_key },
	  .extent = LARGE },
	{ "close-key-take",
	  { COPIES(1) },
	  1,
	  own_first,
	  .racers = { close_table, take_by_key },
	  .extent = LARGE },
	{ "close-publish",
	  { COLLECTED(1) },
	  0,
	  prepare_first,
	  .racers = { close_table, publish_or_cancel },
	  .extent = LARGE },
	{ "close-get",
	  { COLLECTED(1) },
	  1,
	  .racers = { close_once_section_began, get_in_early_section } },
	{ "close-modify",
	  { COLLECTED(1) },
	  1,
	  .racers = { close_once_section_began, modify_across_close },
	  .extent = LARGE },
	{ "close-destructor-replaces",
	  { PLAIN(2), .destructor = destroy_and_replace_second },
	  2,
	  hold_second_and_replace_twice,
	  .racers = { close_table, release_held },
	  .extent = LARGE },
	{ "closed-two-releases",
	  { COLLECTED(2) },
	  2,
	  hold_both_and_close,
	  .racers = { release_also_held, release_held },
	  .extent = LARGE },
	{ "closed-two-releases-at-once",
	  { AT_ONCE(2) },
	  2,
	  hold_both_and_close,
	  .racers = { release_also_held, release_held },
	  .extent = LARGE },
	{ "closed-two-releases-of-one",
	  { COLLECTED(1) },
	  1,
	  hold_twice_and_close,
	  .racers = { release_also_held, release_held } },
	{ "closed-era-ends",
	  { COLLECTED(1) },
	  1,
	  hold_two_values_and_close,
	  .racers = { release_also_held, release_held },
	  .extent = LARGE },
	{ "closed-key-remove-release",
	  { COLLECTED(1) },
	  1,
	  own_hold_and_close,
	  .racers = { remove_by_key, fast_release_held_beside_writer },
	  .extent = LARGE },
	{ 0 }
};
