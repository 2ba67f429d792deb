/* Destructors: on the library's thread, in collect and in poll. */
#include "../threads.h"
#include "steps.h"

static hantab *other_table;
static hantab_handle other_entry;
static bool other_is_destroyed;

static void collect_destroys_first(void)
{
	collect_once();
	EXPECT(run.destroyed >= 1);
}

static void remove_and_see_destroyed(void)
{
	remove_first();
	collect_destroys_first();
	insert_one();
}

static void destroy_slowly(void *value, hantab_handle handle, void *context)
{
	pause_here();
	destroy_payload(value, handle, context);
}

static void pause_then_collect(void)
{
	pause_here();
	collect_destroys_first();
}

/* The model knows of no callbacks, so these calls stay out of the history. */
static void destroy_and_try_to_wait(void *value, hantab_handle handle, void *context)
{
	EXPECT(hantab_collect(run.table) == HANTAB_EDEADLK);
	EXPECT(hantab_shrink(run.table) == HANTAB_EDEADLK);
	EXPECT(hantab_destroy(run.table) == HANTAB_EDEADLK);
	EXPECT(hantab_poll(run.table, 1) == 0);
	destroy_payload(value, handle, context);
}

static void get_second(void)
{
	get(SECOND);
}

/* The thread's visit can then find nothing but the second entry, for which nobody called it. */
static void remove_collect_and_remove(void)
{
	remove_and_collect();
	remove_second();
}

static void remove_second_and_see_destroyed(void)
{
	remove_second();
	collect_destroys_first();
}

static void remove_second_and_see_both_destroyed(void)
{
	remove_second();
	collect_once();
	EXPECT(run.destroyed == 2);
}

static void replace_and_release(void)
{
	replace_first();
	release_held();
}

static void remove_and_poll(void)
{
	remove_first();
	poll_one();
}

static void poll_once(void)
{
	poll_one();
}

static void poll_finds_the_rest(void)
{
	while (poll_one() > 0)
		continue;
	all_are_destroyed();
}

static void note_destroyed(void *value, hantab_handle handle, void *context)
{
	(void)value;
	(void)handle;
	(void)context;
	other_is_destroyed = true;
	run.signal = true;
}

static void create_other_table(void)
{
	hantab_options options = { .max_capacity = 1, .destructor = note_destroyed };

	EXPECT(hantab_create(&options, &other_table) == HANTAB_OK);
	EXPECT(hantab_insert(other_table, NULL, &other_entry) == HANTAB_OK);
}

static void remove_from_both_tables(void)
{
	remove_first();
	EXPECT(hantab_remove(other_table, other_entry) == HANTAB_OK);
}

static void destroy_after_the_other(void *value, hantab_handle handle, void *context)
{
	wait_until(is_signalled, NULL);
	destroy_payload(value, handle, context);
}

static void remove_from_both_and_wait(void)
{
	remove_from_both_tables();
	remove_second();
	EXPECT(wait_for_entry(SECOND, HANTAB_FOREVER) == HANTAB_OK);
}

static void both_tables_were_served(void)
{
	all_are_destroyed();
	EXPECT(other_is_destroyed);
	EXPECT(hantab_destroy(other_table) == HANTAB_OK);
}

#define POLLED(capacity) THREADED(capacity), .flags = HANTAB_MANUAL_COLLECT

DEFINE_FAST_WRITER(remove_second)
DEFINE_GENERAL(remove_both)

const struct scenario reclaim_races[] = {
	{ "collect-mid-batch", { THREADED(1) }, 1, .racers = { remove_and_see_destroyed } },
	{ "collect-mid-destructor",
	  { PLAIN(1), .destructor = destroy_slowly },
	  1,
	  remove_first,
	  .racers = { collect_destroys_first, pause_then_collect } },
	{ "collect-in-destructor",
	  { .max_capacity = 1, .destructor = destroy_and_try_to_wait },
	  1,
	  .racers = { remove_and_see_destroyed } },
	{ "collect-remove", { COLLECTED(2) }, 2, .racers = { remove_both, collect_once } },
	{ "collect-two-removers",
	  { COLLECTED(2) },
	  2,
	  .racers = { remove_first, remove_second_and_see_destroyed } },
	{ "collect-late-remove-get",
	  { COLLECTED(1) },
	  1,
	  .racers = { collect_once, remove_first, get_first } },
	{ "collect-behind-a-gather",
	  { COLLECTED(2) },
	  2,
	  remove_first,
	  .racers = { remove_second_and_see_both_destroyed, collect_once } },
	{ "queue-pushed-again",
	  { COLLECTED(2) },
	  2,
	  remove_first,
	  .racers = { collect_once, remove_second } },
	{ "queue-joined-get",
	  { COLLECTED(2) },
	  2,
	  remove_first,
	  .racers = { collect_once, remove_second, get_second } },
	{ "queue-order-collect",
	  { PLAIN(2), .destructor = destroy_in_order },
	  2,
	  .racers = { remove_both, collect_once } },
	{ "queue-order-thread",
	  { .max_capacity = 2, .destructor = destroy_in_order },
	  2,
	  .racers = { remove_both },
	  all_are_destroyed },
	{ "lost-wakeup-polled",
	  { THREADED(2) },
	  2,
	  .racers = { remove_both },
	  all_are_destroyed,
	  .grace = BY_POLL,
	  .extent = LARGE },
	{ "destructor-chain",
	  { .max_capacity = 2, .destructor = destroy_and_remove_second },
	  2,
	  .racers = { remove_first, get_second },
	  all_are_destroyed },
	{ "lost-wakeup", { THREADED(2) }, 2, .racers = { remove_both }, all_are_destroyed },
	{ "lost-wakeup-after-collect",
	  { THREADED(2) },
	  2,
	  .racers = { remove_collect_and_remove },
	  all_are_destroyed,
	  .extent = LARGE },
	{ "lost-wakeup-two-removers",
	  { THREADED(2) },
	  2,
	  .racers = { remove_first, remove_second },
	  all_are_destroyed,
	  .extent = LARGE },
	{ "lost-wakeup-two-tables",
	  { THREADED(1) },
	  1,
	  create_other_table,
	  .racers = { remove_from_both_tables },
	  both_tables_were_served,
	  .extent = LARGE },
	{ "standby-takes-over",
	  { .max_capacity = 2, .destructor = destroy_after_the_other },
	  2,
	  create_other_table,
	  .racers = { remove_from_both_and_wait },
	  both_tables_were_served,
	  .extent = VAST },
	{ "lost-wakeup-replace",
	  { THREADED(1) },
	  1,
	  hold_first,
	  .racers = { replace_and_release },
	  all_are_destroyed },
	{ "thread-get",
	  { THREADED(1) },
	  1,
	  collect_once,
	  .racers = { remove_first, get_first },
	  all_are_destroyed },
	{ "thread-reuse",
	  { THREADED(1), .value_size = sizeof(struct payload) },
	  1,
	  .racers = { remove_and_reuse },
	  all_are_destroyed },
	{ "poll-thread", { POLLED(1) }, 1, .racers = { remove_and_poll }, poll_finds_the_rest },
	{ "poll-get",
	  { POLLED(1) },
	  1,
	  .racers = { remove_and_poll, get_first },
	  poll_finds_the_rest,
	  .extent = LARGE },
	{ "poll-poll",
	  { POLLED(2) },
	  2,
	  remove_both,
	  .racers = { poll_once, poll_once },
	  poll_finds_the_rest },
	{ "lost-wakeup-general",
	  { THREADED(2) },
	  2,
	  .racers = { general_remove_both },
	  all_are_destroyed },
	{ "lost-wakeup-two-removers-fast",
	  { THREADED(2) },
	  2,
	  .racers = { remove_first, fast_remove_second },
	  all_are_destroyed,
	  .extent = LARGE },
	{ 0 }
};
