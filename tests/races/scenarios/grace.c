/* The polled grace period. Other scenarios end theirs with liburcu's wait. */
#include <stdatomic.h>

#include "steps.h"

static void get_first_twice(void)
{
	get_first();
	get_first();
}

static void get_in_nested_sections(void)
{
	void *value;

	read_lock();
	value = hantab_get(run.table, FIRST);
	read_lock();
	read_unlock();
	EXPECT(!value || ((struct payload *)value)->value == 1);
	read_unlock();
}

static void get_and_take(void)
{
	get_first();
	take_first();
}

static void take_second(void)
{
	take(SECOND);
}

static void get_both(void)
{
	get_two(FIRST, SECOND);
}

static void *first_value;

static void note_first_value(void)
{
	read_lock();
	first_value = hantab_get(run.table, FIRST);
	read_unlock();
}

static _Atomic uint32_t is_removed;

static void remove_and_tell(void)
{
	remove_first();
	atomic_store_explicit(&is_removed, 1, memory_order_release);
}

static void remove_and_ask(void)
{
	remove_and_tell();
	hantab_wait_all(run.table, 0);
}

/* As a program that frees the value itself, once it is told that no reader is left. */
static void ask_and_free(void)
{
	if (atomic_load_explicit(&is_removed, memory_order_acquire) &&
	    hantab_wait_all(run.table, 0) == HANTAB_OK)
		((volatile struct payload *)first_value)->value = 1;
}

static void remove_ask_and_free(void)
{
	remove_and_tell();
	ask_and_free();
}

DEFINE_GENERAL(get_first)

const struct scenario grace_races[] = {
	{ "polled-get-take",
	  { PLAIN(1) },
	  1,
	  .racers = { take_first, get_first },
	  .grace = BY_POLL },
	{ "polled-get-take-listed",
	  { PLAIN(1) },
	  1,
	  .racers = { get_first, take_first },
	  .grace = BY_POLL },
	{ "polled-get-take-general",
	  { PLAIN(1) },
	  1,
	  .racers = { take_first, general_get_first },
	  .grace = BY_POLL },
	{ "polled-get-take-x86",
	  { PLAIN(1) },
	  1,
	  .racers = { take_first, get_first_twice },
	  .grace = BY_POLL_ON_X86 },
	{ "polled-later-section",
	  { PLAIN(1) },
	  1,
	  .racers = { get_first_twice, take_first },
	  .grace = BY_POLL },
	{ "polled-nested-section",
	  { PLAIN(1) },
	  1,
	  .racers = { get_in_nested_sections, take_first },
	  .grace = BY_POLL },
	{ "polled-then-liburcu",
	  { PLAIN(1) },
	  1,
	  .racers = { get_first_twice, take_first },
	  .grace = BY_POLL_THEN_LIBURCU },
	{ "polled-two-takes",
	  { PLAIN(2) },
	  2,
	  .racers = { get_both, take_first, take_second },
	  .grace = BY_POLL,
	  .extent = VAST },
	{ "polled-takers-read",
	  { PLAIN(1) },
	  1,
	  .racers = { get_and_take, get_and_take },
	  .grace = BY_POLL,
	  .extent = LARGE },
	{ "polled-get-collect",
	  { COLLECTED(1) },
	  1,
	  .racers = { get_first, remove_and_collect },
	  .grace = BY_POLL,
	  .extent = LARGE },
	{ "polled-thread-get",
	  { THREADED(1) },
	  1,
	  .racers = { remove_first, get_first },
	  all_are_destroyed,
	  .grace = BY_POLL,
	  .extent = LARGE },
	{ "polled-wait-all-get",
	  { PLAIN(1) },
	  1,
	  note_first_value,
	  .racers = { remove_ask_and_free, get_first },
	  .grace = BY_POLL },
	{ "polled-wait-all-twice",
	  { PLAIN(1) },
	  1,
	  note_first_value,
	  .racers = { remove_and_ask, ask_and_free, get_first },
	  .grace = BY_POLL,
	  .extent = LARGE },
	{ 0 },
};
