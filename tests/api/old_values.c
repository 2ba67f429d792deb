/* Which references keep a replaced value, and which do not. */
#include "../common/callbacks.h"
#include "../support/background.h"
#include "../support/gate.h"
#include "suites.h"

#include <string.h>

enum {
	REPLACES = 200,
	REPLACERS = 16,
	/* While a replace is under way, the state word has room for one fewer than this. */
	PACKED_REFERENCES = 4096
};

static hantab_handle entry;
static _Thread_local bool stops_in_allocator;
static struct background_call stalled;
static hantab_ref refs[PACKED_REFERENCES + 100];

static void *allocate_or_stop(size_t size, size_t align, void *context)
{
	if (stops_in_allocator)
		pass_gate();
	return heap_allocate(size, align, context);
}

static void open_with_one_entry(uint32_t flags)
{
	memset(values, 0, sizeof values);
	destructions = 0;
	OPEN_TABLE(.destructor = count_destruction, .flags = flags, .allocate = allocate_or_stop,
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

	expect(hantab_collect(table) == HANTAB_OK);
	expect(destructions >= displaced);
}

/* The stalled one makes sure that there is no moment without a replace, on any machine. */
START_TEST(replaces_under_way_keep_no_old_value)
{
	open_with_one_entry(0);
	start_stalled_replace();
	run_threads(REPLACERS, replace_and_collect);
	ck_assert_uint_eq(destructions, REPLACERS * REPLACES);
	assert_ok(finish_stalled_replace());
	wait_for(&destructions, REPLACERS * REPLACES + 1);
}
END_TEST

START_TEST(collects_keep_up_though_each_finds_the_entry_referenced)
{
	open_with_one_entry(HANTAB_NO_THREAD);
	for (unsigned i = 0; i < REPLACES; i++) {
		assert_ok(hantab_acquire(table, entry, &refs[0]));
		assert_ok(hantab_replace(table, entry, &values[i + 1]));
		ck_assert_uint_eq(destructions_after_collect(), i);
		hantab_release(&refs[0]);
	}
}
END_TEST

/* Leaves a reference to values[1], which has been replaced too. */
static void replace_on_each_side_of_a_moment_without_references(void)
{
	for (size_t i = 1; i <= 2; i++) {
		hantab_release(&refs[0]);
		assert_ok(hantab_acquire(table, entry, &refs[0]));
		assert_ok(hantab_replace(table, entry, &values[i]));
	}
}

START_TEST(moment_without_references_is_enough)
{
	open_with_one_entry(0);
	/* So that the library's thread cannot look in that moment. */
	hantab_read_lock();
	assert_ok(hantab_remove(table, insert_value(3)));
	assert_reader_holds_off_destructors();
	replace_on_each_side_of_a_moment_without_references();
	hantab_read_unlock();
	wait_for_library_to_catch_up();
	ck_assert_uint_eq(values[0].destructions, 1);
	ck_assert_uint_eq(destructions_after_collect(), 2);
	hantab_release(&refs[0]);
	wait_for(&values[1].destructions, 1);
}
END_TEST

START_TEST(heapless_table_needs_a_collect_in_that_moment)
{
	static char memory[HANTAB_MEMORY_SIZE(3, 0, 0)];

	OPEN_TABLE(.destructor = count_destruction, .max_capacity = 3, .memory = memory,
		   .memory_size = sizeof memory);
	entry = insert_value(0);
	replace_on_each_side_of_a_moment_without_references();
	ck_assert_uint_eq(destructions_after_collect(), 0);
	hantab_release(&refs[0]);
	ck_assert_uint_eq(destructions_after_collect(), 2);
}
END_TEST

START_TEST(overlapping_references_keep_every_old_value)
{
	open_with_one_entry(0);
	assert_ok(hantab_acquire(table, entry, &refs[0]));
	for (size_t i = 1; i <= REPLACES; i++) {
		assert_ok(hantab_replace(table, entry, &values[i]));
		assert_ok(hantab_acquire(table, entry, &refs[i]));
		hantab_release(&refs[i - 1]);
	}
	ck_assert_uint_eq(destructions_after_collect(), 0);
	hantab_release(&refs[REPLACES]);
	wait_for(&destructions, REPLACES);
}
END_TEST

START_TEST(release_frees_the_old_values_of_its_own_entry_only)
{
	open_with_one_entry(0);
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

static void acquire_range(size_t first, size_t end)
{
	for (size_t i = first; i < end; i++)
		expect(hantab_acquire(table, entry, &refs[i]) == HANTAB_OK);
}

static void assert_references_count_across_a_replace(uint32_t flags, size_t before)
{
	hantab_key key;

	open_with_one_entry(flags);
	acquire_range(0, before);
	start_stalled_replace();
	acquire_range(before, LENGTH(refs));
	assert_status(hantab_own(table, entry, &key), HANTAB_EBUSY);
	assert_ok(finish_stalled_replace());
	for (size_t i = 1; i < LENGTH(refs); i++)
		hantab_release(&refs[i]);
	ck_assert_uint_eq(destructions_after_collect(), 0);
	hantab_release(&refs[0]);
	ck_assert_uint_eq(destructions_after_collect(), 1);
	assert_ok(hantab_own(table, entry, &key));
	close_table();
}

START_TEST(thousands_of_references_stay_counted_across_a_replace)
{
	static const size_t counts[] = { 0, PACKED_REFERENCES - 1, PACKED_REFERENCES,
					 LENGTH(refs) };

	for (size_t i = 0; i < LENGTH(counts); i++) {
		assert_references_count_across_a_replace(0, counts[i]);
		assert_references_count_across_a_replace(HANTAB_REFS_KEEP_ONE_VALUE, counts[i]);
	}
}
END_TEST

static void assert_remove_overtakes_a_replace(uint32_t flags)
{
	open_with_one_entry(flags);
	start_stalled_replace();
	assert_ok(hantab_remove(table, entry));
	assert_status(finish_stalled_replace(), HANTAB_ESTALE);
	ck_assert_uint_eq(destructions_after_collect(), 1);
	ck_assert_uint_eq(values[0].destructions, 1);
	close_table();
}

START_TEST(replace_that_a_remove_overtakes_leaves_its_value_with_the_caller)
{
	assert_remove_overtakes_a_replace(0);
	assert_remove_overtakes_a_replace(HANTAB_REFS_KEEP_ONE_VALUE);
}
END_TEST

static void assert_same_pointer_overtakes_a_replace(uint32_t flags)
{
	open_with_one_entry(flags);
	start_stalled_replace();
	assert_ok(hantab_replace(table, entry, &values[VALUE_COUNT - 1]));
	assert_ok(finish_stalled_replace());
	ck_assert_uint_eq(destructions_after_collect(), 1);
	ck_assert_uint_eq(values[0].destructions, 1);
	close_table();
}

START_TEST(racing_replaces_with_one_pointer_do_not_destroy_it)
{
	assert_same_pointer_overtakes_a_replace(0);
	assert_same_pointer_overtakes_a_replace(HANTAB_REFS_KEEP_ONE_VALUE);
}
END_TEST

Suite *old_values_suite(void)
{
	return SUITE_OF("old_values", replaces_under_way_keep_no_old_value,
			collects_keep_up_though_each_finds_the_entry_referenced,
			moment_without_references_is_enough,
			heapless_table_needs_a_collect_in_that_moment,
			overlapping_references_keep_every_old_value,
			release_frees_the_old_values_of_its_own_entry_only,
			thousands_of_references_stay_counted_across_a_replace,
			replace_that_a_remove_overtakes_leaves_its_value_with_the_caller,
			racing_replaces_with_one_pointer_do_not_destroy_it);
}
