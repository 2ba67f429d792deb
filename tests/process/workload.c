/* Keeps the library busy while a test does something to the process. */
#include "process.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>

#include "../common/random.h"

enum {
	SURGE = 5000, /* more than a page of slots */
	LONGEST_PAUSE_US = 200,
	REST_US = 500,
	FREEZES = 500
};

struct value filler;

void count_unless_filler(void *value, hantab_handle handle, void *context)
{
	if (value != &filler)
		count_destruction(value, handle, context);
}

bool residents_resolve(void)
{
	for (size_t i = 0; i < RESIDENTS; i++) {
		if (look_up(values[i].handle) != &values[i] ||
		    !hantab_contains(table, values[i].handle))
			return false;
	}
	return true;
}

void cycle_entry(void)
{
	hantab_handle handle;

	expect(hantab_insert(table, &filler, &handle) == HANTAB_OK);
	expect(look_up(handle) == &filler);
	expect(hantab_remove(table, handle) == HANTAB_OK);
	expect(!look_up(handle));
}

bool can_grow_and_shrink(void)
{
	hantab_handle handles[SURGE];
	size_t failures = 0;

	for (size_t i = 0; i < SURGE; i++)
		failures += hantab_insert(table, &filler, &handles[i]) != HANTAB_OK;
	for (size_t i = 0; i < SURGE; i++)
		failures += hantab_remove(table, handles[i]) != HANTAB_OK;
	return !failures && hantab_collect(table) == HANTAB_OK && hantab_shrink(table) == HANTAB_OK;
}

void grow_and_shrink(void)
{
	expect(can_grow_and_shrink());
}

void assert_reclaims_unasked(size_t index)
{
	assert_ok(hantab_remove(table, insert_value(index)));
	wait_for(&values[index].destructions, 1);
}

void pause_randomly(void)
{
	static uint64_t random = 1;

	sleep_nanoseconds(random_below(&random, LONGEST_PAUSE_US) * NS_PER_US);
}

void handle_signal(int number, void (*handler)(int))
{
	/* Without SA_RESTART, so that the library's waits meet EINTR. */
	ck_assert(!sigaction(number, &(struct sigaction){ .sa_handler = handler }, NULL));
}

void block_signal(int number)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, number);
	pthread_sigmask(SIG_BLOCK, &set, NULL);
}

static void *loop_main(void *arg)
{
	struct loop *loop = arg;

	while (!loop->must_stop) {
		loop->step();
		loop->steps++;
	}
	return NULL;
}

void start_loop(struct loop *loop, void (*step)(void))
{
	*loop = (struct loop){ .step = step };
	loop->thread = start_thread(loop_main, loop);
	wait_for(&loop->steps, 1);
}

void stop_loop(struct loop *loop)
{
	loop->must_stop = true;
	join_thread(loop->thread);
}

static sem_t frozen, thawed;

static void await(sem_t *semaphore)
{
	while (sem_wait(semaphore) != 0)
		continue;
}

static void freeze(int number)
{
	int saved_errno = errno;

	(void)number;
	sem_post(&frozen);
	await(&thawed);
	errno = saved_errno;
}

void run_beside_frozen_loop(void (*step)(void), void (*meanwhile)(void))
{
	struct loop loop;

	sem_init(&frozen, 0, 0);
	sem_init(&thawed, 0, 0);
	handle_signal(SIGUSR1, freeze);
	start_loop(&loop, step);
	for (int i = 0; i < FREEZES; i++) {
		unsigned steps = loop.steps;

		/* Else the next signal could find the loop just where the last one did. */
		while (loop.steps == steps)
			pause_randomly();
		pthread_kill(loop.thread, SIGUSR1);
		await(&frozen);
		meanwhile();
		sem_post(&thawed);
	}
	stop_loop(&loop);
}

/* These rest, because a grace period costs 10 ms for each thread preempted inside a section. */
static void read_a_while(void)
{
	for (int i = 0; i < 100; i++)
		expect(residents_resolve());
	sleep_nanoseconds(REST_US * NS_PER_US);
}

static void write_a_while(void)
{
	for (int i = 0; i < 200; i++)
		cycle_entry();
	sleep_nanoseconds(REST_US * NS_PER_US);
}

static void (*const workload_steps[])(void) = { read_a_while, write_a_while, write_a_while,
						grow_and_shrink };
static struct loop workload[LENGTH(workload_steps)];

void start_workload(void)
{
	for (size_t i = 0; i < LENGTH(workload); i++)
		start_loop(&workload[i], workload_steps[i]);
}

void stop_workload(void)
{
	for (size_t i = 0; i < LENGTH(workload); i++)
		stop_loop(&workload[i]);
}
