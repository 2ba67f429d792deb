/* The library's thread as the host sees it: it has a name, and leaves signals alone. */
#include "process.h"

#include <signal.h>
#include <unistd.h>

static char thread_name[16];
static sigset_t thread_mask;
static atomic_uint handled;

static void inspect_this_thread(void *value, hantab_handle handle, void *context)
{
	pthread_getname_np(pthread_self(), thread_name, sizeof thread_name);
	pthread_sigmask(SIG_BLOCK, NULL, &thread_mask);
	count_destruction(value, handle, context);
}

static bool is_fault(int number)
{
	return number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL ||
	       number == SIGTRAP || number == SIGSYS;
}

static bool can_be_blocked(int number)
{
	/* The C library keeps those between SIGSYS and SIGRTMIN for itself. */
	return number != SIGKILL && number != SIGSTOP && (number <= SIGSYS || number >= SIGRTMIN);
}

static void assert_thread_is_named_and_masked(void)
{
	assert_reclaims_unasked(0);
	ck_assert_str_eq(thread_name, "hantab-reclaim");
	for (int number = 1; number <= SIGRTMAX; number++) {
		if (can_be_blocked(number))
			ck_assert_msg(sigismember(&thread_mask, number) == !is_fault(number),
				      "signal %d is masked wrongly", number);
	}
}

START_TEST(library_thread_has_a_name_and_blocks_all_but_faults)
{
	OPEN_TABLE(.destructor = inspect_this_thread);
	assert_thread_is_named_and_masked();
}
END_TEST

START_TEST(library_thread_is_the_same_in_a_forked_child)
{
	OPEN_TABLE(.destructor = inspect_this_thread);
	assert_child_exits_with(0, assert_thread_is_named_and_masked);
}
END_TEST

static void assert_only_usr2_is_blocked(void)
{
	sigset_t mask;

	pthread_sigmask(SIG_BLOCK, NULL, &mask);
	for (int number = 1; number <= SIGRTMAX; number++)
		ck_assert_int_eq(sigismember(&mask, number), number == SIGUSR2);
}

START_TEST(caller_keeps_its_signal_mask)
{
	sigset_t none;

	sigemptyset(&none);
	pthread_sigmask(SIG_SETMASK, &none, NULL);
	block_signal(SIGUSR2);
	OPEN_TABLE(.destructor = count_unless_filler);
	grow_and_shrink();
	assert_child_exits_with(0, assert_only_usr2_is_blocked);
	close_table();
	assert_only_usr2_is_blocked();
}
END_TEST

static void count_signal(int number)
{
	(void)number;
	handled++;
}

START_TEST(signal_that_the_host_blocks_later_stays_pending)
{
	sigset_t pending;

	handle_signal(SIGUSR1, count_signal);
	OPEN_TABLE(.destructor = count_destruction);
	assert_reclaims_unasked(0);
	block_signal(SIGUSR1);
	ck_assert(!kill(getpid(), SIGUSR1));
	assert_reclaims_unasked(1);
	ck_assert_uint_eq(handled, 0);
	sigpending(&pending);
	ck_assert(sigismember(&pending, SIGUSR1));
}
END_TEST

Suite *host_signals_suite(void)
{
	return SUITE_OF("host_signals", library_thread_has_a_name_and_blocks_all_but_faults,
			library_thread_is_the_same_in_a_forked_child, caller_keeps_its_signal_mask,
			signal_that_the_host_blocks_later_stays_pending);
}
