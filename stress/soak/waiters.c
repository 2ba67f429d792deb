/* Threads that sleep in hantab_wait for referenced entries cost nothing until their own release. */
#include <stdlib.h>
#include <sys/resource.h>

#include "soak.h"

enum {
	SLEEPING_WAITERS = 200,
	RELEASED_WAITERS = 1000,
	CHURN_STEPS = 2000000
};

static hantab *table;

struct waiter {
	hantab_ref ref;
	hantab_handle handle;
	pthread_t thread;
};

static void *wait_for_entry(void *waiter)
{
	require_ok(hantab_wait(table, ((struct waiter *)waiter)->handle, HANTAB_FOREVER));
	return NULL;
}

static struct waiter *start_waiters(unsigned count)
{
	struct waiter *waiters = allocate_lines(count, sizeof *waiters);

	for (struct waiter *waiter = waiters; waiter < waiters + count; waiter++) {
		waiter->handle = insert_number(table, 1);
		require_ok(hantab_acquire(table, waiter->handle, &waiter->ref));
		require_ok(hantab_remove(table, waiter->handle));
		waiter->thread = start_small_thread(wait_for_entry, waiter);
	}
	wait_until(other_threads_are_asleep());
	return waiters;
}

static void release_one_by_one(struct waiter *waiters, unsigned count)
{
	for (unsigned i = 0; i < count; i++) {
		hantab_release(&waiters[i].ref);
		join_thread(waiters[i].thread);
	}
	free(waiters);
}

static double count_sleeps(void)
{
	struct rusage usage;

	require(getrusage(RUSAGE_SELF, &usage) == 0);
	return (double)usage.ru_nvcsw;
}

/* Each entry ends with its last release, as those of the waiters will. */
static double time_churn(void)
{
	uint64_t start = nanoseconds(CLOCK_MONOTONIC);

	for (unsigned i = 0; i < CHURN_STEPS; i++) {
		hantab_handle handle = insert_number(table, 1);
		hantab_ref ref;

		require_ok(hantab_acquire(table, handle, &ref));
		require_ok(hantab_remove(table, handle));
		hantab_release(&ref);
	}
	return (double)(nanoseconds(CLOCK_MONOTONIC) - start);
}

void soak_churn_beside_waiters(const struct sizes *sizes, const struct variant *variant)
{
	(void)sizes;
	table = create_table(&variant->options);
	time_churn();
	double alone = time_churn();
	struct waiter *waiters = start_waiters(SLEEPING_WAITERS);
	double sleeps = count_sleeps();
	double beside = time_churn();

	show("time beside them, over time alone", beside / alone);
	show_at_most("sleeps in the process, per millisecond",
		     (count_sleeps() - sleeps) / (beside / NS_PER_MS), 20);
	release_one_by_one(waiters, SLEEPING_WAITERS);
	require_ok(hantab_destroy(table));
}

void soak_waiters_one_by_one(const struct sizes *sizes, const struct variant *variant)
{
	(void)sizes;
	table = create_table(&variant->options);
	for (unsigned count = RELEASED_WAITERS / 4; count <= RELEASED_WAITERS; count *= 2) {
		struct waiter *waiters = start_waiters(count);
		uint64_t start = nanoseconds(CLOCK_MONOTONIC);
		double sleeps = count_sleeps();

		release_one_by_one(waiters, count);
		show("waiters", count);
		show("milliseconds to release them",
		     (double)(nanoseconds(CLOCK_MONOTONIC) - start) / NS_PER_MS);
		show_at_most("sleeps in the process, per waiter", (count_sleeps() - sleeps) / count,
			     20);
	}
	require_ok(hantab_destroy(table));
}
