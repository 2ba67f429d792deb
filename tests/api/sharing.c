/* hantab_share: an entry that ends with its last reference. */
#include <sched.h>

#include "../support/reports.h"
#include "suites.h"

enum {
	ROUNDS = 2000
};

static hantab_ref refs[2];

static void open_with_shared_entry(uint32_t flags)
{
	OPEN_TABLE(.destructor = count_destruction, .flags = flags);
	assert_ok(hantab_acquire(table, insert_value(0), &refs[0]));
	assert_ok(hantab_share(&refs[0]));
}

static void assert_last_release_removes(void)
{
	assert_ok(hantab_share(&refs[0]));
	assert_ok(hantab_acquire(table, values[0].handle, &refs[1]));
	hantab_release(&refs[0]);
	ck_assert(hantab_contains(table, values[0].handle));
	hantab_release(&refs[1]);
	assert_status(hantab_status_of(table, values[0].handle), HANTAB_ESTALE);
	ck_assert_uint_eq(hantab_count(table), 0);
}

START_TEST(last_release_removes_the_entry)
{
	open_with_shared_entry(0);
	assert_last_release_removes();
	wait_for(&destructions, 1);
}
END_TEST

START_TEST(last_release_also_destroys_at_once)
{
	open_with_shared_entry(HANTAB_DESTROY_AT_ONCE);
	assert_last_release_removes();
	ck_assert_uint_eq(destructions, 1);
}
END_TEST

START_TEST(last_release_frees_the_slot_of_a_plain_pointer)
{
	OPEN_TABLE(.max_capacity = 1);
	assert_ok(hantab_acquire(table, insert_value(0), &refs[0]));
	assert_last_release_removes();
	insert_value(1);
}
END_TEST

START_TEST(reference_to_an_old_value_counts)
{
	open_with_shared_entry(0);
	values[1].handle = values[0].handle;
	assert_ok(hantab_replace(table, values[0].handle, &values[1]));
	ck_assert_ptr_eq(look_up(values[0].handle), &values[1]);
	assert_last_release_removes();
	ck_assert_uint_eq(destructions_after_collect(), 2);
}
END_TEST

START_TEST(remove_ends_it_sooner)
{
	open_with_shared_entry(0);
	assert_ok(hantab_remove(table, values[0].handle));
	assert_status(hantab_share(&refs[0]), HANTAB_ESTALE);
	ck_assert_uint_eq(destructions_after_collect(), 0);
	hantab_release(&refs[0]);
	ck_assert_uint_eq(destructions_after_collect(), 1);
}
END_TEST

static void release_first(void *value, void *arg)
{
	(void)arg;
	hantab_release(&refs[0]);
	expect(!hantab_contains(table, ((struct value *)value)->handle) && destructions == 0);
}

START_TEST(lock_keeps_the_value_but_not_the_entry)
{
	open_with_shared_entry(HANTAB_DESTROY_AT_ONCE);
	assert_ok(hantab_modify(table, values[0].handle, release_first, NULL));
	ck_assert_uint_eq(destructions, 1);
}
END_TEST

START_TEST(own_take_and_detach_are_refused_and_explain_tells)
{
	char text[256];
	hantab_key key;
	void *out;

	open_with_shared_entry(0);
	assert_status(hantab_own(table, values[0].handle, &key), HANTAB_EBUSY);
	assert_status(hantab_take(table, values[0].handle, &out, sizeof out), HANTAB_EBUSY);
	assert_status(hantab_detach(table, values[0].handle, &out, sizeof out), HANTAB_EBUSY);
	hantab_explain(table, values[0].handle, text, sizeof text);
	assert_contains(text, "until its last reference");
	hantab_release(&refs[0]);
}
END_TEST

START_TEST(share_refuses_what_is_no_plain_reference)
{
	hantab_ref leftover;
	hantab_key key;

	OPEN_TABLE(0);
	assert_status(hantab_share(NULL), HANTAB_EINVAL);
	assert_status(hantab_share(&(hantab_ref){ 0 }), HANTAB_EINVAL);
	assert_ok(hantab_prepare(table, &refs[0]));
	assert_status(hantab_share(&refs[0]), HANTAB_EPENDING);
	hantab_release(&refs[0]);
	assert_ok(hantab_acquire(table, insert_value(0), &refs[0]));
	leftover = refs[0];
	hantab_release(&refs[0]);
	assert_status(hantab_share(&leftover), HANTAB_EINVAL);
	assert_ok(hantab_acquire(table, values[0].handle, &refs[0]));
	assert_ok(hantab_own(table, values[0].handle, &key));
	assert_status(hantab_share(&refs[0]), HANTAB_EOWNED);
	hantab_release(&refs[0]);
	ck_assert_uint_eq(hantab_count(table), 1);
}
END_TEST

static hantab_ref owners[ROUNDS];

static void release_or_visit(unsigned thread)
{
	for (size_t i = 0; i < ROUNDS; i++) {
		hantab_ref ref;

		if (thread == 0)
			hantab_release(&owners[i]);
		while (hantab_acquire(table, values[i].handle, &ref) == HANTAB_OK) {
			expect(values[i].destructions == 0);
			hantab_release(&ref);
			sched_yield();
		}
	}
}

START_TEST(weak_handles_race_the_last_release)
{
	OPEN_TABLE(.destructor = count_destruction, .flags = HANTAB_DESTROY_AT_ONCE);
	for (size_t i = 0; i < ROUNDS; i++) {
		assert_ok(hantab_acquire(table, insert_value(i), &owners[i]));
		assert_ok(hantab_share(&owners[i]));
	}
	run_threads(3, release_or_visit);
	ck_assert_uint_eq(destructions, ROUNDS);
}
END_TEST

Suite *sharing_suite(void)
{
	return SUITE_OF(
		"sharing", last_release_removes_the_entry, last_release_also_destroys_at_once,
		last_release_frees_the_slot_of_a_plain_pointer, reference_to_an_old_value_counts,
		remove_ends_it_sooner, lock_keeps_the_value_but_not_the_entry,
		own_take_and_detach_are_refused_and_explain_tells,
		share_refuses_what_is_no_plain_reference, weak_handles_race_the_last_release);
}
