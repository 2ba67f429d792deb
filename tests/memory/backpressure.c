/* When inserts and replaces pause for destructors to catch up, and when they must not. */
#include "../support/gate.h"
#include "pauses.h"
#include "suites.h"

enum {
	LIMIT = 100,
	DEFAULT_LIMIT = 65536,
	BIG_COPY = 64 * 1024,
	BIG_COPIES_IN_32_MIB = 512,
	SHORTEST_REST = 1024, /* the inserts between two uses of a slot, with WRAP */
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
	static const uint32_t flags[] = { 0, HANTAB_REFS_KEEP_ONE_VALUE };

	for (size_t i = 0; i < LENGTH(flags); i++) {
		struct reader reader;

		OPEN_TABLE(COUNTED, .backlog_limit = LIMIT, .flags = flags[i]);
		insert_blank();
		start_reader(&reader);
		pauses = 0;
		replace_repeatedly(LIMIT);
		ck_assert_uint_eq(pauses, 0);
		replace_repeatedly(1);
		ck_assert_uint_gt(pauses, 0);
		stop_reader(&reader);
		close_table();
	}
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
	hantab_ref ref;

	OPEN_TABLE(COUNTED, .backlog_limit = LIMIT);
	assert_ok(hantab_acquire(table, insert_blank(), &ref));
	replace_repeatedly(10 * LIMIT);
	for (size_t i = 0; i < 10 * LIMIT; i++)
		insert_blank();
	ck_assert_uint_eq(pauses, 0);
	hantab_release(&ref);
}
END_TEST

START_TEST(table_that_is_collected_by_hand_never_pauses)
{
	static const uint32_t flags[] = { HANTAB_MANUAL_COLLECT, HANTAB_NO_THREAD };

	for (size_t i = 0; i < LENGTH(flags); i++) {
		OPEN_TABLE(COUNTED, .backlog_limit = 1, .flags = flags[i]);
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

/* Writers give up after 40 ms, and no pause is shorter than 0.1 ms, however slow the machine. */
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

static void remove_range(size_t first, size_t end)
{
	for (size_t index = first; index < end; index++)
		expect(hantab_remove(table, hantab_at(table, index)) == HANTAB_OK);
}

/* One insert into a table that is far behind, and whose free slots have only just come back. */
static void insert_beside_resting_slots(size_t resting)
{
	size_t slots = DEFAULT_LIMIT + resting + 1;
	struct reader reader;

	OPEN_TABLE(COUNTED, .reuse = HANTAB_REUSE_WRAP, .initial_capacity = slots);
	for (size_t i = 0; i < slots; i++)
		insert_blank();
	/* Using a slot again begins a new turn, which the slots that follow must sit out. */
	remove_range(slots - 1, slots);
	assert_ok(hantab_collect(table));
	insert_blank();
	remove_range(0, resting);
	assert_ok(hantab_collect(table));
	start_reader(&reader);
	remove_range(resting, resting + DEFAULT_LIMIT);
	pauses = 0;
	ck_assert_uint_ge(index_of(insert_blank()), slots);
	stop_reader(&reader);
}

START_TEST(wrapping_table_does_not_pause_beside_enough_resting_slots)
{
	insert_beside_resting_slots(SHORTEST_REST);
	ck_assert_uint_eq(pauses, 0);
}
END_TEST

START_TEST(wrapping_table_pauses_rather_than_reuse_a_few_slots_early)
{
	insert_beside_resting_slots(SHORTEST_REST - 1);
	ck_assert_uint_gt(pauses, 0);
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
		wrapping_table_does_not_pause_beside_enough_resting_slots,
		wrapping_table_pauses_rather_than_reuse_a_few_slots_early);
}
