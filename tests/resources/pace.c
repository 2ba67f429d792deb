/* The library's thread rests between rounds, unless somebody is waiting for it. */
#include "../support/waits.h"
#include "suites.h"
#include "system.h"

#include <semaphore.h>

enum {
	ROUNDS = 100,
	BYSTANDERS = 15 /* with the writer, as many threads as a small machine has stripes */
};

static sem_t in_destructor, has_removed, may_end;

static void *bystander_main(void *own)
{
	hantab_handle handle;

	expect(hantab_insert(own, NULL, &handle) == HANTAB_OK);
	successes++;
	sem_wait(&may_end);
	return NULL;
}

static void wait_for_next_remove(void *value, hantab_handle handle, void *context)
{
	sem_post(&in_destructor);
	sem_wait(&has_removed);
	count_call(value, handle, context);
}

/*
 * Each remove comes during a destructor. If the thread took it for that destructor's own, it would
 * skip its rest. A rest lasts a millisecond, so a slow machine only makes the count lower.
 */
START_TEST(thread_keeps_its_pace_beside_many_other_threads)
{
	pthread_t bystanders[BYSTANDERS];
	hantab *plain;

	sem_init(&in_destructor, 0, 0);
	sem_init(&has_removed, 0, 0);
	sem_init(&may_end, 0, 0);
	OPEN_TABLE(.destructor = wait_for_next_remove);
	insert_values(ROUNDS);
	assert_ok(hantab_create(NULL, &plain));
	for (size_t i = 0; i < BYSTANDERS; i++)
		bystanders[i] = start_small_thread(bystander_main, plain);
	wait_for(&successes, BYSTANDERS);

	uint64_t start = nanoseconds(CLOCK_MONOTONIC);

	for (size_t i = 0; i < ROUNDS; i++) {
		expect(hantab_remove(table, values[i].handle) == HANTAB_OK);
		if (i > 0)
			sem_post(&has_removed);
		sem_wait(&in_destructor);
	}
	unsigned grace_periods = count_grace_periods_ended();

	ck_assert_uint_le(grace_periods, 2 + (nanoseconds(CLOCK_MONOTONIC) - start) / NS_PER_MS);
	sem_post(&has_removed);
	for (size_t i = 0; i < BYSTANDERS; i++)
		sem_post(&may_end);
	for (size_t i = 0; i < BYSTANDERS; i++)
		join_thread(bystanders[i]);
	assert_ok(destroy_checked(plain));
}
END_TEST

/* A rest that only time would end now lasts for ever. */
START_TEST(waiter_ends_the_rest_of_the_thread)
{
	ignore_timeouts = true;
	OPEN_TABLE(.destructor = count_destruction);
	for (size_t i = 0; i < ROUNDS; i++) {
		assert_ok(hantab_remove(table, insert_value(i)));
		assert_ok(i % 2 ? hantab_wait_all(table, HANTAB_FOREVER)
				: hantab_wait(table, values[i].handle, HANTAB_FOREVER));
		wait_until(other_threads_are_asleep());
	}
	ck_assert_uint_eq(destructions, ROUNDS);
}
END_TEST

Suite *pace_suite(void)
{
	return SUITE_OF("pace", thread_keeps_its_pace_beside_many_other_threads,
			waiter_ends_the_rest_of_the_thread);
}
