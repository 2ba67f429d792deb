/* Which threads have a stripe to themselves, and so the fast paths. */
#include "../../src/core/table.h"

#include "../common/threads.h"
#include "suites.h"

enum {
	EARLIER_THREADS = 300
};

static hantab *other_table;
static pthread_barrier_t barrier;

static void write_to(hantab *target)
{
	hantab_handle handle = HANTAB_NONE;

	expect(hantab_insert(target, NULL, &handle) == HANTAB_OK);
	expect(hantab_remove(target, handle) == HANTAB_OK);
}

static void *write_and_sleep(void *target)
{
	write_to(target);
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	return NULL;
}

static size_t count_shared_writes(void)
{
	size_t writes = 0;

	for (uint32_t i = 0; i < stripes_count(&table->stripes); i++)
		for (size_t counter = 0; counter < COUNTERS; counter++)
			writes += table->stripes.array[i].shared_counts[counter];
	return writes;
}

static void insert_one(unsigned thread)
{
	(void)thread;
	expect(hantab_insert(table, NULL, &(hantab_handle){ 0 }) == HANTAB_OK);
}

/* Returns whether one more thread had to share a stripe of the table. */
static bool shares_after_writers_of(hantab *target)
{
	pthread_t threads[EARLIER_THREADS];

	pthread_barrier_init(&barrier, NULL, EARLIER_THREADS + 1);
	for (size_t i = 0; i < EARLIER_THREADS; i++)
		threads[i] = start_small_thread(write_and_sleep, target);
	pthread_barrier_wait(&barrier);
	size_t before = count_shared_writes();

	run_threads(1, insert_one);
	bool shares = count_shared_writes() != before;

	pthread_barrier_wait(&barrier);
	for (size_t i = 0; i < EARLIER_THREADS; i++)
		join_thread(threads[i]);
	pthread_barrier_destroy(&barrier);
	return shares;
}

START_TEST(thread_shares_a_stripe_only_with_writers_of_its_own_table)
{
	open_table(NULL);
	assert_ok(hantab_create(NULL, &other_table));
	ck_assert(!shares_after_writers_of(other_table));
	ck_assert(shares_after_writers_of(table));
	assert_ok(hantab_destroy(other_table));
}
END_TEST

START_TEST(thread_takes_over_the_stripe_of_one_that_has_exited)
{
	OPEN_TABLE(.initial_capacity = 1);
	uint32_t count = stripes_count(&table->stripes);

	/* Numbers that no thread has now. */
	for (uint32_t i = 0; i < count; i++)
		table->stripes.array[i].owner = (uint16_t)(count + i);
	run_threads(1, insert_one);
	ck_assert_uint_eq(count_shared_writes(), 0);
	ck_assert_uint_eq(hantab_count(table), 1);
}
END_TEST

Suite *owners_suite(void)
{
	return SUITE_OF("owners", thread_shares_a_stripe_only_with_writers_of_its_own_table,
			thread_takes_over_the_stripe_of_one_that_has_exited);
}
