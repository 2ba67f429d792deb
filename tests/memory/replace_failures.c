/* A replace of a referenced entry meets a refusal at its Nth allocation, for every N. */
#include <limits.h>
#include <string.h>

#include "meter.h"
#include "suites.h"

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

static bool run_trial(uint32_t flags, unsigned granted)
{
	hantab_ref refs[REPLACES];
	bool was_refused = false;

	memset(values, 0, sizeof values);
	destructions = 0;
	OPEN_TABLE(METERED, .destructor = count_destruction, .flags = flags);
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

static void fail_every_allocation(uint32_t flags)
{
	unsigned granted = 0;

	while (run_trial(flags, granted))
		granted++;
	ck_assert_uint_gt(granted, 0);
}

START_TEST(failed_replace_changes_nothing_and_leaks_nothing)
{
	fail_every_allocation(0);
}
END_TEST

START_TEST(failed_replace_changes_nothing_when_references_keep_one_value)
{
	fail_every_allocation(HANTAB_REFS_KEEP_ONE_VALUE);
}
END_TEST

Suite *replace_failures_suite(void)
{
	return SUITE_OF("replace_failures", failed_replace_changes_nothing_and_leaks_nothing,
			failed_replace_changes_nothing_when_references_keep_one_value);
}
