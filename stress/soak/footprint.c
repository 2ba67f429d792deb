/* What a full table and an idle one cost. */
#include "soak.h"

#include <stdlib.h>
#include <sys/resource.h>

enum {
	MILLION = 1000000
};

/* Filled, cleared and filled, since memory that only a remove touches is not resident before. */
static void refill(hantab *table, size_t entries)
{
	for (size_t i = hantab_count(table); i < entries; i++)
		insert_number(table, i);
	require(hantab_clear(table) == entries);
	require_ok(hantab_collect(table));
	for (size_t i = 0; i < entries; i++)
		insert_number(table, i);
}

void soak_footprint(const struct sizes *sizes, const struct variant *variant)
{
	uint64_t before = resident_bytes();
	hantab *table = create_table(&variant->options);

	for (size_t entries = MILLION; entries <= sizes->footprint_entries; entries *= 10) {
		refill(table, entries);
		show("entries", (double)entries);
		show_at_most("resident bytes per entry", resident_since(before) / (double)entries,
			     variant->options.destructor ? 20.5 : 16.5);
	}
	require_ok(hantab_destroy(table));
}

/* Of every thread but the caller. */
static long count_wake_ups(void)
{
	struct rusage all;
	struct rusage own;

	require(getrusage(RUSAGE_SELF, &all) == 0 && getrusage(RUSAGE_THREAD, &own) == 0);
	return all.ru_nvcsw - own.ru_nvcsw;
}

static void show_cost_of_idling(unsigned milliseconds)
{
	long wake_ups = count_wake_ups();
	uint64_t cpu = nanoseconds(CLOCK_PROCESS_CPUTIME_ID);

	sleep_nanoseconds(milliseconds * NS_PER_MS); /* the span that is measured */
	cpu = nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - cpu;
	show("seconds idle", milliseconds / 1e3);
	show_at_most("milliseconds of CPU meanwhile", (double)cpu / NS_PER_MS, 10);
	/* The library's thread may have been in a last short rest, and not yet idle. */
	show_at_most("wake-ups meanwhile", (double)(count_wake_ups() - wake_ups), 2);
}

void soak_idle_tables(const struct sizes *sizes, const struct variant *variant)
{
	unsigned count = sizes->idle_tables;
	hantab **tables = allocate_lines(count, sizeof(hantab *));
	unsigned threads = count_threads();
	uint64_t before = resident_bytes();

	for (unsigned i = 0; i < count; i++)
		tables[i] = create_table(&variant->options);
	show("tables", count);
	show_at_most("resident bytes per empty table", resident_since(before) / count, 4096);
	for (unsigned i = 0; i < count; i++)
		use_briefly(tables[i]);
	wait_until(values_destroyed >= count && other_threads_are_asleep());
	show("resident bytes per table after one entry", resident_since(before) / count);
	/* The shared thread and its standby. */
	show_at_most("threads started", count_threads() - threads, 2);
	show_cost_of_idling(sizes->idle_milliseconds);
	for (unsigned i = 0; i < count; i++)
		require_ok(hantab_destroy(tables[i]));
	free(tables);
}
