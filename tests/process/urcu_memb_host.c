/* A host that uses liburcu's default flavour, which aborts if a thread registers twice. */
#include "../support/waits.h"
#include "process.h"

#include <urcu/urcu-memb.h>

static void enter_hosts_section(void)
{
	urcu_memb_register_thread();
	urcu_memb_read_lock();
}

static void leave_hosts_section(void)
{
	urcu_memb_read_unlock();
	urcu_memb_unregister_thread();
}

static void use_both(unsigned thread)
{
	/* Either library may meet the thread first. */
	if (thread % 2)
		cycle_entry();
	for (int i = 0; i < 100; i++) {
		enter_hosts_section();
		cycle_entry();
		expect(residents_resolve());
		leave_hosts_section();
	}
	urcu_memb_synchronize_rcu();
	expect(hantab_collect(table) == HANTAB_OK);
}

START_TEST(threads_that_the_host_registered_use_tables)
{
	OPEN_TABLE(.destructor = count_unless_filler);
	insert_values(RESIDENTS);
	run_threads(4, use_both);
	assert_holds_values(RESIDENTS);
}
END_TEST

START_TEST(neither_waits_for_the_readers_of_the_other)
{
	struct reader reader;

	OPEN_TABLE(.destructor = count_destruction);
	start_reader_with(&reader, enter_hosts_section, leave_hosts_section);
	assert_reclaims_unasked(0);
	assert_ok(hantab_collect(table));
	stop_reader(&reader);

	start_reader(&reader);
	urcu_memb_synchronize_rcu();
	stop_reader(&reader);
}
END_TEST

static struct watched_call hosts_wait;

static void destroy_after_hosts_readers(void *value, hantab_handle handle, void *context)
{
	begin_call(&hosts_wait);
	urcu_memb_synchronize_rcu();
	end_call(&hosts_wait);
	count_destruction(value, handle, context);
}

START_TEST(destructor_may_wait_for_the_hosts_readers)
{
	struct reader reader;

	OPEN_TABLE(.destructor = destroy_after_hosts_readers);
	start_reader_with(&reader, enter_hosts_section, leave_hosts_section);
	assert_ok(hantab_remove(table, insert_value(0)));
	ck_assert(wait_until_blocked(&hosts_wait));
	ck_assert_uint_eq(destructions, 0);
	stop_reader(&reader);
	wait_for(&destructions, 1);
}
END_TEST

Suite *urcu_memb_host_suite(void)
{
	return SUITE_OF("urcu_memb_host", threads_that_the_host_registered_use_tables,
			neither_waits_for_the_readers_of_the_other,
			destructor_may_wait_for_the_hosts_readers);
}
