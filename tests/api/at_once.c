/* HANTAB_DESTROY_AT_ONCE: the call that last lets go of a value destroys it. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "../support/background.h"
#include "../support/gate.h"
#include "../support/reports.h"
#include "suites.h"

#define AT_ONCE .flags = HANTAB_DESTROY_AT_ONCE
#define COUNTED .destructor = count_destruction

enum {
	CHAIN = 1000000,
	ROUNDS = 20000
};

START_TEST(flags_that_choose_another_thread_are_refused)
{
	static const uint32_t others[] = { HANTAB_MANUAL_COLLECT, HANTAB_OWN_THREAD,
					   HANTAB_COLLECT_IN_INSERT };

	for (size_t i = 0; i < LENGTH(others); i++)
		assert_status(hantab_create(&(hantab_options){ AT_ONCE | others[i] }, &table),
			      HANTAB_EINVAL);
}
END_TEST

START_TEST(remove_destroys_and_frees_the_slot_beside_a_stalled_reader)
{
	unsigned threads = count_threads();
	struct reader reader;

	OPEN_TABLE(COUNTED, AT_ONCE, .max_capacity = 1);
	ck_assert_uint_eq(count_threads(), threads);
	start_reader(&reader);
	for (unsigned i = 0; i < 100; i++) {
		assert_ok(hantab_remove(table, insert_value(i)));
		ck_assert_uint_eq(values[i].destructions, 1);
		assert_ok(hantab_wait(table, values[i].handle, HANTAB_FOREVER));
	}
	assert_ok(hantab_wait_all(table, HANTAB_FOREVER));
	ck_assert_uint_eq(hantab_poll(table, SIZE_MAX), 0);
	stop_reader(&reader);
}
END_TEST

static void close_file(void *value, hantab_handle handle, void *context)
{
	expect(close(*(int *)value) == 0);
	count_call(value, handle, context);
}

START_TEST(sixteen_descriptors_are_enough_at_full_speed)
{
	struct reader reader;
	struct rlimit before;

	OPEN_TABLE(.destructor = close_file, .value_size = sizeof(int), AT_ONCE);
	start_reader(&reader);
	ck_assert(getrlimit(RLIMIT_NOFILE, &before) == 0);
	ck_assert(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 16, before.rlim_max }) == 0);
	for (unsigned i = 0; i < ROUNDS; i++) {
		int file = open("/dev/null", O_RDONLY | O_CLOEXEC);
		hantab_handle handle;

		expect(file >= 0 && hantab_insert_copy(table, &file, sizeof file, &handle) == 0 &&
		       hantab_remove(table, handle) == HANTAB_OK);
	}
	ck_assert(setrlimit(RLIMIT_NOFILE, &before) == 0);
	stop_reader(&reader);
	ck_assert_uint_eq(destructions, ROUNDS);
}
END_TEST

START_TEST(last_release_destroys)
{
	hantab_ref refs[2];

	OPEN_TABLE(COUNTED, AT_ONCE);
	assert_ok(hantab_acquire(table, insert_value(0), &refs[0]));
	assert_ok(hantab_ref_copy(&refs[0], &refs[1]));
	assert_ok(hantab_remove(table, values[0].handle));
	hantab_release(&refs[0]);
	ck_assert_uint_eq(destructions, 0);
	assert_status(hantab_wait(table, values[0].handle, 0), HANTAB_ETIMEDOUT);
	hantab_release(&refs[1]);
	ck_assert_uint_eq(destructions, 1);
}
END_TEST

static void remove_itself(void *value, void *arg)
{
	(void)arg;
	expect(hantab_remove(table, ((struct value *)value)->handle) == HANTAB_OK);
	expect(destructions == 0);
}

START_TEST(modify_key_remove_and_clear_destroy)
{
	hantab_key key;

	OPEN_TABLE(COUNTED, AT_ONCE);
	insert_values(4);
	assert_ok(hantab_modify(table, values[0].handle, remove_itself, NULL));
	ck_assert_uint_eq(destructions, 1);
	assert_ok(hantab_own(table, values[1].handle, &key));
	assert_ok(hantab_key_remove(&key));
	ck_assert_uint_eq(destructions, 2);
	ck_assert_uint_eq(hantab_clear(table), 2);
	ck_assert_uint_eq(destructions, 4);
}
END_TEST

static void replace_with(size_t index)
{
	values[index].handle = values[0].handle;
	assert_ok(hantab_replace(table, values[0].handle, &values[index]));
}

START_TEST(old_value_ends_with_its_last_user_in_a_heapless_table_too)
{
	static char memory[HANTAB_MEMORY_SIZE(4, 0, 0)];

	for (int is_heapless = 0; is_heapless < 2; is_heapless++) {
		hantab_ref refs[2];

		memset(values, 0, sizeof values);
		OPEN_TABLE(COUNTED, AT_ONCE, .max_capacity = 4,
			   .memory = is_heapless ? memory : NULL,
			   .memory_size = is_heapless ? sizeof memory : 0);
		insert_value(0);
		replace_with(1);
		ck_assert_uint_eq(values[0].destructions, 1);
		assert_ok(hantab_acquire(table, values[0].handle, &refs[1]));
		for (size_t i = 2; i < 100; i++) {
			replace_with(i);
			assert_ok(hantab_acquire(table, values[0].handle, &refs[i % 2]));
			ck_assert_uint_eq(values[i - 1].destructions, 0);
			hantab_release(&refs[1 - i % 2]);
			ck_assert_uint_eq(values[i - 1].destructions, 1);
		}
		hantab_release(&refs[1]);
		close_table();
	}
}
END_TEST

START_TEST(chosen_handle_ends_the_earlier_entry_with_no_wait)
{
	void *value = &values[0];

	OPEN_TABLE(.destructor = count_call, AT_ONCE | HANTAB_CHOSEN_HANDLES, .max_capacity = 1,
		   .first_generation = 1);
	hantab_read_lock();
	for (unsigned i = 1; i < 10; i++)
		assert_ok(hantab_insert_at(table, i * ONE_GENERATION, &value, sizeof value, 0));
	hantab_read_unlock();
	ck_assert_uint_eq(destructions, 8);
}
END_TEST

START_TEST(sections_reach_no_value)
{
	hantab_cursor cursor = { 0 };
	hantab_scan scan = { 0 };
	void *found = values;

	OPEN_TABLE(COUNTED, AT_ONCE);
	insert_values(3);
	hantab_read_lock();
	ck_assert_ptr_null(hantab_get(table, values[0].handle));
	ck_assert_uint_eq(hantab_get_many(table, &values[0].handle, 1, &found), 1);
	ck_assert_ptr_null(found);
	for (size_t i = 0; i < 3; i++) {
		ck_assert(hantab_next(table, &cursor) && hantab_scan_next(table, &scan));
		ck_assert(cursor.handle == values[i].handle && !cursor.value);
		ck_assert(scan.handle == values[i].handle && !scan.value);
	}
	hantab_read_unlock();
}
END_TEST

START_TEST(debug_mode_reports_a_get)
{
	OPEN_TABLE(AT_ONCE | HANTAB_DEBUG, .report = keep_report);
	ck_assert_ptr_null(look_up(insert_value(0)));
	ck_assert_uint_eq(report_count, 1);
	assert_contains(reports[0], "hantab_get finds no values with HANTAB_DESTROY_AT_ONCE");
}
END_TEST

START_TEST(take_is_allowed_inside_a_section_and_frees_a_copys_slot)
{
	OPEN_TABLE(AT_ONCE, .value_size = sizeof(uint64_t), .max_capacity = 1);
	hantab_read_lock();
	for (uint64_t i = 0, taken; i < 10; i++) {
		assert_ok(hantab_take(table, insert_number(i), &taken, sizeof taken));
		ck_assert_uint_eq(taken, i);
		assert_ok(hantab_remove(table, insert_number(i)));
	}
	hantab_read_unlock();
}
END_TEST

static unsigned depth;

static void remove_the_one_before(void *value, hantab_handle handle, void *context)
{
	hantab_handle before = *(hantab_handle *)value;

	expect(++depth == 1);
	expect(!before || hantab_remove(table, before) == HANTAB_OK);
	depth--;
	count_call(value, handle, context);
}

START_TEST(chain_of_a_million_needs_no_stack)
{
	hantab_handle last = HANTAB_NONE;

	OPEN_TABLE(.destructor = remove_the_one_before, .value_size = sizeof last, AT_ONCE);
	for (unsigned i = 0; i < CHAIN; i++)
		expect(hantab_insert_copy(table, &(hantab_handle){ last }, sizeof last, &last) ==
		       0);
	assert_ok(hantab_remove(table, last));
	ck_assert_uint_eq(destructions, CHAIN);
}
END_TEST

static hantab_ref held;

static hantab_status release_held(void)
{
	hantab_release(&held);
	return HANTAB_OK;
}

static hantab_status destroy_table(void)
{
	return hantab_destroy(table);
}

static hantab_status wait_for_first(void)
{
	return hantab_wait(table, values[0].handle, HANTAB_FOREVER);
}

static hantab_status remove_first(void)
{
	return hantab_remove(table, values[0].handle);
}

static void assert_waits_for_the_destructor(hantab_status (*end)(void), hantab_status (*wait)(void))
{
	struct background_call ender, waiter;

	gate_is_closed = true;
	start_call(&ender, end);
	wait_for(&gate_arrivals, 1);
	start_blocked_call(&waiter, wait);
	gate_is_closed = false;
	assert_ok(finish_call(&waiter));
	ck_assert_uint_eq(destructions, 1);
	assert_ok(finish_call(&ender));
}

START_TEST(wait_waits_for_a_running_destructor)
{
	OPEN_TABLE(.destructor = destroy_at_gate, AT_ONCE);
	insert_value(0);
	assert_waits_for_the_destructor(remove_first, wait_for_first);
}
END_TEST

START_TEST(destroy_waits_for_a_running_destructor)
{
	OPEN_TABLE(.destructor = destroy_at_gate, AT_ONCE);
	assert_ok(hantab_acquire(table, insert_value(0), &held));
	assert_ok(remove_first());
	assert_waits_for_the_destructor(release_held, destroy_table);
	table = NULL;
}
END_TEST

static void free_checked(void *value, hantab_handle handle, void *context)
{
	expect(*(int *)value == 1);
	*(int *)value = 0;
	count_call(value, handle, context);
	free(value);
}

static int *new_one(void)
{
	int *one = malloc(sizeof *one);

	if (one)
		*one = 1;
	return one;
}

static void replace_under_references(unsigned thread)
{
	hantab_ref refs[2] = { 0 };

	for (unsigned i = 0; i < ROUNDS; i++) {
		expect(hantab_acquire(table, values[0].handle, &refs[i % 2]) == HANTAB_OK);
		if (i % 4 == thread)
			expect(hantab_replace(table, values[0].handle, new_one()) == HANTAB_OK);
		expect(*(int *)refs[i % 2].value == 1);
		hantab_release(&refs[1 - i % 2]);
	}
	hantab_release(&refs[1]);
}

START_TEST(racing_holders_and_replacers_destroy_each_old_value_once)
{
	OPEN_TABLE(.destructor = free_checked, AT_ONCE);
	assert_ok(hantab_insert(table, new_one(), &values[0].handle));
	run_threads(4, replace_under_references);
	ck_assert_uint_eq(destructions, ROUNDS);
}
END_TEST

Suite *at_once_suite(void)
{
	return SUITE_OF("at_once", flags_that_choose_another_thread_are_refused,
			remove_destroys_and_frees_the_slot_beside_a_stalled_reader,
			sixteen_descriptors_are_enough_at_full_speed, last_release_destroys,
			modify_key_remove_and_clear_destroy,
			old_value_ends_with_its_last_user_in_a_heapless_table_too,
			chosen_handle_ends_the_earlier_entry_with_no_wait, sections_reach_no_value,
			debug_mode_reports_a_get,
			take_is_allowed_inside_a_section_and_frees_a_copys_slot,
			chain_of_a_million_needs_no_stack, wait_waits_for_a_running_destructor,
			destroy_waits_for_a_running_destructor,
			racing_holders_and_replacers_destroy_each_old_value_once);
}
