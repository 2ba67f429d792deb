/* A host that uses the library's own flavour of liburcu shares one nesting counter with it. */
#include "../support/reports.h"
#include "../support/waits.h"
#include "process.h"

#include <urcu/urcu-bp.h>

static struct watched_call hosts_wait;

static void enter_hosts_section_last(void)
{
	hantab_read_lock();
	urcu_bp_read_lock();
	hantab_read_unlock();
}

static void enter_librarys_section_last(void)
{
	urcu_bp_read_lock();
	hantab_read_lock();
	urcu_bp_read_unlock();
}

START_TEST(library_unlock_leaves_the_hosts_section_open)
{
	struct reader reader;

	OPEN_TABLE(.destructor = count_destruction);
	start_reader_with(&reader, enter_hosts_section_last, urcu_bp_read_unlock);
	assert_ok(hantab_remove(table, insert_value(0)));
	assert_reader_holds_off_destructors();
	stop_reader(&reader);
	wait_for(&destructions, 1);
}
END_TEST

static void *synchronize(void *arg)
{
	begin_call(&hosts_wait);
	urcu_bp_synchronize_rcu();
	end_call(&hosts_wait);
	return arg;
}

START_TEST(hosts_unlock_leaves_the_library_section_open)
{
	struct reader reader;

	start_reader_with(&reader, enter_librarys_section_last, hantab_read_unlock);

	pthread_t waiter = start_thread(synchronize, NULL);

	ck_assert(wait_until_blocked(&hosts_wait));
	stop_reader(&reader);
	join_thread(waiter);
}
END_TEST

START_TEST(wait_inside_the_hosts_section_is_refused)
{
	open_table(NULL);
	urcu_bp_read_lock();
	cycle_entry();
	assert_status(hantab_collect(table), HANTAB_EDEADLK);
	urcu_bp_read_unlock();
	assert_ok(hantab_collect(table));
}
END_TEST

static void remove_in_callback(struct rcu_head *head)
{
	(void)head;
	expect(hantab_remove(table, values[0].handle) == HANTAB_OK);
}

START_TEST(hosts_call_rcu_callback_may_remove)
{
	static struct rcu_head head;

	OPEN_TABLE(.destructor = count_destruction);
	insert_value(0);
	urcu_bp_call_rcu(&head, remove_in_callback);
	wait_for(&destructions, 1);
	ck_assert_ptr_null(look_up(values[0].handle));
}
END_TEST

static void enter_hosts_section_only(void)
{
	hantab_read_lock();
	hantab_read_unlock();
	urcu_bp_read_lock();
}

START_TEST(hosts_section_holds_off_destructors_once_its_thread_is_known)
{
	struct reader reader;

	OPEN_TABLE(.destructor = count_destruction);
	start_reader_with(&reader, enter_hosts_section_only, urcu_bp_read_unlock);
	assert_ok(hantab_remove(table, insert_value(0)));
	assert_reader_holds_off_destructors();
	stop_reader(&reader);
	wait_for(&destructions, 1);
}
END_TEST

static void read_in_hosts_sections(void)
{
	hantab_read_lock();
	hantab_read_unlock();
	while (!destructions) {
		urcu_bp_read_lock();
		successes++;
		sleep_nanoseconds(NS_PER_MS);
		urcu_bp_read_unlock();
	}
}

static void read_or_remove(unsigned thread)
{
	if (thread == 0) {
		read_in_hosts_sections();
		return;
	}
	wait_for(&successes, 1);
	expect(hantab_remove(table, values[0].handle) == HANTAB_OK);
}

/* They all look alike, and the thread is almost never seen between two. */
START_TEST(stream_of_the_hosts_sections_lets_destructors_run)
{
	OPEN_TABLE(.destructor = count_destruction);
	insert_value(0);
	run_threads(2, read_or_remove);
	ck_assert_uint_eq(values[0].destructions, 1);
}
END_TEST

static void *shrink(void *arg)
{
	begin_call(&hosts_wait);
	expect(hantab_shrink(table) == HANTAB_OK);
	end_call(&hosts_wait);
	return arg;
}

START_TEST(pages_outlive_the_section_of_an_unknown_thread)
{
	struct reader reader;

	OPEN_TABLE(.initial_capacity = 1);
	start_reader_with(&reader, urcu_bp_read_lock, urcu_bp_read_unlock);

	pthread_t waiter = start_thread(shrink, NULL);

	ck_assert(wait_until_blocked(&hosts_wait));
	stop_reader(&reader);
	join_thread(waiter);
}
END_TEST

static void *look_up_in_hosts_section(void *arg)
{
	urcu_bp_read_lock();
	expect(hantab_get(table, values[0].handle) == &values[0]);
	urcu_bp_read_unlock();
	return arg;
}

START_TEST(debug_mode_reports_a_lookup_by_an_unknown_thread)
{
	OPEN_TABLE(.flags = HANTAB_DEBUG, .report = keep_report);
	insert_value(0);
	look_up_in_hosts_section(NULL);
	ck_assert_uint_eq(report_count, 0);
	join_thread(start_thread(look_up_in_hosts_section, NULL));
	ck_assert_uint_eq(report_count, 1);
	assert_contains(reports[0], "has yet to call hantab_read_lock");
}
END_TEST

Suite *urcu_bp_host_suite(void)
{
	return SUITE_OF("urcu_bp_host", library_unlock_leaves_the_hosts_section_open,
			hosts_unlock_leaves_the_library_section_open,
			wait_inside_the_hosts_section_is_refused,
			hosts_call_rcu_callback_may_remove,
			hosts_section_holds_off_destructors_once_its_thread_is_known,
			stream_of_the_hosts_sections_lets_destructors_run,
			pages_outlive_the_section_of_an_unknown_thread,
			debug_mode_reports_a_lookup_by_an_unknown_thread);
}
