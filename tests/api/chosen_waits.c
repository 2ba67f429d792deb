/* A chosen handle whose slot is not free yet. */
#include "../support/background.h"
#include "../support/chosen.h"
#include "suites.h"

static const uint32_t reclaimers[] = { 0, HANTAB_NO_THREAD, HANTAB_MANUAL_COLLECT,
				       HANTAB_COLLECT_IN_INSERT };

static hantab_status insert_later(void)
{
	return insert_at(HANDLE(0, 2), 1, HANTAB_FOREVER);
}

static void open_with_entry(uint32_t flags, bool has_destructor)
{
	destructions = 0;
	OPEN_TABLE(CHOSEN(4, flags), .destructor = has_destructor ? count_call : NULL);
	assert_ok(insert_at(HANDLE(0, 1), 0, 0));
}

static void assert_waits_for_reference(uint32_t flags, bool has_destructor)
{
	struct background_call call;
	hantab_ref ref;

	open_with_entry(flags, has_destructor);
	assert_ok(hantab_acquire(table, HANDLE(0, 1), &ref));
	assert_status(insert_at(HANDLE(0, 2), 1, NS_PER_MS), HANTAB_ETIMEDOUT);
	ck_assert(!hantab_contains(table, HANDLE(0, 1)));
	ck_assert_uint_eq(hantab_latest(table, 0), HANDLE(0, 1));
	start_blocked_call(&call, insert_later);
	hantab_release(&ref);
	assert_ok(finish_call(&call));
	ck_assert_uint_eq(destructions, has_destructor);
	ck_assert_ptr_eq(look_up(HANDLE(0, 2)), &values[1]);
	close_table();
}

START_TEST(waits_for_the_earlier_entrys_references)
{
	assert_waits_for_reference(0, false);
	for (size_t i = 0; i < LENGTH(reclaimers); i++)
		assert_waits_for_reference(reclaimers[i], true);
}
END_TEST

START_TEST(waits_for_the_earlier_entrys_readers)
{
	for (size_t i = 0; i < LENGTH(reclaimers); i++) {
		struct background_call call;
		struct reader reader;

		open_with_entry(reclaimers[i], true);
		start_reader(&reader);
		start_blocked_call(&call, insert_later);
		ck_assert_uint_eq(destructions, 0);
		stop_reader(&reader);
		assert_ok(finish_call(&call));
		ck_assert_uint_eq(destructions, 1);
		close_table();
	}
}
END_TEST

START_TEST(timeout_of_zero_runs_no_destructor)
{
	open_with_entry(HANTAB_NO_THREAD, true);
	assert_status(insert_at(HANDLE(0, 2), 1, 0), HANTAB_ETIMEDOUT);
	ck_assert_uint_eq(destructions, 0);
	ck_assert_uint_eq(destructions_after_collect(), 1);
	assert_ok(insert_at(HANDLE(0, 2), 1, 0));
}
END_TEST

static void try_each_timeout(void *value, void *arg)
{
	(void)value;
	expect(insert_at(HANDLE(0, 2), 1, 1) == HANTAB_EDEADLK);
	expect(hantab_set_latest(table, HANDLE(1, 1), HANTAB_FOREVER) == HANTAB_EDEADLK);
	expect(hantab_start_issuing(table) == HANTAB_EDEADLK);
	expect(insert_at(*(hantab_handle *)arg, 1, 0) == HANTAB_OK);
}

START_TEST(only_a_timeout_of_zero_is_allowed_in_a_section_or_callback)
{
	open_with_entry(0, true);
	hantab_read_lock();
	try_each_timeout(NULL, &(hantab_handle){ HANDLE(2, 1) });
	hantab_read_unlock();
	assert_ok(hantab_modify(table, HANDLE(0, 1), try_each_timeout,
				&(hantab_handle){ HANDLE(3, 1) }));
	ck_assert_uint_eq(hantab_count(table), 3);
}
END_TEST

static pthread_t inserter;

static void count_if_in_insert(void *value, hantab_handle handle, void *context)
{
	count_call(value, handle, context);
	successes += pthread_equal(pthread_self(), inserter) != 0;
}

START_TEST(collects_in_insert_as_any_other_does)
{
	inserter = pthread_self();
	OPEN_TABLE(CHOSEN(VALUE_COUNT, HANTAB_COLLECT_IN_INSERT), .destructor = count_if_in_insert);
	for (uint64_t i = 0; successes == 0; i++) {
		hantab_handle handle = HANDLE(i % VALUE_COUNT, 1 + i / VALUE_COUNT);

		if (insert_at(handle, 0, 0) == HANTAB_OK)
			expect(hantab_remove(table, handle) == HANTAB_OK);
	}
}
END_TEST

Suite *chosen_waits_suite(void)
{
	return SUITE_OF("chosen_waits", waits_for_the_earlier_entrys_references,
			waits_for_the_earlier_entrys_readers, timeout_of_zero_runs_no_destructor,
			only_a_timeout_of_zero_is_allowed_in_a_section_or_callback,
			collects_in_insert_as_any_other_does);
}
