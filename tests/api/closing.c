/* hantab_close: references and keys outlive the table, and the last of them frees it. */
#include <string.h>

#include "../common/callbacks.h"
#include "suites.h"

enum {
	MANY = 4000
};

static const uint32_t every_kind[] = { 0,
				       HANTAB_MANUAL_COLLECT,
				       HANTAB_NO_THREAD,
				       HANTAB_OWN_THREAD | HANTAB_DEBUG,
				       HANTAB_COLLECT_IN_INSERT,
				       HANTAB_DESTROY_AT_ONCE };

static atomic_size_t allocated;
static hantab *closed;
static hantab_ref refs[MANY];

static void *allocate(size_t size, size_t align, void *context)
{
	allocated += size;
	return heap_allocate(size, align, context);
}

static void deallocate(void *block, size_t size, void *context)
{
	allocated -= size;
	heap_deallocate(block, size, context);
}

static void open_kind(uint32_t flags, void (*destructor)(void *, hantab_handle, void *))
{
	memset(values, 0, sizeof values);
	destructions = 0;
	OPEN_TABLE(.destructor = destructor, .flags = flags, .allocate = allocate,
		   .deallocate = deallocate, .report = ignore_report);
	closed = table;
}

static void close_it(void)
{
	table = NULL;
	assert_ok(hantab_close(closed));
}

static void assert_is_freed_after(unsigned count)
{
	ck_assert_uint_eq(destructions, count);
	ck_assert_uint_eq(allocated, 0);
}

START_TEST(close_with_no_reference_is_a_destroy)
{
	assert_ok(hantab_close(NULL));
	for (size_t i = 0; i < LENGTH(every_kind); i++) {
		open_kind(every_kind[i], count_destruction);
		close_it();
		assert_is_freed_after(0);
		open_kind(every_kind[i], count_destruction);
		insert_values(100);
		assert_ok(hantab_remove(table, values[0].handle));
		close_it();
		assert_is_freed_after(100);
	}
}
END_TEST

START_TEST(each_release_destroys_its_value_with_no_wait_for_readers)
{
	for (size_t i = 0; i < LENGTH(every_kind); i++) {
		struct reader reader;

		open_kind(every_kind[i], count_destruction);
		insert_values(3);
		assert_ok(hantab_acquire(table, values[0].handle, &refs[0]));
		assert_ok(hantab_acquire(table, values[1].handle, &refs[1]));
		values[3].handle = values[1].handle;
		assert_ok(hantab_replace(table, values[1].handle, &values[3]));
		assert_ok(hantab_acquire(table, values[1].handle, &refs[2]));
		close_it();
		ck_assert_uint_eq(destructions, 1);
		start_reader(&reader);
		hantab_read_lock();
		hantab_release(&refs[1]);
		ck_assert(values[1].destructions == 1 && destructions == 2);
		assert_ok(hantab_ref_copy(&refs[2], &refs[1]));
		assert_status(hantab_share(&refs[1]), HANTAB_ESTALE);
		hantab_release(&refs[2]);
		hantab_release(&refs[0]);
		ck_assert(destructions == 3 && allocated > 0);
		hantab_release(&refs[1]);
		hantab_read_unlock();
		assert_is_freed_after(4);
		stop_reader(&reader);
	}
}
END_TEST

static void note_change(void *value, void *arg)
{
	*(void **)arg = value;
}

START_TEST(keys_go_on_working)
{
	for (size_t i = 0; i < LENGTH(every_kind); i++) {
		hantab_key keys[2];
		void *found;

		open_kind(every_kind[i], count_destruction);
		for (size_t k = 0; k < 2; k++)
			assert_ok(hantab_own(table, insert_value(k), &keys[k]));
		close_it();
		assert_ok(hantab_key_modify(&keys[0], note_change, &found));
		ck_assert(found == &values[0] && destructions == 0);
		assert_ok(hantab_key_remove(&keys[i % 2]));
		ck_assert(destructions == 1 && allocated > 0);
		assert_ok(hantab_key_take(&keys[1 - i % 2], &found, sizeof found));
		ck_assert_ptr_eq(found, &values[1 - i % 2]);
		assert_is_freed_after(1);
	}
}
END_TEST

START_TEST(prepared_entry_is_cancelled)
{
	open_kind(0, count_destruction);
	assert_ok(hantab_prepare(table, &refs[0]));
	close_it();
	assert_status(hantab_publish(&refs[0], &values[0]), HANTAB_ESTALE);
	hantab_release(&refs[0]);
	assert_is_freed_after(0);
}
END_TEST

START_TEST(table_with_no_destructor_is_freed_too)
{
	for (size_t size = 0; size <= sizeof(void *); size += sizeof(void *)) {
		hantab_handle handles[2];

		OPEN_TABLE(.value_size = size, .allocate = allocate, .deallocate = deallocate);
		closed = table;
		assert_ok(hantab_insert_many(table, (void *[2]){ 0 }, sizeof(void *), 2, handles));
		assert_ok(hantab_acquire(table, handles[1], &refs[0]));
		close_it();
		ck_assert_uint_gt(allocated, 0);
		hantab_release(&refs[0]);
		assert_is_freed_after(0);
	}
}
END_TEST

START_TEST(heapless_table_destroys_the_values_that_outlive_it)
{
	static char memory[HANTAB_MEMORY_SIZE(2, 0, 0)];

	OPEN_TABLE(.destructor = count_call, .max_capacity = 2, .memory = memory,
		   .memory_size = sizeof memory);
	closed = table;
	assert_ok(hantab_acquire(table, insert_value(0), &refs[0]));
	assert_ok(hantab_replace(table, values[0].handle, &values[1]));
	close_it();
	hantab_release(&refs[0]);
	ck_assert_uint_eq(destructions, 2);
}
END_TEST

static void try_to_close(void *value, void *arg)
{
	(void)value;
	(void)arg;
	expect(hantab_close(table) == HANTAB_EDEADLK);
}

START_TEST(close_inside_a_section_or_modify_leaves_the_table_intact)
{
	open_kind(0, count_destruction);
	insert_values(2);
	hantab_read_lock();
	assert_status(hantab_close(table), HANTAB_EDEADLK);
	hantab_read_unlock();
	assert_ok(hantab_modify(table, values[0].handle, try_to_close, NULL));
	assert_holds_values(2);
}
END_TEST

static void insert_a_successor(void *value, hantab_handle handle, void *context)
{
	hantab_handle successor;

	count_call(value, handle, context);
	if (destructions < 100)
		expect(hantab_insert(closed, NULL, &successor) == HANTAB_OK);
}

START_TEST(what_destructors_insert_ends_with_the_table)
{
	for (size_t i = 0; i < LENGTH(every_kind); i++) {
		open_kind(every_kind[i], insert_a_successor);
		assert_ok(hantab_acquire(table, insert_value(0), &refs[0]));
		close_it();
		hantab_release(&refs[0]);
		assert_is_freed_after(100);
	}
}
END_TEST

static void hand_a_reference_on(void *value, hantab_handle handle, void *context)
{
	if (value == &values[1])
		expect(hantab_insert(closed, &values[2], &values[2].handle) == HANTAB_OK);
	if (value == &values[2])
		hantab_release(&refs[0]);
	count_call(value, handle, context);
}

START_TEST(value_that_a_destructor_inserts_may_have_the_last_reference)
{
	for (size_t i = 0; i < LENGTH(every_kind); i++) {
		open_kind(every_kind[i], hand_a_reference_on);
		assert_ok(hantab_acquire(table, insert_value(0), &refs[0]));
		assert_ok(hantab_acquire(table, insert_value(1), &refs[1]));
		close_it();
		hantab_release(&refs[1]);
		assert_is_freed_after(3);
	}
}
END_TEST

static atomic_uint running;

static void release_the_next(void *value, hantab_handle handle, void *context)
{
	size_t next = (size_t)((struct value *)value - values) + 1;

	expect(++running == 1);
	if (next < MANY)
		hantab_release(&refs[next]);
	running--;
	count_destruction(value, handle, context);
}

static void hold_many(void)
{
	for (size_t i = 0; i < MANY; i++)
		expect(hantab_acquire(table, insert_value(i), &refs[i]) == HANTAB_OK);
}

START_TEST(chain_of_releases_needs_no_stack)
{
	for (size_t i = 0; i < LENGTH(every_kind); i++) {
		open_kind(every_kind[i], release_the_next);
		hold_many();
		close_it();
		hantab_release(&refs[0]);
		assert_is_freed_after(MANY);
	}
}
END_TEST

static void destroy_alone(void *value, hantab_handle handle, void *context)
{
	expect(++running == 1);
	count_destruction(value, handle, context);
	running--;
}

static void close_or_release(unsigned thread)
{
	if (thread == 0) {
		expect(hantab_close(closed) == HANTAB_OK);
		return;
	}
	for (size_t i = thread - 1; i < MANY; i += 3)
		hantab_release(&refs[i]);
}

START_TEST(releases_race_the_close_and_destructors_do_not_overlap)
{
	for (int round = 0; round < 30; round++) {
		bool is_at_once = round % 3 == 0;

		open_kind(is_at_once ? HANTAB_DESTROY_AT_ONCE : 0,
			  is_at_once ? count_destruction : destroy_alone);
		hold_many();
		if (round % 2)
			hantab_clear(table);
		table = NULL;
		run_threads(4, close_or_release);
		assert_is_freed_after(MANY);
	}
}
END_TEST

Suite *closing_suite(void)
{
	return SUITE_OF("closing", close_with_no_reference_is_a_destroy,
			each_release_destroys_its_value_with_no_wait_for_readers,
			keys_go_on_working, prepared_entry_is_cancelled,
			table_with_no_destructor_is_freed_too,
			heapless_table_destroys_the_values_that_outlive_it,
			close_inside_a_section_or_modify_leaves_the_table_intact,
			what_destructors_insert_ends_with_the_table,
			value_that_a_destructor_inserts_may_have_the_last_reference,
			chain_of_releases_needs_no_stack,
			releases_race_the_close_and_destructors_do_not_overlap);
}
