/* What hantab_wait and hantab_wait_all wait for, in each kind of table. */
#include "../support/background.h"
#include "../support/wait_cases.h"
#include "suites.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

static struct background_call waiter;

static void assert_reclaimed(unsigned count)
{
	ck_assert_uint_eq(destructions, case_has(HAS_DESTRUCTOR) ? count : 0);
}

START_TEST(value_is_destroyed_and_its_slot_is_free_on_return)
{
	open_case(_i);
	for (unsigned i = 1; i < CASE_CAPACITY; i++)
		insert_any();
	for (unsigned i = 1; i <= 20; i++) {
		remove_new_entry();
		assert_ok(wait_for_ever());
		assert_reclaimed(i);
	}
}
END_TEST

START_TEST(wait_lasts_until_the_last_release)
{
	open_case(_i);
	hantab_ref ref = remove_referenced_entry(), copy;

	assert_ok(hantab_ref_copy(&ref, &copy));
	start_blocked_call(&waiter, wait_for_ever);
	hantab_release(&ref);
	assert_blocked(&waiter);
	assert_reclaimed(0);
	hantab_release(&copy);
	assert_ok(finish_call(&waiter));
	assert_reclaimed(1);
}
END_TEST

static void remove_and_start_waiter(void *value, void *arg)
{
	(void)value;
	(void)arg;
	assert_ok(hantab_remove(table, awaited));
	start_blocked_call(&waiter, wait_for_ever);
}

START_TEST(wait_lasts_until_a_modify_ends)
{
	open_case(_i);
	awaited = insert_any();
	assert_ok(hantab_modify(table, awaited, remove_and_start_waiter, NULL));
	assert_ok(finish_call(&waiter));
	assert_reclaimed(1);
}
END_TEST

START_TEST(wait_lasts_until_a_cancelled_entry_is_released)
{
	hantab_ref ref;

	open_case(_i);
	assert_ok(hantab_prepare(table, &ref));
	awaited = ref.handle;
	assert_ok(hantab_remove(table, awaited));
	start_blocked_call(&waiter, wait_for_ever);
	hantab_release(&ref);
	assert_ok(finish_call(&waiter));
	assert_reclaimed(0);
}
END_TEST

START_TEST(wait_lasts_until_readers_leave)
{
	open_case(_i);
	hantab_read_lock();
	remove_new_entry();
	start_blocked_call(&waiter, wait_for_ever);
	assert_reclaimed(0);
	hantab_read_unlock();
	assert_ok(finish_call(&waiter));
	assert_reclaimed(1);
}
END_TEST

/* In a table that is collected by hand, the first waiter runs the destructor for the others. */
START_TEST(every_waiter_stays_until_the_destructor_returns)
{
	struct background_call waiters[3];

	open_case(_i);
	gate_is_closed = true;
	remove_new_entry();
	start_call(&waiters[0], wait_for_ever);
	wait_until(gate_arrivals > 0 || waiters[0].watched.has_returned);
	assert_blocked(&waiters[0]);
	for (size_t i = 1; i < LENGTH(waiters); i++)
		start_blocked_call(&waiters[i], wait_for_ever);
	gate_is_closed = false;
	for (size_t i = 0; i < LENGTH(waiters); i++)
		assert_ok(finish_call(&waiters[i]));
	assert_reclaimed(1);
}
END_TEST

START_TEST(wait_ignores_other_entries)
{
	open_case(_i);
	hantab_ref other = remove_referenced_entry();

	remove_new_entry();
	assert_ok(wait_for_ever());
	assert_reclaimed(1);
	hantab_release(&other);
}
END_TEST

START_TEST(wait_all_lasts_until_replaced_values_are_destroyed)
{
	hantab_ref ref;

	open_case(_i);
	assert_ok(hantab_acquire(table, insert_any(), &ref));
	assert_ok(hantab_replace(table, ref.handle, values));
	start_blocked_call(&waiter, wait_for_ever);
	hantab_release(&ref);
	assert_ok(finish_call(&waiter));
	assert_reclaimed(1);
}
END_TEST

START_TEST(wait_all_ignores_references_to_live_entries)
{
	hantab_ref live, prepared;

	open_case(_i);
	assert_ok(hantab_acquire(table, insert_any(), &live));
	assert_ok(hantab_prepare(table, &prepared));
	remove_new_entry();
	assert_ok(wait_for_ever());
	assert_reclaimed(1);
	hantab_release(&live);
	hantab_release(&prepared);
}
END_TEST

static hantab_status shut_down(void)
{
	hantab_clear(table);
	expect(hantab_wait_all(table, HANTAB_FOREVER) == HANTAB_OK);
	return hantab_destroy(table);
}

START_TEST(destroy_succeeds_after_clear_and_wait_all)
{
	hantab_key key;
	hantab_ref ref;

	open_case(_i);
	insert_any();
	assert_ok(hantab_acquire(table, insert_any(), &ref));
	assert_ok(hantab_own(table, insert_any(), &key));
	assert_ok(hantab_key_remove(&key));
	start_blocked_call(&waiter, shut_down);
	hantab_release(&ref);
	assert_ok(finish_call(&waiter));
	table = NULL;
	assert_reclaimed(3);
}
END_TEST

static const uint32_t ways_to_collect[] = { 0, HANTAB_MANUAL_COLLECT, HANTAB_NO_THREAD };

enum {
	LINKS = 10
};

static void remove_next_link(void *value, hantab_handle handle, void *context)
{
	const struct value *next = (struct value *)value + 1;

	if (next < values + LINKS)
		expect(hantab_remove(table, next->handle) == HANTAB_OK);
	count_call(value, handle, context);
}

START_TEST(wait_all_covers_what_destructors_remove)
{
	for (size_t i = 0; i < LENGTH(ways_to_collect); i++) {
		OPEN_TABLE(.destructor = remove_next_link, .flags = ways_to_collect[i]);
		insert_values(LINKS);
		assert_ok(hantab_remove(table, values[0].handle));
		assert_ok(hantab_wait_all(table, HANTAB_FOREVER));
		ck_assert_uint_eq(destructions, (i + 1) * LINKS);
		close_table();
	}
}
END_TEST

static void release_own_reference(void *ref, hantab_handle handle, void *context)
{
	hantab_release(ref);
	count_call(ref, handle, context);
}

START_TEST(wait_runs_the_destructor_that_releases_its_entry)
{
	for (size_t i = 0; i < LENGTH(ways_to_collect); i++) {
		hantab_handle holder;

		OPEN_TABLE(.destructor = release_own_reference, .flags = ways_to_collect[i]);
		hantab_ref ref = remove_referenced_entry();

		assert_ok(hantab_insert(table, &ref, &holder));
		assert_ok(hantab_remove(table, holder));
		assert_ok(hantab_wait(table, awaited, HANTAB_FOREVER));
		ck_assert_uint_eq(destructions, 2 * (i + 1));
		close_table();
	}
}
END_TEST

static void close_file(void *file, hantab_handle handle, void *context)
{
	(void)handle;
	(void)context;
	expect(close(*(int *)file) == 0);
}

START_TEST(file_can_be_locked_again_after_remove_and_wait)
{
	int original = memfd_create("lock", MFD_CLOEXEC);
	char path[64];

	/* Each open of this path gives a description of its own, and so a lock of its own. */
	snprintf(path, sizeof path, "/proc/self/fd/%d", original);
	OPEN_TABLE(.destructor = close_file, .value_size = sizeof(int));
	for (int i = 0; i < 100; i++) {
		int file = open(path, O_RDWR | O_CLOEXEC);
		hantab_handle handle;

		ck_assert_int_eq(flock(file, LOCK_EX | LOCK_NB), 0);
		ck_assert_int_eq(flock(original, LOCK_EX | LOCK_NB), -1);
		assert_ok(hantab_insert_copy(table, &file, sizeof file, &handle));
		assert_ok(hantab_remove(table, handle));
		assert_ok(hantab_wait(table, handle, HANTAB_FOREVER));
	}
	close(original);
}
END_TEST

Suite *waiting_suite(void)
{
	Suite *suite = SUITE_OF("waiting", wait_all_covers_what_destructors_remove,
				wait_runs_the_destructor_that_releases_its_entry,
				file_can_be_locked_again_after_remove_and_wait);

	ADD_WAIT_CASES(suite, ANY_CASE, value_is_destroyed_and_its_slot_is_free_on_return,
		       wait_lasts_until_the_last_release, wait_lasts_until_a_modify_ends,
		       wait_lasts_until_a_cancelled_entry_is_released);
	ADD_WAIT_CASES(suite, FOLLOWS_READERS, wait_lasts_until_readers_leave);
	ADD_WAIT_CASES(suite, HAS_DESTRUCTOR, every_waiter_stays_until_the_destructor_returns);
	ADD_WAIT_CASES(suite, WAITS_FOR_ONE, wait_ignores_other_entries);
	ADD_WAIT_CASES(suite, WAITS_FOR_ALL, wait_all_ignores_references_to_live_entries,
		       destroy_succeeds_after_clear_and_wait_all);
	ADD_WAIT_CASES(suite, WAITS_FOR_ALL | HAS_OLD_VALUES,
		       wait_all_lasts_until_replaced_values_are_destroyed);
	return suite;
}
