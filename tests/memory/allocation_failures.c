/*
 * Each call that allocates meets a refusal at its Nth allocation, for every N, in a fresh table of
 * each kind: once with only that one refused, and once with all later ones too.
 */
#include <limits.h>
#include <string.h>

#include "../common/callbacks.h"
#include "meter.h"
#include "numbers.h"
#include "suites.h"

enum {
	RESIDENTS = 10,
	MANY = 2 * RUN_SLOTS
};

#define COUNTED METERED, .destructor = count_call

static const hantab_options kinds[] = {
	{ .name = "pointers", NARROW, COUNTED },
	{ .name = "values", NARROW, COUNTED, COPIES },
	{ .name = "no destructor", NARROW, METERED },
	{ .name = "debug", NARROW, COUNTED, .flags = HANTAB_DEBUG, .report = ignore_report },
};

static const hantab_options *kind;
static hantab_handle residents[RESIDENTS], added[MANY];
static size_t resident_count, added_count;
static unsigned values_given; /* each is due one destructor call */

struct trial {
	void (*set_up)(void);
	/* After a failure it is called again, and carries on. */
	hantab_status (*call)(void);
	bool (*suits)(void); /* NULL: every kind */
};

static void open_empty(void)
{
	open_table(kind);
}

static void open_with_residents(void)
{
	open_table(kind);
	fill(residents, RESIDENTS);
	values_given = resident_count = RESIDENTS;
}

/* Pages whose slots differ in age, for which a shrink has to allocate. */
static void open_with_unused_pages(void)
{
	open_with_residents();
	for (size_t count = MANY / 2; count <= MANY; count += MANY / 2) {
		fill(added, count);
		empty(added, count);
		assert_ok(hantab_collect(table));
		values_given += count;
	}
}

static void open_shrunk(void)
{
	open_with_unused_pages();
	assert_ok(hantab_shrink(table));
}

static hantab_status add_one_by_one(hantab_status (*add)(uintptr_t, hantab_handle *))
{
	for (; added_count < MANY; added_count++, values_given++) {
		added[added_count] = ONE_GENERATION;
		hantab_status status = add(added_count, &added[added_count]);

		if (status != HANTAB_OK) {
			ck_assert_uint_eq(added[added_count], HANTAB_NONE);
			return status;
		}
	}
	return HANTAB_OK;
}

static hantab_status prepare_and_publish(uintptr_t number, hantab_handle *handle)
{
	hantab_ref ref;
	hantab_status status = hantab_prepare(table, &ref);

	*handle = ref.handle;
	if (status != HANTAB_OK)
		return status;
	if (!kind->value_size)
		return hantab_publish(&ref, (void *)number);
	*(uintptr_t *)ref.value = number;
	return hantab_publish(&ref, NULL);
}

static hantab_status call_create(void)
{
	hantab_options options = *kind;

	options.initial_capacity = MANY;
	hantab_status status = hantab_create(&options, &table);

	ck_assert(status == HANTAB_OK || (!table && metered_bytes == 0));
	return status;
}

static hantab_status call_insert(void)
{
	return add_one_by_one(put_number);
}

static hantab_status call_prepare(void)
{
	return add_one_by_one(prepare_and_publish);
}

static hantab_status call_insert_many(void)
{
	static uintptr_t numbers[MANY];

	for (size_t i = 0; i < MANY; i++)
		numbers[i] = i;
	hantab_status status = hantab_insert_many(table, numbers, sizeof *numbers, MANY, added);

	if (status != HANTAB_OK) {
		assert_zeroed(added);
		return status;
	}
	added_count = MANY;
	values_given += MANY;
	return status;
}

static hantab_status call_reserve(void)
{
	return hantab_reserve(table, 4 * MANY);
}

static hantab_status call_shrink(void)
{
	return hantab_shrink(table);
}

/* There and back, so that only a half-done failure leaves the entry changed. */
static hantab_status call_replace(void)
{
	hantab_status status = hantab_replace(table, residents[0], values);

	if (status != HANTAB_OK)
		return status;
	meter_relent();
	values_given += 2;
	return hantab_replace(table, residents[0], NULL);
}

static bool defers_old_values(void)
{
	return kind->destructor && !kind->value_size;
}

static void assert_entries_intact(void)
{
	assert_for(kind, count_intact(residents, resident_count) == resident_count);
	assert_for(kind, count_intact(added, added_count) == added_count);
	assert_for(kind, hantab_count(table) == resident_count + added_count);
}

/* Every slot that has no entry can get one, with no more memory. */
static void assert_no_slot_lost(void)
{
	hantab_handle handle;

	assert_ok(hantab_collect(table));
	meter_refuse(0, UINT_MAX);
	for (uint64_t room = capacity() - hantab_count(table); room > 0; room--, values_given++)
		expect(put_number(0, &handle) == HANTAB_OK);
	meter_relent();
}

/* Was anything refused? */
static bool run_trial(const struct trial *trial, unsigned granted, unsigned refused)
{
	resident_count = added_count = values_given = 0;
	destructions = 0;
	if (trial->set_up)
		trial->set_up();
	meter_refuse(granted, refused);
	hantab_status status = trial->call();
	bool was_refused = meter_relent() > 0;

	assert_for(kind, status == (was_refused ? HANTAB_ENOMEM : HANTAB_OK));
	if (table)
		assert_entries_intact();
	/* Not every time, because a second call could mend what the first has broken. */
	if (was_refused && (refused == 1 || !table))
		assert_ok(trial->call());
	assert_entries_intact();
	assert_no_slot_lost();
	close_table();
	assert_for(kind, destructions == (kind->destructor ? values_given : 0));
	assert_for(kind, metered_bytes == 0);
	return was_refused;
}

static void fail_every_allocation(struct trial trial)
{
	for (kind = kinds; kind < kinds + LENGTH(kinds); kind++) {
		unsigned granted = 0;

		if (trial.suits && !trial.suits())
			continue;
		while (run_trial(&trial, granted, 1))
			ck_assert(run_trial(&trial, granted++, UINT_MAX));
		assert_for(kind, granted > 0);
	}
}

#define SURVIVES(name, ...)                                           \
	START_TEST(name)                                              \
	{                                                             \
		fail_every_allocation((struct trial){ __VA_ARGS__ }); \
	}                                                             \
	END_TEST

SURVIVES(failed_create_leaks_nothing, .call = call_create)
SURVIVES(failed_insert_changes_nothing, .set_up = open_empty, .call = call_insert)
SURVIVES(failed_prepare_changes_nothing, .set_up = open_empty, .call = call_prepare)
SURVIVES(failed_insert_many_inserts_none, .set_up = open_with_residents, .call = call_insert_many)
SURVIVES(failed_reserve_changes_nothing, .set_up = open_with_residents, .call = call_reserve)
SURVIVES(failed_shrink_loses_no_slot, .set_up = open_with_unused_pages, .call = call_shrink)
SURVIVES(failed_regrowth_changes_nothing, .set_up = open_shrunk, .call = call_insert)
SURVIVES(failed_replace_keeps_the_old_value, .set_up = open_with_residents, .call = call_replace,
	 .suits = defers_old_values)

START_TEST(taking_a_table_down_needs_no_memory)
{
	for (kind = kinds; kind < kinds + LENGTH(kinds); kind++) {
		uintptr_t number;
		hantab_ref ref;
		hantab_key key;

		destructions = 0;
		open_with_residents();
		fill(added, MANY);
		meter_refuse(0, UINT_MAX);
		assert_ok(hantab_acquire(table, added[0], &ref));
		empty(added, MANY);
		hantab_release(&ref);
		assert_ok(hantab_take(table, residents[0], &number, sizeof number));
		assert_ok(hantab_detach(table, residents[1], &number, sizeof number));
		assert_ok(hantab_own(table, residents[2], &key));
		assert_ok(hantab_collect(table));
		assert_for(kind, destructions == (kind->destructor ? MANY : 0));
		assert_for(kind, hantab_clear(table) == RESIDENTS - 3);
		close_table();
		assert_for(kind, meter_relent() == 0);
		assert_for(kind, destructions == (kind->destructor ? MANY + RESIDENTS - 2 : 0));
		assert_for(kind, metered_bytes == 0);
	}
}
END_TEST

/* ---- Replacing an entry that is referenced ---- */

enum {
	REPLACES = 3
};

/* Was anything refused? Whatever the outcome, the entry ends up with the next value. */
static bool replace_with_little_memory(hantab_handle handle, size_t next, unsigned granted)
{
	uint64_t uncollected = hantab_stat(table, HANTAB_STAT_UNCOLLECTED);

	meter_refuse(granted, UINT_MAX);
	hantab_status status = hantab_replace(table, handle, &values[next]);

	if (meter_relent() == 0) {
		assert_ok(status);
		return false;
	}
	assert_status(status, HANTAB_ENOMEM);
	ck_assert_ptr_eq(look_up(handle), &values[next - 1]);
	ck_assert_uint_eq(hantab_stat(table, HANTAB_STAT_UNCOLLECTED), uncollected);
	assert_ok(hantab_replace(table, handle, &values[next]));
	return true;
}

static bool run_replace_trial(unsigned granted)
{
	hantab_ref refs[REPLACES];
	bool was_refused = false;

	memset(values, 0, sizeof values);
	destructions = 0;
	OPEN_TABLE(METERED, .destructor = count_destruction);
	hantab_handle handle = insert_value(0);

	for (size_t i = 0; i < REPLACES; i++) {
		assert_ok(hantab_acquire(table, handle, &refs[i]));
		was_refused |= replace_with_little_memory(handle, i + 1, granted);
	}
	ck_assert_uint_eq(destructions_after_collect(), 0);

	/* Nothing after the replace needs memory. */
	meter_refuse(0, UINT_MAX);
	for (size_t i = 0; i < REPLACES; i++)
		hantab_release(&refs[i]);
	ck_assert_uint_eq(destructions_after_collect(), REPLACES);
	close_table();
	ck_assert_uint_eq(meter_relent(), 0);
	ck_assert_uint_eq(metered_bytes, 0);
	return was_refused;
}

START_TEST(failed_replace_changes_nothing_and_leaks_nothing)
{
	unsigned granted = 0;

	while (run_replace_trial(granted))
		granted++;
	ck_assert_uint_gt(granted, 0);
}
END_TEST

Suite *allocation_failures_suite(void)
{
	return SUITE_OF("allocation_failures", failed_create_leaks_nothing,
			failed_insert_changes_nothing, failed_prepare_changes_nothing,
			failed_insert_many_inserts_none, failed_reserve_changes_nothing,
			failed_shrink_loses_no_slot, failed_regrowth_changes_nothing,
			failed_replace_keeps_the_old_value, taking_a_table_down_needs_no_memory,
			failed_replace_changes_nothing_and_leaks_nothing);
}
