/* Removed slots come back, whoever is slow and whoever removed them. */
#include <sched.h>

#include "../support/waits.h"
#include "numbers.h"
#include "pauses.h"
#include "suites.h"

enum {
	LONG_BACKLOG = 150000, /* well past the length at which inserts begin to pause */
	FLOOD = 2000,
	WINDOW = 1000,
	HANDOVERS = 100000,
	TAKING_TURNS = 1024, /* the free slots that a wrapping table keeps */
	LARGEST_STEP = 1024
};

START_TEST(stalled_reader_blocks_no_writer_and_backlog_drains_by_itself)
{
	struct reader reader;

	OPEN_TABLE(.destructor = count_call);
	start_reader(&reader);
	for (unsigned i = 0; i < LONG_BACKLOG; i++)
		put_and_remove();
	ck_assert_uint_eq(hantab_stat(table, HANTAB_STAT_UNCOLLECTED), LONG_BACKLOG);
	ck_assert_uint_eq(destructions, 0);

	stop_reader(&reader);
	wait_for(&destructions, LONG_BACKLOG);
	wait_until(hantab_stat(table, HANTAB_STAT_UNCOLLECTED) == 0);
}
END_TEST

static atomic_uint quiet_removed, quiet_destroyed, flood_ahead_of_quiet;

static void destroy_slowly(void *value, hantab_handle handle, void *context)
{
	count_call(value, handle, context);
	/* The first one may be in a batch of its own. The second has the whole flood behind it. */
	if (destructions > 1)
		wait_for(&quiet_removed, 1);
	/* The library shares its thread out by time, so the flood has to take some. */
	if (!quiet_destroyed)
		sleep_nanoseconds(NS_PER_MS);
}

static void destroy_quiet(void *value, hantab_handle handle, void *context)
{
	(void)value;
	(void)handle;
	(void)context;
	flood_ahead_of_quiet = destructions;
	quiet_destroyed = 1;
}

START_TEST(flood_starves_no_other_table)
{
	struct reader reader;
	hantab_handle handle;
	hantab *quiet;

	OPEN_TABLE(.destructor = destroy_slowly);
	assert_ok(hantab_create(&(hantab_options){ .destructor = destroy_quiet }, &quiet));
	assert_ok(hantab_insert(quiet, NULL, &handle));
	start_reader(&reader);
	put_and_remove();
	assert_reader_holds_off_destructors();
	for (unsigned i = 1; i < FLOOD; i++)
		put_and_remove();
	stop_reader(&reader);

	wait_for(&destructions, 2);
	assert_ok(hantab_remove(quiet, handle));
	quiet_removed = 1;
	wait_for(&quiet_destroyed, 1);
	ck_assert_uint_lt(flood_ahead_of_quiet, FLOOD / 20);
	assert_ok(destroy_checked(quiet));
}
END_TEST

static hantab_handle ring[WINDOW];
static atomic_uint inserted, removed;
static atomic_uint *finished; /* the inserter stays within WINDOW of this */

static void insert_or_remove(unsigned thread)
{
	for (unsigned i = 0; i < HANDOVERS; i++) {
		if (thread == 0) {
			while (i >= WINDOW && (*finished <= i - WINDOW || removed <= i - WINDOW))
				sched_yield();
			fill(&ring[i % WINDOW], 1);
			inserted++;
		} else {
			wait_for(&inserted, i + 1);
			empty(&ring[i % WINDOW], 1);
			removed++;
		}
	}
}

static void assert_handover_reuses_slots(atomic_uint *counter, unsigned in_transit)
{
	inserted = 0;
	removed = 0;
	finished = counter;
	run_threads(2, insert_or_remove);
	ck_assert_uint_le(capacity(), WINDOW + in_transit + LARGEST_STEP);
}

START_TEST(inserting_thread_reuses_what_another_removes)
{
	open_table(NULL);
	assert_handover_reuses_slots(&removed, 0);
}
END_TEST

START_TEST(inserting_thread_reuses_what_the_library_thread_frees)
{
	OPEN_TABLE(.destructor = count_call);
	/* A batch's slots are freed after its last destructor. */
	assert_handover_reuses_slots(&destructions, WINDOW);
}
END_TEST

START_TEST(wrapping_table_stays_bounded_on_the_library_thread_alone)
{
	OPEN_TABLE(.destructor = count_call, .reuse = HANTAB_REUSE_WRAP);
	for (unsigned removes = 1; removes <= HANDOVERS; removes++) {
		put_and_remove();
		if (removes % WINDOW == 0)
			wait_for(&destructions, removes);
	}
	ck_assert_uint_le(capacity(), WINDOW + TAKING_TURNS + 2 * LARGEST_STEP);
}
END_TEST

static atomic_uint may_destroy;

static void destroy_when_allowed(void *value, hantab_handle handle, void *context)
{
	wait_for(&may_destroy, 1);
	count_call(value, handle, context);
}

START_TEST(stalled_destructor_blocks_no_writer_for_good)
{
	OPEN_TABLE(.destructor = destroy_when_allowed);
	for (unsigned i = 0; i < LONG_BACKLOG; i++)
		put_and_remove();
	ck_assert_uint_eq(destructions, 0);
	may_destroy = 1;
	wait_for(&destructions, LONG_BACKLOG);
}
END_TEST

START_TEST(removed_entries_that_are_still_referenced_hold_no_insert_back)
{
	static hantab_ref refs[LONG_BACKLOG];
	hantab_handle handle;

	OPEN_TABLE(.destructor = count_call, .initial_capacity = LONG_BACKLOG);
	for (unsigned i = 0; i < LONG_BACKLOG; i++) {
		expect(hantab_insert(table, NULL, &handle) == HANTAB_OK);
		expect(hantab_acquire(table, handle, &refs[i]) == HANTAB_OK);
		expect(hantab_remove(table, handle) == HANTAB_OK);
	}
	assert_ok(hantab_insert(table, NULL, &handle));
	ck_assert_uint_eq(pauses, 0);
	for (unsigned i = 0; i < LONG_BACKLOG; i++)
		hantab_release(&refs[i]);
}
END_TEST

Suite *backlog_suite(void)
{
	return SUITE_OF("backlog", stalled_reader_blocks_no_writer_and_backlog_drains_by_itself,
			flood_starves_no_other_table, inserting_thread_reuses_what_another_removes,
			inserting_thread_reuses_what_the_library_thread_frees,
			wrapping_table_stays_bounded_on_the_library_thread_alone,
			stalled_destructor_blocks_no_writer_for_good,
			removed_entries_that_are_still_referenced_hold_no_insert_back);
}
