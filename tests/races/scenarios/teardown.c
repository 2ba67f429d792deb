/* Ending a table, or a thread, while calls are still under way. */
#include <stdatomic.h>

#include "../system.h"
#include "../threads.h"
#include "steps.h"

extern __thread unsigned long *urcu_bp_reader;

static hantab *subtable;
static _Atomic uint32_t late_section_began;

static void ignore_value(void *value, hantab_handle handle, void *context)
{
	(void)value;
	(void)handle;
	(void)context;
}

static void create_subtable(void)
{
	hantab_options options = { .max_capacity = 1, .destructor = ignore_value };
	hantab_handle handle;

	EXPECT(hantab_create(&options, &subtable) == HANTAB_OK);
	EXPECT(hantab_insert(subtable, NULL, &handle) == HANTAB_OK);
}

static void destroy_with_subtable(void *value, hantab_handle handle, void *context)
{
	destroy_payload(value, handle, context);
	EXPECT(hantab_destroy(subtable) == HANTAB_OK);
	subtable = NULL;
}

/* Both tables then have work for the library's thread. */
static void empty_both_tables(void)
{
	EXPECT(hantab_clear(subtable) == 1);
	remove_and_collect();
	EXPECT(!subtable);
}

static void destroy_once_section_began(void)
{
	wait_until(is_signalled, NULL);
	try_to_destroy();
}

static void acquire_in_early_section(void)
{
	hantab_ref ref;

	read_lock();
	run.signal = true;
	EXPECT(acquire(FIRST, &ref) == HANTAB_OK);
	read_unlock();
	release(&ref);
}

static void remove_and_destroy(void)
{
	remove_first();
	EXPECT(destroy() == HANTAB_OK);
}

/* The library's thread stops with the last table, and starts again with the next. */
static void create_and_destroy_another(void)
{
	create_subtable();
	EXPECT(hantab_destroy(subtable) == HANTAB_OK);
}

static void destroy_now(void)
{
	EXPECT(destroy() == HANTAB_OK);
}

static void collect_and_stay_cancellable(void)
{
	collect_once();
	EXPECT(!system_defers_cancel());
}

static void cancel_the_collector(void)
{
	system_cancel(0);
	collect_once();
	EXPECT(run.destroyed == 1);
}

/*
 * In an exit hook that runs after liburcu's. The fences around such a section's start are not
 * modelled, so a release and an acquire stand in for them. Only the library orders its end.
 */
static void get_while_exiting(void)
{
	get_first();
	urcu_bp_reader = NULL;
	read_lock();
	atomic_fetch_add_explicit(&late_section_began, 1, memory_order_release);
	get_first();
	read_unlock();
	run.signal = true;
}

static void shrink_after_late_section(void)
{
	wait_until(is_signalled, NULL);
	atomic_fetch_add_explicit(&late_section_began, 1, memory_order_acquire);
	remove_first();
	shrink_once();
}

static void take_after_late_section(void)
{
	wait_until(is_signalled, NULL);
	atomic_fetch_add_explicit(&late_section_began, 1, memory_order_acquire);
	take_first();
}

const struct scenario teardown_races[] = {
	{ "destructor-destroys-subtable",
	  { .max_capacity = 1, .destructor = destroy_with_subtable },
	  1,
	  create_subtable,
	  .racers = { empty_both_tables },
	  .extent = VAST },
	{ "destroy-late-acquire",
	  { COLLECTED(1) },
	  1,
	  .racers = { destroy_once_section_began, acquire_in_early_section } },
	{ "destroy-release-tail",
	  { COLLECTED(1) },
	  1,
	  hold_and_remove,
	  .racers = { try_to_destroy, release_held } },
	{ "destroy-release-tail-plain",
	  { PLAIN(1) },
	  1,
	  hold_and_remove,
	  .racers = { try_to_destroy, release_held } },
	{ "destroy-release-tail-thread",
	  { THREADED(1) },
	  1,
	  hold_and_remove,
	  .racers = { try_to_destroy, release_held },
	  .extent = LARGE },
	{ "destroy-thread", { THREADED(1) }, 1, .racers = { remove_and_destroy } },
	{ "destroy-create",
	  { THREADED(1) },
	  .racers = { destroy_now, create_and_destroy_another },
	  .extent = VAST },
	{ "cancel-in-collect",
	  { COLLECTED(1) },
	  1,
	  remove_first,
	  .racers = { collect_and_stay_cancellable, cancel_the_collector } },
	{ "exiting-get-take",
	  { COLLECTED(1) },
	  1,
	  .racers = { take_after_late_section, get_while_exiting } },
	{ "exiting-get-shrink",
	  { PLAIN(1) },
	  1,
	  .racers = { shrink_after_late_section, get_while_exiting } },
	{ 0 }
};
