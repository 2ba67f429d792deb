/* With no grace period, only the calls themselves order a value's last use before its end. */
#include "../history.h"
#include "../threads.h"
#include "steps.h"

static unsigned char memory[HANTAB_MEMORY_SIZE(4, 0, 0)];

#define HEAPLESS(capacity) AT_ONCE(capacity), .memory = memory, .memory_size = sizeof memory
#define CHOSEN(capacity) THREADED(capacity), .flags = HANTAB_DESTROY_AT_ONCE | HANTAB_CHOSEN_HANDLES
#define LATER HANDLE(0, 2)

static void hold_twice_and_remove(void)
{
	hold_first_twice();
	remove_first();
}

static void hold_and_replace_twice(void)
{
	hold_and_replace();
	replace(FIRST, 60);
}

static void hold_an_heir(void)
{
	hold_and_replace();
	EXPECT(acquire(FIRST, &also_held) == HANTAB_OK);
}

static void replace_again(void)
{
	replace(FIRST, 70);
}

/* The acquire may have been the old value's last holder for a moment. */
static void check_and_release(void)
{
	EXPECT(run.destroyed == (((struct payload *)held.value)->value != 1));
	release_held();
}

static void wait_for_first(void)
{
	hantab_status status = wait_for_entry(FIRST, HANTAB_FOREVER);

	EXPECT(status == HANTAB_EBUSY || (status == HANTAB_OK && run.destroyed == 1));
}

static void wait_for_everything(void)
{
	EXPECT(wait_for_all(HANTAB_FOREVER) == HANTAB_OK);
	EXPECT(run.destroyed == 1);
}

static void put_later(void)
{
	EXPECT(insert_at(LATER, 20, HANTAB_FOREVER) == HANTAB_OK);
}

/* The collect frees the directory that the reserve has outgrown. */
static void grow_and_collect(void)
{
	EXPECT(reserve(8) == HANTAB_OK);
	collect_once();
}

static bool is_never(const void *unused)
{
	(void)unused;
	return false;
}

/* For a while the table has one more value that is removed, and one more that is referenced. */
static void destroy_and_end_second(void *value, hantab_handle handle, void *context)
{
	hantab_ref ref;

	destroy_payload(value, handle, context);
	if (handle != FIRST || acquire(SECOND, &ref) != HANTAB_OK)
		return;
	remove_second();
	wait_a_while_for(is_never, NULL);
	release(&ref);
}

static void hold_and_remove_unrecorded(void)
{
	hold_and_remove();
	history_discard();
}

DEFINE_FAST(release_held)
DEFINE_FAST(acquire_and_release)

const struct scenario at_once_races[] = { { "at-once-remove-release",
					    { AT_ONCE(1) },
					    1,
					    hold_first,
					    .racers = { remove_and_reuse, release_held },
					    all_are_destroyed },
					  { "at-once-remove-acquire",
					    { AT_ONCE(1), .value_size = sizeof(struct payload) },
					    1,
					    .racers = { remove_and_reuse,
							fast_acquire_and_release },
					    all_are_destroyed },
					  { "at-once-two-releases",
					    { AT_ONCE(1) },
					    1,
					    hold_twice_and_remove,
					    .racers = { release_also_held, release_held },
					    all_are_destroyed },
					  { "at-once-take-release",
					    { AT_ONCE(1) },
					    1,
					    hold_first,
					    .racers = { take_first, release_held } },
					  { "at-once-remove-modify",
					    { AT_ONCE(1) },
					    1,
					    .racers = { remove_first, modify_first },
					    all_are_destroyed },
					  { "at-once-chain",
					    { .max_capacity = 2,
					      .destructor = destroy_and_remove_second,
					      .flags = HANTAB_DESTROY_AT_ONCE },
					    2,
					    .racers = { remove_first, remove_second },
					    all_are_destroyed },
					  { "at-once-release-grow",
					    { AT_ONCE(8) },
					    1,
					    hold_and_remove,
					    .racers = { grow_and_collect, release_held },
					    all_are_destroyed,
					    .extent = LARGE },
					  { "at-once-release-shrink",
					    { AT_ONCE(1) },
					    1,
					    hold_and_remove,
					    .racers = { shrink_once, release_held },
					    all_are_destroyed,
					    .extent = LARGE },
					  { "at-once-destroy-release",
					    { AT_ONCE(1) },
					    1,
					    hold_and_remove,
					    .racers = { try_to_destroy, release_held } },
					  { "at-once-destroy-old-value",
					    { AT_ONCE(1) },
					    1,
					    hold_and_replace,
					    .racers = { try_to_destroy, release_held },
					    .extent = LARGE },
					  { "at-once-destroy-busy-destructor",
					    { .max_capacity = 2,
					      .destructor = destroy_and_end_second,
					      .flags = HANTAB_DESTROY_AT_ONCE },
					    2,
					    hold_and_remove_unrecorded,
					    .racers = { release_held, try_to_destroy } },
					  { "at-once-wait-remove",
					    { AT_ONCE(1) },
					    1,
					    .racers = { remove_first, wait_for_first },
					    .caches_slots = true },
					  { "at-once-wait-release",
					    { AT_ONCE(1) },
					    1,
					    hold_and_remove,
					    .racers = { release_held, wait_for_first } },
					  { "at-once-wait-all-old-value",
					    { AT_ONCE(1) },
					    1,
					    hold_and_replace,
					    .racers = { release_held, wait_for_everything },
					    .extent = LARGE },
					  { "at-once-replace-release",
					    { AT_ONCE(1) },
					    1,
					    hold_first,
					    .racers = { replace_first, fast_release_held },
					    all_are_destroyed },
					  { "at-once-replace-acquire",
					    { AT_ONCE(1) },
					    1,
					    .racers = { replace_first, acquire_and_release },
					    all_are_destroyed,
					    .extent = LARGE },
					  { "at-once-replace-acquire-keep",
					    { AT_ONCE(1) },
					    1,
					    .racers = { replace_first, hold_first },
					    check_and_release,
					    .extent = LARGE },
					  { "at-once-replace-replace",
					    { AT_ONCE(1) },
					    1,
					    .racers = { replace_first, replace_again },
					    all_are_destroyed,
					    .extent = LARGE },
					  { "at-once-replace-join",
					    { AT_ONCE(1) },
					    1,
					    hold_and_replace,
					    .racers = { replace_again, acquire_and_release },
					    release_held,
					    .extent = LARGE },
					  { "at-once-replace-first-holder",
					    { AT_ONCE(1) },
					    1,
					    hold_and_replace_twice,
					    .racers = { replace_again, release_held },
					    all_are_destroyed,
					    .extent = LARGE },
					  { "at-once-era-ends",
					    { AT_ONCE(1) },
					    1,
					    hold_an_heir,
					    .racers = { release_also_held, release_held },
					    all_are_destroyed,
					    .extent = LARGE },
					  { "at-once-heapless-replace-acquire",
					    { HEAPLESS(2) },
					    1,
					    .racers = { replace_first, acquire_and_release },
					    all_are_destroyed,
					    .extent = LARGE },
					  { "at-once-heapless-first-holder",
					    { HEAPLESS(4) },
					    1,
					    hold_and_replace_twice,
					    .racers = { replace_again, release_held },
					    all_are_destroyed,
					    .extent = LARGE },
					  { "at-once-chosen-release",
					    { CHOSEN(1) },
					    1,
					    hold_first,
					    .racers = { put_later, release_held },
					    all_are_destroyed,
					    .extent = LARGE },
					  { "at-once-chosen-remove",
					    { CHOSEN(1) },
					    1,
					    .racers = { remove_first, put_later },
					    all_are_destroyed,
					    .caches_slots = true,
					    .extent = LARGE },
					  { 0 } };
