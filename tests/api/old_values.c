/* What other calls can do while a replace is under way. */
#include "../common/callbacks.h"
#include "../support/background.h"
#include "../support/gate.h"
#include "suites.h"

enum {
	REPLACES = 200,
	REPLACERS = 16
};

static hantab_handle entry;
static _Thread_local bool stops_in_allocator;
static struct background_call stalled;
static hantab_ref refs[2];

static void *allocate_or_stop(size_t size, size_t align, void *context)
{
	if (stops_in_allocator)
		pass_gate();
	return heap_allocate(size, align, context);
}

static void open_with_one_entry(void)
{
	OPEN_TABLE(.destructor = count_destruction, .allocate = allocate_or_stop,
		   .deallocate = heap_deallocate);
	entry = insert_value(0);
}

static hantab_status replace_slowly(void)
{
	stops_in_allocator = true;
	return hantab_replace(table, entry, &values[VALUE_COUNT - 1]);
}

static void start_stalled_replace(void)
{
	gate_arrivals = 0;
	gate_is_closed = true;
	start_call(&stalled, replace_slowly);
	wait_for(&gate_arrivals, 1);
}

static hantab_status finish_stalled_replace(void)
{
	gate_is_closed = false;
	return finish_call(&stalled);
}

static void replace_and_collect(unsigned thread)
{
	for (size_t i = 1; i <= REPLACES; i++) {
		expect(hantab_replace(table, entry, &values[thread * REPLACES + i]) == HANTAB_OK);
		successes++;
	}
	unsigned displaced = successes;

	/* Each of the other replaces holds the entry for a moment, and so one value. */
	expect(hantab_collect(table) == HANTAB_OK);
	expect(destructions + 2 * REPLACERS >= displaced);
}

/* The stalled one makes sure that there is no moment without a replace, on any machine. */
START_TEST(replaces_under_way_keep_no_old_value)
{
	open_with_one_entry();
	start_stalled_replace();
	run_threads(REPLACERS, replace_and_collect);
	ck_assert_uint_eq(destructions_after_collect(), REPLACERS * REPLACES);
	assert_ok(finish_stalled_replace());
	wait_for(&destructions, REPLACERS * REPLACES + 1);
}
END_TEST

START_TEST(collects_keep_up_though_each_finds_the_entry_referenced)
{
	OPEN_TABLE(.destructor = count_destruction, .flags = HANTAB_NO_THREAD);
	entry = insert_value(0);
	for (unsigned i = 0; i < REPLACES; i++) {
		assert_ok(hantab_acquire(table, entry, &refs[0]));
		assert_ok(hantab_replace(table, entry, &values[i + 1]));
		ck_assert_uint_eq(destructions_after_collect(), i);
		hantab_release(&refs[0]);
	}
}
END_TEST

START_TEST(release_frees_the_old_values_of_its_own_entry_only)
{
	open_with_one_entry();
	insert_value(1);
	for (size_t i = 0; i < 2; i++) {
		assert_ok(hantab_acquire(table, values[i].handle, &refs[i]));
		assert_ok(hantab_replace(table, values[i].handle, &values[2 + i]));
	}
	hantab_release(&refs[1]);
	ck_assert_uint_eq(destructions_after_collect(), 1);
	ck_assert_uint_eq(values[1].destructions, 1);
	hantab_release(&refs[0]);
}
END_TEST

START_TEST(replace_that_a_remove_overtakes_leaves_its_value_with_the_caller)
{
	open_with_one_entry();
	start_stalled_replace();
	assert_ok(hantab_remove(table, entry));
	assert_status(finish_stalled_replace(), HANTAB_ESTALE);
	ck_assert_uint_eq(destructions_after_collect(), 1);
	ck_assert_uint_eq(values[0].destructions, 1);
}
END_TEST

START_TEST(racing_replaces_with_one_pointer_do_not_destroy_it)
{
	open_with_one_entry();
	start_stalled_replace();
	assert_ok(hantab_replace(table, entry, &values[VALUE_COUNT - 1]));
	assert_ok(finish_stalled_replace());
	ck_assert_uint_eq(destructions_after_collect(), 1);
	ck_assert_uint_eq(values[0].destructions, 1);
}
END_TEST

START_TEST(replace_that_a_shrink_overtakes_leaves_nothing_behind)
{
	open_with_one_entry();
	start_stalled_replace();
	assert_ok(hantab_remove(table, entry));
	assert_ok(hantab_collect(table));
	assert_ok(hantab_shrink(table));
	uint64_t bytes = hantab_stat(table, HANTAB_STAT_BYTES);

	assert_status(finish_stalled_replace(), HANTAB_ESTALE);
	ck_assert_uint_eq(hantab_stat(table, HANTAB_STAT_BYTES), bytes);
}
END_TEST

Suite *old_values_suite(void)
{
	return SUITE_OF("old_values", replaces_under_way_keep_no_old_value,
			collects_keep_up_though_each_finds_the_entry_referenced,
			release_frees_the_old_values_of_its_own_entry_only,
			replace_that_a_remove_overtakes_leaves_its_value_with_the_caller,
			racing_replaces_with_one_pointer_do_not_destroy_it,
			replace_that_a_shrink_overtakes_leaves_nothing_behind);
}
