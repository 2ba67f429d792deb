/* One table's destructors keep another's waiting for a slice of time, whatever each one costs. */
#include "../support/gate.h"
#include "../support/waits.h"
#include "suites.h"

enum {
	SLOW_DESTRUCTORS = 200,
	/* Each slow one uses up a slice, and the other table needs a few rounds. */
	MOST_AHEAD = 5
};

static unsigned cheap_destructors;
static atomic_uint slow_ahead, quiet_destroyed;
static hantab *quiet;

static void destroy_cheaply_then_slowly(void *value, hantab_handle handle, void *context)
{
	if (value && ++successes > cheap_destructors && !quiet_destroyed) {
		pass_gate();
		slow_ahead++;
		/* The library shares its thread out by time, so these have to take some. */
		sleep_nanoseconds(NS_PER_MS);
	}
	count_call(value, handle, context);
}

static void destroy_quiet(void *value, hantab_handle handle, void *context)
{
	(void)value;
	(void)handle;
	(void)context;
	quiet_destroyed = 1;
}

static void remove_new(hantab *from, void *value)
{
	hantab_handle handle;

	expect(hantab_insert(from, value, &handle) == HANTAB_OK);
	expect(hantab_remove(from, handle) == HANTAB_OK);
}

static void remove_entries(size_t count)
{
	for (size_t i = 0; i < count; i++)
		remove_new(table, &values[i]);
}

static void replace_values(size_t count)
{
	insert_value(0);
	for (size_t i = 1; i <= count; i++)
		expect(hantab_replace(table, values[0].handle, &values[i]) == HANTAB_OK);
}

/* Returns inside a section. The values become ready in one batch when that ends. */
static void prepare_flood(void (*flood)(size_t count), unsigned cheap)
{
	cheap_destructors = cheap;
	destructions = successes = slow_ahead = quiet_destroyed = gate_arrivals = 0;
	OPEN_TABLE(.destructor = destroy_cheaply_then_slowly);
	assert_ok(hantab_create(&(hantab_options){ .destructor = destroy_quiet }, &quiet));
	hantab_read_lock();
	remove_new(table, NULL);
	assert_reader_holds_off_destructors();
	flood(cheap + SLOW_DESTRUCTORS);
}

static void assert_quiet_table_is_served_soon(void)
{
	wait_for(&quiet_destroyed, 1);
	ck_assert_msg(slow_ahead <= MOST_AHEAD, "%u slow destructors went first, after %u cheap",
		      slow_ahead, cheap_destructors);
	wait_until(hantab_stat(table, HANTAB_STAT_UNCOLLECTED) == 0);
	assert_ok(destroy_checked(quiet));
	close_table();
}

static void assert_slice_holds(void (*flood)(size_t count))
{
	/* Each is just before a doubling of the number of destructors that run in one go. */
	static const unsigned cheap_counts[] = { 63, 1023 };

	for (size_t i = 0; i < LENGTH(cheap_counts); i++) {
		/* The other table is waiting already. */
		prepare_flood(flood, cheap_counts[i]);
		remove_new(quiet, NULL);
		hantab_read_unlock();
		assert_quiet_table_is_served_soon();

		/* It comes during the first slow destructor. */
		gate_is_closed = true;
		prepare_flood(flood, cheap_counts[i]);
		hantab_read_unlock();
		wait_for(&gate_arrivals, 1);
		remove_new(quiet, NULL);
		gate_is_closed = false;
		assert_quiet_table_is_served_soon();
	}
}

START_TEST(slice_holds_when_slow_destructors_follow_cheap_ones)
{
	assert_slice_holds(remove_entries);
}
END_TEST

START_TEST(slice_holds_for_replaced_values_too)
{
	assert_slice_holds(replace_values);
}
END_TEST

static atomic_bool is_quiet_waiting;

static void remove_next_link(void *value, hantab_handle handle, void *context)
{
	count_call(value, handle, context);
	slow_ahead += is_quiet_waiting && !quiet_destroyed;
	if (!(is_quiet_waiting && quiet_destroyed) && slow_ahead < SLOW_DESTRUCTORS)
		remove_new(table, NULL);
}

START_TEST(endless_chain_of_destructors_starves_no_other_table)
{
	OPEN_TABLE(.destructor = remove_next_link);
	assert_ok(hantab_create(&(hantab_options){ .destructor = destroy_quiet }, &quiet));
	/* This puts the quiet table first in each round, before the chain has asked for haste. */
	hantab_read_lock();
	remove_new(quiet, NULL);
	assert_reader_holds_off_destructors();
	remove_new(table, NULL);
	remove_new(quiet, NULL);
	hantab_read_unlock();
	wait_until(destructions > 1 && hantab_stat(quiet, HANTAB_STAT_UNCOLLECTED) == 0);

	quiet_destroyed = 0;
	remove_new(quiet, NULL);
	is_quiet_waiting = true;
	assert_quiet_table_is_served_soon();
}
END_TEST

Suite *time_slice_suite(void)
{
	return SUITE_OF("time_slice", slice_holds_when_slow_destructors_follow_cheap_ones,
			slice_holds_for_replaced_values_too,
			endless_chain_of_destructors_starves_no_other_table);
}
