/* References are lock-free: a replace is stopped anywhere, and a wait for it is a timeout. */
#include "process.h"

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

static void assert_references_go_on(uint32_t flags)
{
	OPEN_TABLE(.destructor = count_destruction, .flags = HANTAB_NO_THREAD | flags);
	entry = insert_value(0);
	for (size_t i = 1; i < VALUE_COUNT; i++)
		values[i].destructions = 1;
	run_beside_frozen_loop(replace_with_next, use_references_and_keep_one);
	hantab_release(&held);
	ck_assert_uint_eq(destructions_after_collect(), successes);
}

START_TEST(frozen_replacer_stops_no_reference)
{
	assert_references_go_on(0);
}
END_TEST

START_TEST(frozen_replacer_stops_no_reference_that_keeps_one_value)
{
	assert_references_go_on(HANTAB_REFS_KEEP_ONE_VALUE);
}
END_TEST

Suite *frozen_replacer_suite(void)
{
	return SUITE_OF("frozen_replacer", frozen_replacer_stops_no_reference,
			frozen_replacer_stops_no_reference_that_keeps_one_value);
}
