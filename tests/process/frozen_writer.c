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

/* ---- References beside a frozen replace ---- */

static hantab_handle entry;
static hantab_ref held;

/* It goes round values[], and uses again those that have been destroyed. */
static void replace_with_next(void)
{
	static size_t index;

	index = (index + 1) % VALUE_COUNT;
	if (index == 0)
		expect(hantab_collect(table) == HANTAB_OK);
	if (!atomic_exchange(&values[index].destructions, 0))
		return;
	expect(hantab_replace(table, entry, &values[index]) == HANTAB_OK);
	successes++;
}

static void expect_intact(void *value, void *arg)
{
	(void)arg;
	expect(!((struct value *)value)->destructions);
}

static void use_references(void)
{
	hantab_ref ref, copy;

	expect(hantab_acquire(table, entry, &ref) == HANTAB_OK);
	expect(ref.value == look_up(entry));
	expect(hantab_ref_copy(&ref, &copy) == HANTAB_OK);
	expect(hantab_modify(table, entry, expect_intact, NULL) == HANTAB_OK);
	expect_intact(copy.value, NULL);
	hantab_release(&ref);
	hantab_release(&copy);
}

/* The reference is held while the replacer runs, so that its release has old values to pass on. */
static void use_references_and_keep_one(void)
{
	if (held.value)
		expect_intact(held.value, NULL);
	hantab_release(&held);
	use_references();
	expect(hantab_acquire(table, entry, &held) == HANTAB_OK);
}

START_TEST(frozen_replacer_stops_no_reference)
{
	OPEN_TABLE(.destructor = count_destruction, .flags = HANTAB_NO_THREAD);
	entry = insert_value(0);
	for (size_t i = 1; i < VALUE_COUNT; i++)
		values[i].destructions = 1;
	run_beside_frozen_loop(replace_with_next, use_references_and_keep_one);
	hantab_release(&held);
	ck_assert_uint_eq(destructions_after_collect(), successes);
}
END_TEST

Suite *frozen_writer_suite(void)
{
	return SUITE_OF("frozen_writer", frozen_writer_stops_nobody,
			frozen_writer_stops_nobody_with_a_destructor,
			frozen_writer_stops_nobody_when_slots_take_turns,
			frozen_writer_stops_no_first_call,
			frozen_grower_stops_no_insert_into_reserved_space,
			frozen_replacer_stops_no_reference);
}
