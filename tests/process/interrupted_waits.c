/* Neither a cancellation nor a signal ends hantab_wait or hantab_wait_all. */
#include "../support/background.h"
#include "../support/wait_cases.h"
#include "process.h"

#include <signal.h>

static struct background_call waiter;

/* A destructor that the waiter runs meets a cancellation point too, as it sleeps at the gate. */
START_TEST(wait_is_no_cancellation_point)
{
	open_case(_i);
	hantab_ref ref = remove_referenced_entry();

	start_blocked_call(&waiter, wait_for_ever);
	ck_assert(!pthread_cancel(waiter.thread));
	assert_blocked(&waiter);
	gate_is_closed = true;
	hantab_release(&ref);
	if (case_has(HAS_DESTRUCTOR)) {
		wait_for(&gate_arrivals, 1);
		assert_blocked(&waiter);
	}
	gate_is_closed = false;
	assert_ok(finish_call(&waiter));
	ck_assert(waiter.was_cancelled);
}
END_TEST

static void count_signal(int number)
{
	(void)number;
	successes++;
}

static hantab_status wait_an_hour(void)
{
	return wait_at_most(3600 * NS_PER_SECOND);
}

START_TEST(signal_is_not_taken_for_the_timeout)
{
	open_case(_i);
	hantab_ref ref = remove_referenced_entry();

	handle_signal(SIGUSR1, count_signal);
	start_blocked_call(&waiter, wait_an_hour);
	ck_assert(!pthread_kill(waiter.thread, SIGUSR1));
	wait_for(&successes, 1);
	assert_blocked(&waiter);
	hantab_release(&ref);
	assert_ok(finish_call(&waiter));
}
END_TEST

Suite *interrupted_waits_suite(void)
{
	Suite *suite = suite_create("interrupted_waits");

	ADD_WAIT_CASES(suite, ANY_CASE, wait_is_no_cancellation_point,
		       signal_is_not_taken_for_the_timeout);
	return suite;
}
