/* Writers that hold a lock which the destructor needs, so that no pause of theirs can help. */
#include "soak.h"

enum {
	CLEARED_UNDER_LOCK = 100000,
	WRITERS = 4
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static hantab *table;
static atomic_bool over;
static uint64_t inserts;

static void destroy_under_lock(void *value, hantab_handle handle, void *context)
{
	uint64_t end = nanoseconds(CLOCK_MONOTONIC) + (over ? 0 : NS_PER_US);

	pthread_mutex_lock(&lock);
	count_in_context(value, handle, context);
	pthread_mutex_unlock(&lock);
	/* Slower than the writers, so that it falls behind. */
	while (nanoseconds(CLOCK_MONOTONIC) < end)
		continue;
}

static const hantab_options options = { .destructor = destroy_under_lock,
					.context = (void *)&values_destroyed };

static void fill(void)
{
	for (unsigned i = 0; i < CLEARED_UNDER_LOCK; i++)
		insert_number(table, i);
}

void soak_clear_under_lock(const struct sizes *sizes, const struct variant *variant)
{
	(void)sizes;
	(void)variant;
	table = create_table(&options);
	fill();
	uint64_t start = nanoseconds(CLOCK_MONOTONIC);

	pthread_mutex_lock(&lock);
	require(hantab_clear(table) == CLEARED_UNDER_LOCK);
	fill();
	pthread_mutex_unlock(&lock);
	show_at_most("milliseconds to clear and refill",
		     (double)(nanoseconds(CLOCK_MONOTONIC) - start) / NS_PER_MS, 300);
	require_ok(hantab_destroy(table));
}

static void *write_under_lock(void *unused)
{
	while (!over) {
		pthread_mutex_lock(&lock);
		hantab_handle handle = insert_number(table, ++inserts);

		pthread_mutex_unlock(&lock);
		require_ok(hantab_remove(table, handle));
	}
	return unused;
}

static double inserts_in_a_second(void)
{
	pthread_mutex_lock(&lock);
	uint64_t before = inserts;

	pthread_mutex_unlock(&lock);
	sleep_nanoseconds(NS_PER_SECOND);
	pthread_mutex_lock(&lock);
	uint64_t count = inserts - before;

	pthread_mutex_unlock(&lock);
	return (double)count;
}

/* No longer in the long form, because nothing can hold this backlog down. */
void soak_inserts_under_lock(const struct sizes *sizes, const struct variant *variant)
{
	pthread_t writers[WRITERS];

	(void)sizes;
	(void)variant;
	table = create_table(&options);
	for (unsigned i = 0; i < WRITERS; i++)
		writers[i] = start_thread(write_under_lock, NULL);
	show("inserts in the first second", inserts_in_a_second());
	show_at_most("microseconds per insert in the next", 1e6 / inserts_in_a_second(), 100);
	over = true;
	for (unsigned i = 0; i < WRITERS; i++)
		join_thread(writers[i]);
	require_ok(hantab_destroy(table));
	require(values_destroyed == inserts);
}
