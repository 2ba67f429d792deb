/* Lock freedom: a writer is stopped wherever a signal finds it. A wait for it is a timeout. */
#include "process.h"

enum {
	RESERVED = 32768,
	/* Uncollected slots are not reserved space, so the writer keeps them few. */
	MOST_UNCOLLECTED = RESERVED / 4,
	BATCH = 8,
	MOST_GROWN = 64 * RESERVED
};

/* The entry that the writer is working on. */
static _Atomic hantab_handle contested;

static void leave_unchanged(void *value, void *arg)
{
	(void)value;
	(void)arg;
}

static void expect_ok_or_stale(hantab_status status)
{
	expect(status == HANTAB_OK || status == HANTAB_ESTALE);
}

static void write_contested_entry(void)
{
	hantab_handle handle;
	hantab_ref ref;

	expect(hantab_insert(table, &filler, &handle) == HANTAB_OK);
	contested = handle;
	expect_ok_or_stale(hantab_acquire(table, handle, &ref));
	expect_ok_or_stale(hantab_modify(table, handle, leave_unchanged, NULL));
	expect_ok_or_stale(hantab_remove(table, handle));
	hantab_release(&ref);
}

static void write_in_every_way(void)
{
	void *const pair[] = { &filler, &filler };
	hantab_handle handles[LENGTH(pair) + 1];
	hantab_ref ref;

	write_contested_entry();
	expect(hantab_insert_many(table, pair, sizeof *pair, LENGTH(pair), handles) == HANTAB_OK);
	expect(hantab_prepare(table, &ref) == HANTAB_OK);
	handles[LENGTH(pair)] = ref.handle;
	expect(hantab_publish(&ref, &filler) == HANTAB_OK);
	for (size_t i = 0; i < LENGTH(handles); i++)
		expect(hantab_remove(table, handles[i]) == HANTAB_OK);
	if (hantab_stat(table, HANTAB_STAT_UNCOLLECTED) > MOST_UNCOLLECTED)
		expect(hantab_collect(table) == HANTAB_OK);
}

static void grow_by_a_slot(void)
{
	uint64_t slots = capacity();

	expect(hantab_reserve(table, slots < MOST_GROWN ? slots + 1 : slots) == HANTAB_OK);
}

static void work_beside_the_frozen(void)
{
	hantab_handle handles[BATCH];
	hantab_handle taken_away = contested;

	expect(residents_resolve());
	for (size_t i = 0; i < BATCH; i++)
		expect(hantab_insert(table, &filler, &handles[i]) == HANTAB_OK);
	for (size_t i = 0; i < BATCH; i++) {
		expect(look_up(handles[i]) == &filler);
		expect(hantab_remove(table, handles[i]) == HANTAB_OK);
	}
	if (taken_away) {
		expect_ok_or_stale(hantab_remove(table, taken_away));
		expect(!look_up(taken_away));
	}
}

static void *newcomer_main(void *arg)
{
	work_beside_the_frozen();
	return arg;
}

static void work_on_a_new_thread(void)
{
	join_thread(start_thread(newcomer_main, NULL));
}

static void freeze_repeatedly(void (*write)(void), void (*meanwhile)(void))
{
	contested = HANTAB_NONE;
	assert_ok(hantab_reserve(table, RESERVED));
	insert_values(RESIDENTS);
	run_beside_frozen_loop(write, meanwhile);
	assert_ok(hantab_collect(table));
	assert_holds_values(RESIDENTS);
	ck_assert_uint_eq(hantab_stat(table, HANTAB_STAT_UNCOLLECTED), 0);
}

START_TEST(frozen_writer_stops_nobody)
{
	open_table(NULL);
	freeze_repeatedly(write_in_every_way, work_beside_the_frozen);
	ck_assert_uint_eq(capacity(), RESERVED);
}
END_TEST

START_TEST(frozen_writer_stops_nobody_with_a_destructor)
{
	OPEN_TABLE(.destructor = count_unless_filler);
	freeze_repeatedly(write_in_every_way, work_beside_the_frozen);
	ck_assert_uint_eq(capacity(), RESERVED);
}
END_TEST

START_TEST(frozen_writer_stops_nobody_when_slots_take_turns)
{
	OPEN_TABLE(.reuse = HANTAB_REUSE_WRAP);
	freeze_repeatedly(write_in_every_way, work_beside_the_frozen);
}
END_TEST

START_TEST(frozen_writer_stops_no_first_call)
{
	open_table(NULL);
	freeze_repeatedly(write_in_every_way, work_on_a_new_thread);
}
END_TEST

START_TEST(frozen_grower_stops_no_insert_into_reserved_space)
{
	open_table(NULL);
	freeze_repeatedly(grow_by_a_slot, work_beside_the_frozen);
	ck_assert_uint_gt(capacity(), RESERVED);
}
END_TEST

Suite *frozen_writer_suite(void)
{
	return SUITE_OF("frozen_writer", frozen_writer_stops_nobody,
			frozen_writer_stops_nobody_with_a_destructor,
			frozen_writer_stops_nobody_when_slots_take_turns,
			frozen_writer_stops_no_first_call,
			frozen_grower_stops_no_insert_into_reserved_space);
}
