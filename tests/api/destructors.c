/* When, where and how often destructors run. */
#include "../support/waits.h"
#include "suites.h"

#include <string.h>

#include <sched.h>

static pthread_t destroying_thread;

static void check_arguments(void *value, hantab_handle handle, void *context)
{
	expect(value == &values[0]);
	expect(handle == values[0].handle);
	expect(context == &destroying_thread);
	destroying_thread = pthread_self();
	count_destruction(value, handle, context);
}

START_TEST(destructor_runs_on_another_thread_with_no_further_call)
{
	OPEN_TABLE(.destructor = check_arguments, .context = &destroying_thread);
	assert_ok(hantab_remove(table, insert_value(0)));
	wait_for(&destructions, 1);
	ck_assert(!pthread_equal(destroying_thread, pthread_self()));
}
END_TEST

START_TEST(destroy_passes_the_same_arguments)
{
	OPEN_TABLE(.destructor = check_arguments, .context = &destroying_thread);
	insert_value(0);
	close_table();
	ck_assert_uint_eq(destructions, 1);
}
END_TEST

START_TEST(every_remove_wakes_the_library_thread)
{
	OPEN_TABLE(.destructor = count_destruction);
	for (unsigned i = 0; i < 100; i++) {
		assert_ok(hantab_remove(table, insert_value(i)));
		wait_for(&destructions, i + 1);
	}
}
END_TEST

START_TEST(collect_finishes_every_earlier_remove)
{
	OPEN_TABLE(.destructor = count_destruction);
	insert_values(VALUE_COUNT);
	for (unsigned removed = 1; removed <= VALUE_COUNT; removed++) {
		expect(hantab_remove(table, values[removed - 1].handle) == HANTAB_OK);
		if (removed % 64)
			continue;
		assert_ok(hantab_collect(table));
		ck_assert_uint_eq(destructions, removed);
	}
}
END_TEST

static struct watched_call waiting_call;
static atomic_uint destructors_begun;

static void call_watched(hantab_status (*wait)(hantab *table))
{
	begin_call(&waiting_call);
	assert_ok(wait(table));
	end_call(&waiting_call);
}

static void destroy_once_awaited(void *value, hantab_handle handle, void *context)
{
	destructors_begun++;
	expect(wait_until_blocked(&waiting_call));
	count_destruction(value, handle, context);
}

static void assert_waits_for_destructor(hantab_status (*wait)(hantab *table))
{
	unsigned number = destructions;

	waiting_call = (struct watched_call){ 0 };
	OPEN_TABLE(.destructor = destroy_once_awaited);
	assert_ok(hantab_remove(table, insert_value(number)));
	wait_for(&destructors_begun, number + 1);
	call_watched(wait);
	ck_assert_uint_eq(destructions, number + 1);
}

START_TEST(collect_and_destroy_wait_for_a_destructor_under_way)
{
	assert_waits_for_destructor(hantab_collect);
	close_table();
	assert_waits_for_destructor(hantab_destroy);
	table = NULL;
}
END_TEST

static atomic_uint leaving;

static void leave_once_awaited(void)
{
	expect(wait_until_blocked(&waiting_call));
	expect(destructions == 0);
	leaving = 1;
	hantab_read_unlock();
}

static void assert_waits_for_reader(hantab_status (*wait)(hantab *table))
{
	struct reader reader;

	leaving = 0;
	waiting_call = (struct watched_call){ 0 };
	insert_value(0);
	start_reader_with(&reader, hantab_read_lock, leave_once_awaited);
	reader.may_leave = true;
	call_watched(wait);
	ck_assert(leaving);
	stop_reader(&reader);
}

START_TEST(collect_waits_for_readers_even_with_nothing_to_destroy)
{
	open_table(NULL);
	assert_waits_for_reader(hantab_collect);
}
END_TEST

START_TEST(destroy_waits_for_readers)
{
	OPEN_TABLE(.destructor = count_destruction);
	assert_waits_for_reader(hantab_destroy);
	table = NULL;
	ck_assert_uint_eq(destructions, 1);
}
END_TEST

START_TEST(destroy_destroys_live_and_removed_values_once)
{
	OPEN_TABLE(.destructor = count_destruction);
	insert_values(VALUE_COUNT);
	for (size_t i = 0; i < VALUE_COUNT; i += 3)
		expect(hantab_remove(table, values[i].handle) == HANTAB_OK);
	close_table();
	ck_assert_uint_eq(destructions, VALUE_COUNT);
}
END_TEST

static void destroy_alone(void *value, hantab_handle handle, void *context)
{
	static atomic_uint running;

	expect(atomic_fetch_add(&running, 1) == 0);
	sched_yield();
	count_destruction(value, handle, context);
	running--;
}

enum {
	COLLECTORS = 4,
	COLLECTED = 200
};

static void remove_and_collect(unsigned thread)
{
	for (size_t i = thread; i < COLLECTED; i += COLLECTORS) {
		expect(hantab_remove(table, values[i].handle) == HANTAB_OK);
		expect(hantab_collect(table) == HANTAB_OK);
		expect(values[i].destructions == 1);
	}
}

START_TEST(destructors_of_one_table_never_overlap)
{
	OPEN_TABLE(.destructor = destroy_alone);
	insert_values(COLLECTED);
	run_threads(COLLECTORS, remove_and_collect);
	ck_assert_uint_eq(destructions, COLLECTED);
}
END_TEST

enum {
	REMOVERS = 4,
	STRIDE = 37
};

/* The nth value that a thread removes. Neighbours belong to different threads. */
static size_t nth_removed(size_t thread, size_t nth)
{
	return nth * STRIDE % (VALUE_COUNT / REMOVERS) * REMOVERS + thread;
}

static size_t destroyed_of[REMOVERS];

static void destroy_in_order(void *value, hantab_handle handle, void *context)
{
	size_t thread = index_of(handle) % REMOVERS;

	expect(index_of(handle) == nth_removed(thread, destroyed_of[thread]++));
	count_call(value, handle, context);
}

static void remove_out_of_slot_order(unsigned thread)
{
	for (size_t nth = 0; nth < VALUE_COUNT / REMOVERS; nth++) {
		expect(hantab_remove(table, hantab_at(table, nth_removed(thread, nth))) ==
		       HANTAB_OK);
		if (nth % 100 == 99 && thread == 0)
			expect(hantab_collect(table) == HANTAB_OK);
		if (nth % 10 == 9)
			hantab_poll(table, 3);
	}
}

START_TEST(values_of_one_thread_are_destroyed_in_the_order_of_their_removal)
{
	static const hantab_options kinds[] = {
		{ 0 },
		{ .flags = HANTAB_MANUAL_COLLECT },
		{ .flags = HANTAB_NO_THREAD },
		{ .value_size = sizeof(void *), .flags = HANTAB_OWN_THREAD },
		{ .reuse = HANTAB_REUSE_WRAP },
	};
	static hantab_handle handles[VALUE_COUNT];
	static void *nulls[VALUE_COUNT];

	for (size_t kind = 0; kind < LENGTH(kinds); kind++) {
		hantab_options options = kinds[kind];

		options.destructor = destroy_in_order;
		options.max_capacity = VALUE_COUNT;
		open_table(&options);
		memset(destroyed_of, 0, sizeof destroyed_of);
		assert_ok(hantab_insert_many(table, nulls, sizeof *nulls, VALUE_COUNT, handles));
		run_threads(REMOVERS, remove_out_of_slot_order);
		close_table();
		ck_assert_uint_eq(destructions, (kind + 1) * VALUE_COUNT);
	}
}
END_TEST

/* The thread may split any one batch, so this tries until it has not. */
START_TEST(library_thread_frees_slots_in_the_order_of_their_indexes)
{
	enum {
		BATCH = 64
	};
	hantab_handle handles[BATCH];
	static void *nulls[BATCH];
	size_t ascending = 0;

	OPEN_TABLE(.destructor = count_call, .max_capacity = BATCH);
	assert_ok(hantab_insert_many(table, nulls, sizeof *nulls, BATCH, handles));
	while (ascending < BATCH - 2) {
		hantab_read_lock();
		for (size_t i = 0; i < BATCH; i++)
			assert_ok(hantab_remove(table, hantab_at(table, i * STRIDE % BATCH)));
		hantab_read_unlock();
		assert_ok(hantab_wait_all(table, HANTAB_FOREVER));
		assert_ok(hantab_insert_many(table, nulls, sizeof *nulls, BATCH, handles));
		ascending = 0;
		for (size_t i = 1; i < BATCH; i++)
			ascending += index_of(handles[i]) > index_of(handles[i - 1]);
	}
}
END_TEST

/* Indexes this far apart compete for a place in the thread's sorter. */
START_TEST(distant_slots_of_one_batch_are_all_freed)
{
	enum {
		DISTANCE = 64 * 4096,
		PAIRS = 4
	};
	hantab_handle handle;

	OPEN_TABLE(.destructor = count_call, .max_capacity = DISTANCE + PAIRS);
	while (hantab_insert(table, NULL, &handle) == HANTAB_OK)
		continue;
	hantab_read_lock();
	for (size_t i = 0; i < PAIRS; i++) {
		assert_ok(hantab_remove(table, hantab_at(table, i)));
		assert_ok(hantab_remove(table, hantab_at(table, i + DISTANCE)));
	}
	hantab_read_unlock();
	assert_ok(hantab_wait_all(table, HANTAB_FOREVER));
	ck_assert_uint_eq(destructions, PAIRS + PAIRS);
	for (size_t i = 0; i < PAIRS + PAIRS; i++)
		assert_ok(hantab_insert(table, NULL, &handle));
	assert_status(hantab_insert(table, NULL, &handle), HANTAB_EFULL);
}
END_TEST

Suite *destructors_suite(void)
{
	return SUITE_OF("destructors",
			values_of_one_thread_are_destroyed_in_the_order_of_their_removal,
			library_thread_frees_slots_in_the_order_of_their_indexes,
			distant_slots_of_one_batch_are_all_freed,
			destructor_runs_on_another_thread_with_no_further_call,
			destroy_passes_the_same_arguments, every_remove_wakes_the_library_thread,
			collect_finishes_every_earlier_remove,
			collect_and_destroy_wait_for_a_destructor_under_way,
			collect_waits_for_readers_even_with_nothing_to_destroy,
			destroy_waits_for_readers, destroy_destroys_live_and_removed_values_once,
			destructors_of_one_table_never_overlap);
}
