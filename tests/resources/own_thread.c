/* HANTAB_OWN_THREAD: a library thread for one table alone. */
#include "../common/callbacks.h"
#include "../support/gate.h"
#include "suites.h"
#include "system.h"

#include <sys/resource.h>
#include <unistd.h>

static hantab *create(uint32_t flags, void (*destructor)(void *, hantab_handle, void *))
{
	hantab *created;

	assert_ok(hantab_create(&(hantab_options){ .destructor = destructor, .flags = flags },
				&created));
	return created;
}

static void remove_new(hantab *from, void *value)
{
	hantab_handle handle;

	assert_ok(hantab_insert(from, value, &handle));
	assert_ok(hantab_remove(from, handle));
}

static void assert_is_served(hantab *served)
{
	unsigned before = destructions;

	remove_new(served, NULL);
	wait_for(&destructions, before + 1);
}

START_TEST(each_table_has_a_thread_from_create_to_destroy)
{
	hantab *tables[3];

	for (size_t i = 0; i < LENGTH(tables); i++) {
		tables[i] = create(HANTAB_OWN_THREAD, count_call);
		ck_assert_uint_eq(running_threads(), i + 1);
	}
	for (size_t i = LENGTH(tables); i-- > 0;) {
		assert_is_served(tables[i]);
		assert_ok(destroy_checked(tables[i]));
		ck_assert_uint_eq(running_threads(), i);
	}
}
END_TEST

START_TEST(table_with_nothing_to_reclaim_gets_no_thread)
{
	table = create(HANTAB_OWN_THREAD, NULL);
	remove_new(table, NULL);
	ck_assert_uint_eq(threads_started, 0);
}
END_TEST

START_TEST(thread_outlasts_a_destroy_that_is_refused)
{
	hantab_ref ref;

	table = create(HANTAB_OWN_THREAD, count_call);
	assert_ok(hantab_acquire(table, insert_value(0), &ref));
	assert_status(hantab_destroy(table), HANTAB_EBUSY);
	ck_assert_uint_eq(running_threads(), 1);
	assert_is_served(table);
	hantab_release(&ref);
}
END_TEST

static void assert_blocked_destructor_spares(uint32_t blocked_flags, uint32_t spared_flags)
{
	table = create(blocked_flags, destroy_at_gate);
	gate_arrivals = 0;
	gate_is_closed = true;
	remove_new(table, NULL);
	wait_for(&gate_arrivals, 1);

	hantab *spared = create(spared_flags, count_call);

	assert_is_served(spared);
	assert_ok(destroy_checked(spared));
	gate_is_closed = false;
	close_table();
}

START_TEST(blocked_destructor_stops_no_other_table)
{
	assert_blocked_destructor_spares(HANTAB_OWN_THREAD, 0);
	assert_blocked_destructor_spares(HANTAB_OWN_THREAD, HANTAB_OWN_THREAD);
}
END_TEST

START_TEST(blocked_destructor_on_the_shared_thread_does_not_stop_it)
{
	assert_blocked_destructor_spares(0, HANTAB_OWN_THREAD);
}
END_TEST

static void destroy_inner_table(void *inner, hantab_handle handle, void *context)
{
	expect(hantab_destroy(inner) == HANTAB_OK);
	count_call(inner, handle, context);
}

START_TEST(destructor_may_destroy_a_table_that_has_another_thread)
{
	table = create(HANTAB_OWN_THREAD, destroy_inner_table);
	remove_new(table, create(0, count_call));
	remove_new(table, create(HANTAB_OWN_THREAD, count_call));
	wait_for(&destructions, 2);
	ck_assert_uint_eq(running_threads(), 1);
}
END_TEST

/* On Linux each thread has a niceness of its own. */
static int own_niceness(void)
{
	return getpriority(PRIO_PROCESS, (id_t)gettid());
}

static int creators_niceness;

static void expect_creators_niceness(void *value, hantab_handle handle, void *context)
{
	expect(own_niceness() == creators_niceness);
	count_call(value, handle, context);
}

static void create_nicely(unsigned thread)
{
	(void)thread;
	ck_assert_int_eq(setpriority(PRIO_PROCESS, (id_t)gettid(), own_niceness() + 1), 0);
	creators_niceness = own_niceness();
	table = create(HANTAB_OWN_THREAD, expect_creators_niceness);
}

START_TEST(thread_is_scheduled_as_its_creator_is)
{
	hantab *earlier = create(0, count_call);

	run_threads(1, create_nicely);
	assert_is_served(table);
	assert_ok(destroy_checked(earlier));
}
END_TEST

START_TEST(thread_of_a_manual_table_leaves_destructors_to_poll)
{
	size_t polled = 0;

	table = create(HANTAB_OWN_THREAD | HANTAB_MANUAL_COLLECT, count_call);
	remove_new(table, NULL);
	wait_until(destructions > 0 || (polled = hantab_poll(table, 1)) > 0);
	ck_assert_uint_eq(polled, 1);
}
END_TEST

static atomic_size_t lent_bytes;

static void *lend(size_t size, size_t align, void *context)
{
	lent_bytes += size;
	return heap_allocate(size, align, context);
}

static void take_back(void *block, size_t size, void *context)
{
	lent_bytes -= size;
	heap_deallocate(block, size, context);
}

START_TEST(create_fails_cleanly_if_the_thread_cannot_start)
{
	hantab_options options = { .destructor = count_call,
				   .flags = HANTAB_OWN_THREAD,
				   .allocate = lend,
				   .deallocate = take_back };
	hantab *shared = create(0, count_call);

	refuse_threads = true;
	assert_status(hantab_create(&options, &table), HANTAB_ENOMEM);
	ck_assert_ptr_null(table);
	ck_assert_uint_eq(lent_bytes, 0);
	assert_is_served(shared);

	refuse_threads = false;
	open_table(&options);
	assert_is_served(table);
	close_table();
	ck_assert_uint_eq(lent_bytes, 0);
	assert_ok(destroy_checked(shared));
}
END_TEST

START_TEST(create_without_memory_leaves_no_thread)
{
	hantab_options options = { .destructor = count_call, .flags = HANTAB_OWN_THREAD };

	for (unsigned allowed = 0; !table; allowed++) {
		ck_assert_uint_eq(running_threads(), 0);
		limit_allocations(allowed);
		hantab_status status = hantab_create(&options, &table);

		assert_status(status, unlimit_allocations() ? HANTAB_ENOMEM : HANTAB_OK);
	}
	assert_is_served(table);
}
END_TEST

START_TEST(table_that_may_have_no_thread_refuses_the_flag)
{
	static char memory[HANTAB_MEMORY_SIZE(4, 0, 0)];
	static const hantab_options refused[] = {
		{ .flags = HANTAB_OWN_THREAD | HANTAB_NO_THREAD },
		{ .flags = HANTAB_OWN_THREAD | HANTAB_NO_THREAD, .destructor = count_call },
		{ .flags = HANTAB_OWN_THREAD,
		  .destructor = count_call,
		  .max_capacity = 4,
		  .memory = memory,
		  .memory_size = sizeof memory },
	};

	for (size_t i = 0; i < LENGTH(refused); i++)
		assert_status(hantab_create(&refused[i], &table), HANTAB_EINVAL);
}
END_TEST

Suite *own_thread_suite(void)
{
	return SUITE_OF("own_thread", each_table_has_a_thread_from_create_to_destroy,
			table_with_nothing_to_reclaim_gets_no_thread,
			thread_outlasts_a_destroy_that_is_refused,
			blocked_destructor_stops_no_other_table,
			blocked_destructor_on_the_shared_thread_does_not_stop_it,
			destructor_may_destroy_a_table_that_has_another_thread,
			thread_is_scheduled_as_its_creator_is,
			thread_of_a_manual_table_leaves_destructors_to_poll,
			create_fails_cleanly_if_the_thread_cannot_start,
			create_without_memory_leaves_no_thread,
			table_that_may_have_no_thread_refuses_the_flag);
}
