/* HANTAB_COLLECT_IN_INSERT: which calls run destructors, and who waits for them. */
#include "../support/background.h"
#include "../support/gate.h"
#include "../support/ready_values.h"
#include "suites.h"

enum {
	REMOVED = 40,
	/* Far more than a turn's worth, and still too few to destroy all that was removed. */
	SOME_INSERTS = 20
};

static void count_here(void *value, hantab_handle handle, void *context)
{
	destroyed_here++;
	count_call(value, handle, context);
}

/* The library's thread competes for the values, so this goes on until the caller has won one. */
static void churn_until_destroyed_here(size_t value_size, hantab_handle (*add)(void))
{
	unsigned added = 0;

	OPEN_TABLE(.destructor = count_here, .flags = HANTAB_COLLECT_IN_INSERT,
		   .value_size = value_size);
	for (destroyed_here = 0; !destroyed_here; added++) {
		hantab_handle handle = add();
		unsigned before = destroyed_here;

		expect(hantab_remove(table, handle) == HANTAB_OK);
		expect(destroyed_here == before);
	}
	ck_assert_uint_eq(destructions_after_collect(), added);
}

static hantab_handle add_pointer(void)
{
	hantab_handle handle;

	expect(hantab_insert(table, NULL, &handle) == HANTAB_OK);
	return handle;
}

static hantab_handle add_copy(void)
{
	hantab_handle handle;

	expect(hantab_insert_copy(table, &(int){ 0 }, sizeof(int), &handle) == HANTAB_OK);
	return handle;
}

static hantab_handle add_batch(void)
{
	hantab_handle handle;

	expect(hantab_insert_many(table, &(int){ 0 }, sizeof(int), 1, &handle) == HANTAB_OK);
	return handle;
}

static hantab_handle add_in_two_steps(void)
{
	hantab_ref ref;

	expect(hantab_prepare(table, &ref) == HANTAB_OK);

	hantab_handle handle = ref.handle;

	expect(hantab_publish(&ref, NULL) == HANTAB_OK);
	return handle;
}

START_TEST(insert_runs_destructors)
{
	churn_until_destroyed_here(0, add_pointer);
}
END_TEST

START_TEST(insert_copy_runs_destructors)
{
	churn_until_destroyed_here(sizeof(int), add_copy);
}
END_TEST

START_TEST(insert_many_runs_destructors)
{
	churn_until_destroyed_here(sizeof(int), add_batch);
}
END_TEST

START_TEST(prepare_runs_destructors)
{
	churn_until_destroyed_here(0, add_in_two_steps);
}
END_TEST

static void open_with_ready_values(void)
{
	open_with_thread_held((hantab_options){ .destructor = count_destruction });
	remove_values(0, REMOVED);
	make_ready();
}

static void insert_some(void)
{
	for (int i = 0; i < SOME_INSERTS; i++)
		assert_ok(insert_null());
}

static void assert_only_later_inserts_destroy(void)
{
	ck_assert_uint_eq(destroyed_here, 0);
	insert_some();
	ck_assert_uint_gt(destroyed_here, 0);
	release_library_thread();
}

START_TEST(insert_inside_a_section_runs_no_destructor)
{
	open_with_ready_values();
	hantab_read_lock();
	insert_some();
	hantab_read_unlock();
	assert_only_later_inserts_destroy();
}
END_TEST

static void insert_from_change(void *value, void *arg)
{
	(void)value;
	(void)arg;
	insert_some();
	successes++;
}

static void insert_from_destructor(void *value, hantab_handle handle, void *context)
{
	(void)handle;
	insert_from_change(value, context);
}

START_TEST(insert_inside_a_callback_runs_no_destructor)
{
	hantab_options options = { .destructor = insert_from_destructor,
				   .flags = HANTAB_NO_THREAD };
	hantab_handle handle;
	hantab *other;

	open_with_ready_values();
	assert_ok(hantab_create(&options, &other));
	assert_ok(hantab_insert(other, NULL, &handle));
	assert_ok(hantab_modify(other, handle, insert_from_change, NULL));
	assert_ok(destroy_checked(other));
	ck_assert_uint_eq(successes, 2);
	assert_only_later_inserts_destroy();
}
END_TEST

START_TEST(library_thread_runs_what_inserts_leave)
{
	open_with_ready_values();
	insert_some();
	ck_assert_uint_gt(destroyed_here, 0);
	ck_assert_uint_lt(destructions, REMOVED);
	release_library_thread();
	wait_for(&destructions, REMOVED);
}
END_TEST

START_TEST(full_table_turns_ready_values_into_slots)
{
	/* So few that no insert is due a turn before the table has run out. */
	const unsigned slots = 3;

	open_with_thread_held(
		(hantab_options){ .destructor = count_destruction, .max_capacity = slots + 1 });
	remove_values(0, slots);
	make_ready();
	for (unsigned i = 0; i < slots; i++)
		assert_ok(insert_null());
	ck_assert_uint_eq(destructions, slots);
	assert_status(insert_null(), HANTAB_EFULL);
	release_library_thread();
}
END_TEST

static _Thread_local bool is_inserter;
static pthread_barrier_t both_inserters;

static void meet_the_other_inserter(void *value, hantab_handle handle, void *context)
{
	if (is_inserter && destroyed_here == 1) {
		successes++;
		wait_for(&successes, 2);
	}
	count_destruction(value, handle, context);
}

static void remove_then_insert(unsigned thread)
{
	is_inserter = true;
	for (size_t i = 0; i < REMOVED; i++)
		assert_ok(hantab_remove(table, values[(size_t)thread * REMOVED + i].handle));
	pthread_barrier_wait(&both_inserters);
	if (thread == 0)
		make_ready();
	pthread_barrier_wait(&both_inserters);
	insert_some();
}

START_TEST(destructors_of_two_inserters_overlap)
{
	open_with_thread_held((hantab_options){ .destructor = meet_the_other_inserter });
	insert_values(REMOVED + REMOVED);
	pthread_barrier_init(&both_inserters, NULL, 2);
	run_threads(2, remove_then_insert);
	pthread_barrier_destroy(&both_inserters);
	ck_assert_uint_eq(successes, 2);
	release_library_thread();
	ck_assert_uint_eq(destructions_after_collect(), REMOVED + REMOVED);
}
END_TEST

static _Atomic hantab_handle last_handle;

/* The last, so that nothing else is left to wait for. */
static void stop_in_the_last(void *value, hantab_handle handle, void *context)
{
	if (destructions == REMOVED - 1) {
		last_handle = handle;
		pass_gate();
	}
	count_destruction(value, handle, context);
}

static hantab_status destroy_all_by_inserting(void)
{
	hantab_status status = HANTAB_OK;

	remove_values(0, REMOVED);
	make_ready();
	while (status == HANTAB_OK && destructions < REMOVED)
		status = insert_null();
	return status;
}

static void assert_waits_for_an_inserts_destructor(hantab_status (*call)(void),
						   hantab_status expected)
{
	struct background_call inserter, waiter;
	hantab_ref ref;

	open_with_thread_held((hantab_options){ .destructor = stop_in_the_last });
	/* This makes a destroy fail, which must not free the table under the insert. */
	assert_ok(hantab_prepare(table, &ref));
	gate_arrivals = 0;
	gate_is_closed = true;
	start_call(&inserter, destroy_all_by_inserting);
	wait_for(&gate_arrivals, 1);
	release_library_thread();
	start_blocked_call(&waiter, call);
	gate_is_closed = false;
	assert_status(finish_call(&waiter), expected);
	ck_assert_uint_eq(destructions, REMOVED);
	assert_ok(finish_call(&inserter));
	hantab_release(&ref);
}

static hantab_status wait_for_the_last(void)
{
	return hantab_wait(table, last_handle, HANTAB_FOREVER);
}

static hantab_status wait_for_all(void)
{
	return hantab_wait_all(table, HANTAB_FOREVER);
}

static hantab_status destroy_table(void)
{
	return hantab_destroy(table);
}

START_TEST(collect_waits_for_a_destructor_in_an_insert)
{
	assert_waits_for_an_inserts_destructor(collect_table, HANTAB_OK);
}
END_TEST

START_TEST(wait_waits_for_a_destructor_in_an_insert)
{
	assert_waits_for_an_inserts_destructor(wait_for_the_last, HANTAB_OK);
}
END_TEST

START_TEST(wait_all_waits_for_a_destructor_in_an_insert)
{
	assert_waits_for_an_inserts_destructor(wait_for_all, HANTAB_OK);
}
END_TEST

START_TEST(destroy_waits_for_a_destructor_in_an_insert)
{
	assert_waits_for_an_inserts_destructor(destroy_table, HANTAB_EBUSY);
}
END_TEST

/* ---- Beside inserters that never stop ---- */

static atomic_bool churn_is_over;
static atomic_uint churned;
static char marker;
static atomic_uint markers_destroyed;
static uint64_t destructor_nanoseconds;

static void spin_and_count(void *value, hantab_handle handle, void *context)
{
	uint64_t end =
		destructor_nanoseconds ? nanoseconds(CLOCK_MONOTONIC) + destructor_nanoseconds : 0;

	while (end && !churn_is_over && nanoseconds(CLOCK_MONOTONIC) < end)
		continue;
	markers_destroyed += value == &marker;
	count_call(value, handle, context);
}

static void *churn(void *unused)
{
	for (; !churn_is_over; churned++)
		expect(hantab_remove(table, add_pointer()) == HANTAB_OK);
	return unused;
}

static void beside_churn(size_t threads, uint64_t microseconds, void (*step)(void), unsigned steps)
{
	pthread_t churners[4];

	destructor_nanoseconds = microseconds * NS_PER_US;
	churn_is_over = false;
	OPEN_TABLE(.destructor = spin_and_count, .flags = HANTAB_COLLECT_IN_INSERT);
	for (size_t i = 0; i < threads; i++)
		churners[i] = start_thread(churn, NULL);
	wait_for(&churned, 10000);
	for (unsigned i = 0; i < steps; i++) {
		sleep_nanoseconds(NS_PER_MS / 10);
		step();
	}
	churn_is_over = true;
	for (size_t i = 0; i < threads; i++)
		join_thread(churners[i]);
}

static void collect_what_was_churned(void)
{
	unsigned removed = churned;

	ck_assert_uint_ge(destructions_after_collect(), removed);
}

START_TEST(collect_finishes_what_an_inserter_has_left)
{
	beside_churn(1, 0, collect_what_was_churned, 300);
}
END_TEST

START_TEST(collect_does_not_chase_inserters)
{
	beside_churn(3, 5, collect_what_was_churned, 5);
}
END_TEST

static void remove_a_marker(void)
{
	unsigned before = markers_destroyed;
	hantab_handle handle;
	unsigned others;

	assert_ok(hantab_insert(table, &marker, &handle));
	others = destructions;
	assert_ok(hantab_remove(table, handle));
	while (markers_destroyed == before)
		sleep_nanoseconds(NS_PER_MS);
	ck_assert_uint_lt(destructions - others, 30000);
}

START_TEST(inserters_do_not_keep_the_library_thread_from_other_values)
{
	beside_churn(4, 20, remove_a_marker, 400);
}
END_TEST

static atomic_uint destroyed_before_marker;

static void dawdle_until_the_marker(void *value, hantab_handle handle, void *context)
{
	if (value == &marker) {
		destroyed_before_marker = destructions;
		markers_destroyed++;
	} else if (!markers_destroyed) {
		sleep_nanoseconds(NS_PER_MS);
	}
	count_call(value, handle, context);
}

START_TEST(long_queue_does_not_keep_the_library_thread_from_another)
{
	hantab_handle handle;

	markers_destroyed = 0;
	open_with_thread_held((hantab_options){ .destructor = dawdle_until_the_marker });
	assert_ok(hantab_insert(table, &marker, &handle));
	remove_values(0, VALUE_COUNT);
	make_ready();
	assert_ok(hantab_replace(table, handle, NULL));
	release_library_thread();
	wait_for(&markers_destroyed, 1);
	ck_assert_uint_lt(destroyed_before_marker, VALUE_COUNT / 2);
}
END_TEST

static hantab_status create_with_flag(hantab_options options)
{
	close_table();
	options.flags |= HANTAB_COLLECT_IN_INSERT;
	options.destructor = count_call;
	return hantab_create(&options, &table);
}

START_TEST(flag_excludes_collecting_by_hand)
{
	static char memory[HANTAB_MEMORY_SIZE(4, 0, 0)];
	hantab_options heapless = { .max_capacity = 4,
				    .memory = memory,
				    .memory_size = sizeof memory };

	open_table(&heapless);
	assert_status(create_with_flag(heapless), HANTAB_EINVAL);
	assert_status(create_with_flag((hantab_options){ .flags = HANTAB_MANUAL_COLLECT }),
		      HANTAB_EINVAL);
	assert_status(create_with_flag((hantab_options){ .flags = HANTAB_NO_THREAD }),
		      HANTAB_EINVAL);
	assert_ok(create_with_flag((hantab_options){ .flags = HANTAB_OWN_THREAD }));
}
END_TEST

START_TEST(flag_means_nothing_without_a_destructor)
{
	OPEN_TABLE(.flags = HANTAB_COLLECT_IN_INSERT, .max_capacity = 1);
	for (int i = 0; i < SOME_INSERTS; i++)
		assert_ok(hantab_remove(table, insert_value(0)));
}
END_TEST

Suite *collect_in_insert_suite(void)
{
	return SUITE_OF(
		"collect_in_insert", insert_runs_destructors, insert_copy_runs_destructors,
		insert_many_runs_destructors, prepare_runs_destructors,
		insert_inside_a_section_runs_no_destructor,
		insert_inside_a_callback_runs_no_destructor, library_thread_runs_what_inserts_leave,
		full_table_turns_ready_values_into_slots, destructors_of_two_inserters_overlap,
		collect_waits_for_a_destructor_in_an_insert,
		wait_waits_for_a_destructor_in_an_insert,
		wait_all_waits_for_a_destructor_in_an_insert,
		destroy_waits_for_a_destructor_in_an_insert,
		collect_finishes_what_an_inserter_has_left, collect_does_not_chase_inserters,
		inserters_do_not_keep_the_library_thread_from_other_values,
		long_queue_does_not_keep_the_library_thread_from_another,
		flag_excludes_collecting_by_hand, flag_means_nothing_without_a_destructor);
}
