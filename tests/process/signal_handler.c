/* Lookups from a signal handler, whatever the thread was doing. */
#include "process.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>

enum {
	SIGNALS = 100
};

static hantab_handle removed;
static atomic_uint handled;

static void look_up_in_handler(int number)
{
	int saved_errno = errno;

	(void)number;
	expect(residents_resolve());
	expect(!look_up(removed));
	expect(hantab_status_of(table, removed) == HANTAB_ESTALE);
	expect(errno == saved_errno);
	handled++;
}

static void set_the_scene(void)
{
	OPEN_TABLE(.destructor = count_unless_filler);
	insert_values(RESIDENTS);
	assert_ok(hantab_insert(table, &filler, &removed));
	assert_ok(hantab_remove(table, removed));
	handled = 0;
	handle_signal(SIGUSR1, look_up_in_handler);
}

static void interrupt(pthread_t thread)
{
	unsigned before = handled;

	pthread_kill(thread, SIGUSR1);
	do
		pause_randomly();
	while (handled == before);
}

static void interrupt_repeatedly(void (*step)(void))
{
	struct loop loop;

	set_the_scene();
	start_loop(&loop, step);
	for (int i = 0; i < SIGNALS; i++)
		interrupt(loop.thread);
	stop_loop(&loop);
	ck_assert_uint_eq(handled, SIGNALS);
	assert_holds_values(RESIDENTS);
}

static void read_and_check_nesting(void)
{
	expect(residents_resolve());
	hantab_read_lock();
	expect(hantab_collect(table) == HANTAB_EDEADLK);
	hantab_read_unlock();
}

START_TEST(lookup_may_interrupt_a_reader)
{
	interrupt_repeatedly(read_and_check_nesting);
}
END_TEST

START_TEST(lookup_may_interrupt_writes_growth_collect_and_shrink)
{
	interrupt_repeatedly(grow_and_shrink);
}
END_TEST

START_TEST(handler_leaves_the_interrupted_section_open)
{
	set_the_scene();
	hantab_read_lock();
	assert_ok(hantab_remove(table, insert_value(RESIDENTS)));
	raise(SIGUSR1);
	linger();
	ck_assert_uint_eq(handled, 1);
	ck_assert_uint_eq(destructions, 0);
	hantab_read_unlock();
	wait_for(&destructions, 1);
}
END_TEST

/* Never calls the library itself. The handler must not need the allocator that it interrupts. */
static void allocate_and_free(void)
{
	void *volatile block = malloc(4096);

	free(block);
}

START_TEST(lookup_in_a_handler_may_be_the_first_call_of_a_thread)
{
	set_the_scene();
	for (int i = 0; i < SIGNALS / 2; i++) {
		struct loop stranger;

		start_loop(&stranger, allocate_and_free);
		interrupt(stranger.thread);
		stop_loop(&stranger);
	}
	ck_assert_uint_eq(handled, SIGNALS / 2);
	assert_ok(hantab_collect(table));
}
END_TEST

Suite *signal_handler_suite(void)
{
	return SUITE_OF("signal_handler", lookup_may_interrupt_a_reader,
			lookup_may_interrupt_writes_growth_collect_and_shrink,
			handler_leaves_the_interrupted_section_open,
			lookup_in_a_handler_may_be_the_first_call_of_a_thread);
}
