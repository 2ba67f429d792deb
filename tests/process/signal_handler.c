/* Lookups from a signal handler, whatever the thread was doing. */
#include "../support/waits.h"
#include "process.h"

#include <errno.h>
#include <sched.h>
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
	ck_assert_uint_eq(handled, 1);
	assert_reader_holds_off_destructors();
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

static void *look_up_and_exit(void *has_looked)
{
	expect(residents_resolve());
	*(atomic_bool *)has_looked = true;
	return NULL;
}

START_TEST(lookup_may_interrupt_the_exit_of_a_thread)
{
	set_the_scene();
	for (unsigned i = 0; i < 10 * SIGNALS; i++) {
		atomic_bool has_looked = false;
		pthread_t thread = start_thread(look_up_and_exit, (void *)&has_looked);

		while (!has_looked)
			sched_yield();
		for (int signals = 0; signals < 10; signals++)
			pthread_kill(thread, SIGUSR1);
		join_thread(thread);
	}
	assert_ok(hantab_collect(table));
	assert_holds_values(RESIDENTS);
}
END_TEST

static atomic_uint late_section_step;

static void read_in_exit_hook(void *unused)
{
	(void)unused;
	hantab_read_lock();
	expect(hantab_collect(table) == HANTAB_EDEADLK);
	late_section_step = 1;
	wait_for(&late_section_step, 2);
	hantab_read_unlock();
}

static void *exit_through_hook(void *key)
{
	expect(residents_resolve());
	pthread_setspecific(*(pthread_key_t *)key, key);
	return NULL;
}

START_TEST(section_after_liburcu_has_seen_the_exit_holds_off_destructors)
{
	pthread_key_t key;
	pthread_t thread;

	set_the_scene();
	wait_for_library_to_catch_up();
	ck_assert_int_eq(pthread_key_create(&key, read_in_exit_hook), 0);
	thread = start_thread(exit_through_hook, &key);
	wait_for(&late_section_step, 1);
	assert_ok(hantab_remove(table, insert_value(RESIDENTS)));
	/* liburcu knows nothing of this section, but the library's own wait must. */
	assert_status(hantab_wait_all(table, 50 * NS_PER_MS), HANTAB_ETIMEDOUT);
	ck_assert_uint_eq(destructions, 0);
	late_section_step = 2;
	wait_for(&destructions, 1);
	join_thread(thread);
}
END_TEST

Suite *signal_handler_suite(void)
{
	return SUITE_OF("signal_handler", lookup_may_interrupt_a_reader,
			lookup_may_interrupt_writes_growth_collect_and_shrink,
			handler_leaves_the_interrupted_section_open,
			lookup_in_a_handler_may_be_the_first_call_of_a_thread,
			lookup_may_interrupt_the_exit_of_a_thread,
			section_after_liburcu_has_seen_the_exit_holds_off_destructors);
}
