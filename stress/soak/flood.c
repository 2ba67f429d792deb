/* Threads insert and remove faster than the destructor can follow. */
#include "soak.h"

enum {
	FLOODERS = 4,
	MOST_SLOTS = 2000000
};

static hantab *table;
static uint64_t destructor_nanoseconds;
static atomic_bool over;
static _Atomic uint64_t removes;

/* A long destructor blocks, and a short one computes. */
static void destroy_slowly(void *value, hantab_handle handle, void *context)
{
	count_destruction(value, handle, context);
	if (over)
		return;
	if (destructor_nanoseconds >= NS_PER_MS) {
		sleep_nanoseconds(destructor_nanoseconds);
		return;
	}
	uint64_t end = nanoseconds(CLOCK_MONOTONIC) + destructor_nanoseconds;

	while (nanoseconds(CLOCK_MONOTONIC) < end)
		continue;
}

static void *flood(void *unused)
{
	uint64_t count = 0;

	for (; !over; count++)
		require_ok(hantab_remove(table, insert_number(table, 0)));
	removes += count;
	return unused;
}

/* Gives up early on a table that has run away, before it takes the machine's memory. */
static double capacity_after(uint64_t duration)
{
	uint64_t end = nanoseconds(CLOCK_MONOTONIC) + duration;

	wait_until(nanoseconds(CLOCK_MONOTONIC) >= end || capacity_of(table) > MOST_SLOTS);
	return capacity_of(table);
}

void soak_flood(const struct sizes *sizes, const struct variant *variant)
{
	uint64_t half = sizes->flood_milliseconds * NS_PER_MS / 2;
	uint64_t start = nanoseconds(CLOCK_MONOTONIC);
	pthread_t threads[FLOODERS];

	destructor_nanoseconds = variant->destructor_nanoseconds;
	table = create_table(&(hantab_options){ .destructor = destroy_slowly });
	for (unsigned i = 0; i < FLOODERS; i++)
		threads[i] = start_small_thread(flood, NULL);
	double midway = capacity_after(half);
	double final = capacity_after(half);

	show("seconds", (double)(nanoseconds(CLOCK_MONOTONIC) - start) / 1e9);
	show("backlog at the end", (double)hantab_stat(table, HANTAB_STAT_UNCOLLECTED));
	over = true;
	for (unsigned i = 0; i < FLOODERS; i++)
		join_thread(threads[i]);
	show("removes", (double)removes);
	show("capacity half way", midway);
	show_at_most("capacity at the end", final, MOST_SLOTS);
	require_ok(hantab_destroy(table));
	require(destructions == removes);
}
