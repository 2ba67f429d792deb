/* Ending a table, or a thread, while calls are still under way. */
#include "../system.h"
#include "../threads.h"
#include "steps.h"

static hantab *subtable;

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

static void try_to_destroy(void)
{
	hantab_status status = destroy();

	EXPECT(status == HANTAB_OK || status == HANTAB_EBUSY);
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

static void hold_and_remove(void)
{
	hold_first();
	remove_first();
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

const struct scenario teardown_races[] = {
	{ "destructor-destroys-subtable",
	  { .max_capacity = 1, .destructor = destroy_with_subtable },
	  1,
	  create_subtable,
	  .racers = { empty_both_tables },
	  .extent = LARGE },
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
	{ 0 }
};
