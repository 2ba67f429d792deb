/* When inserts and replaces pause for destructors to catch up, and when they must not. */
#include <limits.h>

#include "../support/background.h"
#include "../support/gate.h"
#include "pauses.h"
#include "suites.h"

enum {
	LIMIT = 100,
	DEFAULT_LIMIT = 65536,
	BIG_COPY = 64 * 1024,
	BIG_COPIES_IN_32_MIB = 512,
	FLOOD = 20000
};

#define COUNTED .destructor = count_call

static size_t value_size = sizeof(void *);

static hantab_handle insert_blank(void)
{
	static char blank[BIG_COPY];
	hantab_handle handle;

	expect(hantab_insert_many(table, blank, value_size, 1, &handle) == HANTAB_OK);
	return handle;
}

static void remove_blanks(size_t count)
{
	for (size_t i = 0; i < count; i++)
		expect(hantab_remove(table, insert_blank()) == HANTAB_OK);
}

static void replace_repeatedly(size_t count)
{
	static uintptr_t number;
	hantab_handle handle = hantab_at(table, 0);

	for (size_t i = 0; i < count; i++)
		expect(hantab_replace(table, handle, (void *)++number) == HANTAB_OK);
}

/* An earlier table's destroy may have slept for readers, which counts as a pause too. */
static void open_for_blanks(hantab_options options)
{
	value_size = options.value_size ? options.value_size : sizeof(void *);
	open_table(&options);
	pauses = 0;
}

/* Fills the table with so many live and waiting values, makes it grow, and closes it. */
static bool growth_pauses(size_t live, size_t waiting)
{
	struct reader reader;

	assert_ok(hantab_reserve(table, live + waiting));
	for (size_t i = 0; i < live; i++)
		insert_blank();
	start_reader(&reader);
	remove_blanks(waiting);
	ck_assert_uint_eq(pauses, 0);
	insert_blank();
	bool has_paused = pauses > 0;

	ck_assert_int_eq(hantab_stat(table, HANTAB_STAT_PAUSED_NS) > 0, has_paused);
	stop_reader(&reader);
	close_table();
	return has_paused;
}

static void assert_limit_is(size_t limit, size_t live, hantab_options options)
{
	open_for_blanks(options);
	ck_assert(!growth_pauses(live, limit - 1));
	open_for_blanks(options);
	ck_assert(growth_pauses(live, limit));
}

START_TEST(growth_pauses_from_the_given_limit_on)
{
	static const size_t limits[] = { 1, LIMIT, DEFAULT_LIMIT + LIMIT };

	for (size_t i = 0; i < LENGTH(limits); i++)
		assert_limit_is(limits[i], 8 * LIMIT,
				(hantab_options){ COUNTED, .backlog_limit = limits[i] });
}
END_TEST

START_TEST(default_limit_is_65536_or_an_eighth_of_the_capacity)
{
	assert_limit_is(DEFAULT_LIMIT, 0, (hantab_options){ COUNTED });
	assert_limit_is(DEFAULT_LIMIT + LIMIT, 7 * (DEFAULT_LIMIT + LIMIT) + 1,
			(hantab_options){ COUNTED });
}
END_TEST

START_TEST(default_limit_is_at_most_32_mib_of_copies)
{
	assert_limit_is(BIG_COPIES_IN_32_MIB, 0,
			(hantab_options){ COUNTED, .value_size = BIG_COPY });
}
END_TEST

START_TEST(given_limit_may_allow_more_copies)
{
	hantab_options options = { COUNTED, .value_size = BIG_COPY, .backlog_limit = UINT64_MAX };

	open_for_blanks(options);
	ck_assert(!growth_pauses(0, BIG_COPIES_IN_32_MIB));
}
END_TEST

START_TEST(replace_pauses_from_the_limit_on)
{
	struct reader reader;

	OPEN_TABLE(COUNTED, .backlog_limit = LIMIT);
	insert_blank();
	start_reader(&reader);
	replace_repeatedly(LIMIT);
	ck_assert_uint_eq(pauses, 0);
	replace_repeatedly(1);
	ck_assert_uint_gt(pauses, 0);
	stop_reader(&reader);
}
END_TEST

START_TEST(replace_pauses_for_removed_values_too)
{
	struct reader reader;

	OPEN_TABLE(COUNTED, .backlog_limit = LIMIT, .initial_capacity = 1 + LIMIT);
	insert_blank();
	start_reader(&reader);
	remove_blanks(LIMIT);
	replace_repeatedly(LIMIT - 1);
	ck_assert_uint_gt(pauses, 0);
	stop_reader(&reader);
}
END_TEST

START_TEST(old_values_that_a_reference_keeps_hold_no_writer_back)
{
	static hantab_ref refs[10 * LIMIT];

	OPEN_TABLE(COUNTED, .backlog_limit = LIMIT);
	hantab_handle handle = insert_blank();

	for (size_t i = 0; i < LENGTH(refs); i++) {
		assert_ok(hantab_acquire(table, handle, &refs[i]));
		replace_repeatedly(1);
		insert_blank();
	}
	ck_assert_uint_eq(pauses, 0);
	for (size_t i = 0; i < LENGTH(refs); i++)
		hantab_release(&refs[i]);
}
END_TEST

START_TEST(table_that_is_collected_by_hand_never_pauses)
{
	static const uint32_t flags[] = { HANTAB_MANUAL_COLLECT, HANTAB_NO_THREAD };

	for (size_t i = 0; i < LENGTH(flags); i++) {
		open_for_blanks((hantab_options){ COUNTED, .backlog_limit = 1, .flags = flags[i] });
		insert_blank();
		remove_blanks(LIMIT);
		replace_repeatedly(LIMIT);
		ck_assert_uint_eq(pauses, 0);
		close_table();
	}
}
END_TEST

/* ---- Floods, with destructors that run only while the writer pauses ---- */

static uint64_t uncollected(void)
{
	return hantab_stat(table, HANTAB_STAT_UNCOLLECTED);
}

static void let_destructors_catch_up(void)
{
	gate_is_closed = false;
	wait_until(uncollected() == 0);
	gate_is_closed = true;
}

static uint64_t peak_of_flood(void (*write)(size_t count), size_t count, hantab_statistic which)
{
	uint64_t peak = 0;

	insert_blank();
	gate_is_closed = true;
	instead_of_pausing = let_destructors_catch_up;
	for (size_t i = 0; i < count; i++) {
		write(1);
		uint64_t now = hantab_stat(table, which);

		peak = now > peak ? now : peak;
	}
	instead_of_pausing = NULL;
	gate_is_closed = false;
	return peak;
}

START_TEST(flood_of_big_copies_stays_under_128_mib)
{
	open_for_blanks((hantab_options){ .destructor = destroy_at_gate, .value_size = BIG_COPY });
	ck_assert_uint_lt(peak_of_flood(remove_blanks, 5 * BIG_COPIES_IN_32_MIB, HANTAB_STAT_BYTES),
			  128 << 20);
}
END_TEST

START_TEST(flood_of_replaces_stays_within_the_limit)
{
	OPEN_TABLE(.destructor = destroy_at_gate, .backlog_limit = LIMIT);
	ck_assert_uint_eq(peak_of_flood(replace_repeatedly, 10 * LIMIT, HANTAB_STAT_UNCOLLECTED),
			  LIMIT);
}
END_TEST

/* ---- Pauses that would not help ---- */

/* Writers give up after some tens of pauses each time, however slow the machine. */
static void assert_stalled_reader_is_given_up_on(void (*write)(size_t count))
{
	struct reader reader;

	OPEN_TABLE(COUNTED, .backlog_limit = LIMIT);
	insert_blank();
	start_reader(&reader);
	for (size_t i = 0; i < FLOOD && pauses < FLOOD / 10; i++)
		write(1);
	ck_assert_uint_gt(pauses, 0);
	ck_assert_uint_eq(uncollected(), FLOOD);
	stop_reader(&reader);
	wait_for(&destructions, FLOOD);
}

START_TEST(stalled_reader_blocks_no_insert)
{
	assert_stalled_reader_is_given_up_on(remove_blanks);
}
END_TEST

START_TEST(stalled_reader_blocks_no_replace)
{
	assert_stalled_reader_is_given_up_on(replace_repeatedly);
}
END_TEST

START_TEST(writer_never_waits_for_its_own_section)
{
	OPEN_TABLE(COUNTED, .backlog_limit = LIMIT);
	insert_blank();
	hantab_read_lock();
	replace_repeatedly(2 * LIMIT);
	remove_blanks(2 * LIMIT);
	hantab_read_unlock();
	ck_assert_uint_eq(pauses, 0);
}
END_TEST

START_TEST(growth_does_not_wait_for_old_values_which_free_no_slot)
{
	struct reader reader;

	OPEN_TABLE(COUNTED, .max_capacity = FLOOD, .initial_capacity = 1);
	insert_blank();
	start_reader(&reader);
	hantab_read_lock();
	replace_repeatedly(DEFAULT_LIMIT);
	hantab_read_unlock();
	insert_blank();
	ck_assert_uint_eq(pauses, 0);
	stop_reader(&reader);
}
END_TEST

/* ---- A table whose destructors are behind ---- */

static atomic_uint permits;

/* The first two outlast a time slice. Each of the others needs a permit. */
static void destroy_when_permitted(void *value, hantab_handle handle, void *context)
{
	if (destructions < 2)
		sleep_nanoseconds(2 * NS_PER_MS);
	gate_arrivals++;
	wait_for(&permits, destructions);
	count_call(value, handle, context);
}

static void permit_one(void)
{
	unsigned arrivals = gate_arrivals;

	permits++;
	wait_for(&gate_arrivals, arrivals + 1);
}

static void fall_behind(hantab_options options)
{
	struct reader reader;

	options.destructor = destroy_when_permitted;
	options.initial_capacity = 2 * LIMIT;
	open_for_blanks(options);
	permits = 1;
	gate_arrivals = 0;
	start_reader(&reader);
	remove_blanks(LIMIT);
	stop_reader(&reader);
	wait_for(&gate_arrivals, 3);
	instead_of_pausing = permit_one;
}

static void catch_up(void)
{
	instead_of_pausing = NULL;
	permits = UINT_MAX;
	assert_ok(hantab_wait_all(table, HANTAB_FOREVER));
}

START_TEST(each_new_value_waits_for_two_destructors)
{
	fall_behind((hantab_options){ 0 });
	/* This uses up what the destructors so far have earned. */
	insert_blank();
	pauses = 0;
	insert_blank();
	hantab_read_lock();
	insert_blank();
	hantab_read_unlock();
	ck_assert_uint_eq(pauses, 4);
	catch_up();
}
END_TEST

/* As a writer would that holds the destructor's lock, and unlocks once it has given up. */
static void let_another_writer_give_up(void)
{
	instead_of_pausing = NULL;
	insert_blank();
	permit_one();
}

static void nap_first(void)
{
	instead_of_pausing = NULL;
	sleep_nanoseconds(2 * NS_PER_MS);
	instead_of_pausing = let_another_writer_give_up;
}

START_TEST(progress_after_another_writer_gave_up_is_no_reason_to_wait_longer)
{
	fall_behind((hantab_options){ 0 });
	insert_blank();
	for (int i = 0; i < 2; i++) {
		instead_of_pausing = nap_first;
		insert_blank();
	}
	pauses = 0;
	insert_blank();
	ck_assert_uint_eq(pauses, 0);
	catch_up();
}
END_TEST

static _Thread_local int calls_in_collect = -1;

static void destroy_slowly_in_collect(void *value, hantab_handle handle, void *context)
{
	if (calls_in_collect >= 0 && calls_in_collect++ == 0)
		sleep_nanoseconds(2 * NS_PER_MS);
	else if (calls_in_collect > 0)
		pass_gate();
	count_call(value, handle, context);
}

static hantab_status collect_until_stopped_at_gate(void)
{
	while (gate_arrivals == 0) {
		calls_in_collect = 0;
		hantab_read_lock();
		remove_blanks(LIMIT);
		hantab_read_unlock();
		expect(hantab_collect(table) == HANTAB_OK);
	}
	return HANTAB_OK;
}

START_TEST(writers_are_paced_while_a_collect_runs_the_destructors)
{
	struct background_call collector;

	OPEN_TABLE(.destructor = destroy_slowly_in_collect);
	gate_is_closed = true;
	start_call(&collector, collect_until_stopped_at_gate);
	wait_for(&gate_arrivals, 1);
	pauses = 0;
	remove_blanks(LIMIT);
	ck_assert_uint_gt(pauses, 0);
	gate_is_closed = false;
	assert_ok(finish_call(&collector));
}
END_TEST

START_TEST(table_that_has_caught_up_pauses_no_more)
{
	fall_behind((hantab_options){ 0 });
	catch_up();
	assert_ok(hantab_collect(table));
	remove_blanks(1);
	ck_assert_uint_eq(pauses, 0);
}
END_TEST

START_TEST(max_capacity_alone_spares_inserts_that_find_a_slot)
{
	fall_behind((hantab_options){ .max_capacity = FLOOD });
	for (size_t i = 0; i < LIMIT; i++)
		insert_blank();
	ck_assert_uint_eq(pauses, 0);
	catch_up();
}
END_TEST

START_TEST(max_capacity_with_a_backlog_limit_does_not)
{
	fall_behind((hantab_options){ .max_capacity = FLOOD, .backlog_limit = FLOOD });
	insert_blank();
	ck_assert_uint_gt(pauses, 0);
	catch_up();
}
END_TEST

Suite *backpressure_suite(void)
{
	return SUITE_OF(
		"backpressure", growth_pauses_from_the_given_limit_on,
		default_limit_is_65536_or_an_eighth_of_the_capacity,
		default_limit_is_at_most_32_mib_of_copies, given_limit_may_allow_more_copies,
		replace_pauses_from_the_limit_on, replace_pauses_for_removed_values_too,
		old_values_that_a_reference_keeps_hold_no_writer_back,
		table_that_is_collected_by_hand_never_pauses,
		flood_of_big_copies_stays_under_128_mib, flood_of_replaces_stays_within_the_limit,
		stalled_reader_blocks_no_insert, stalled_reader_blocks_no_replace,
		writer_never_waits_for_its_own_section, each_new_value_waits_for_two_destructors,
		growth_does_not_wait_for_old_values_which_free_no_slot,
		progress_after_another_writer_gave_up_is_no_reason_to_wait_longer,
		writers_are_paced_while_a_collect_runs_the_destructors,
		table_that_has_caught_up_pauses_no_more,
		max_capacity_alone_spares_inserts_that_find_a_slot,
		max_capacity_with_a_backlog_limit_does_not);
}
