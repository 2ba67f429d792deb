/* Shrink gives memory back to the system, and not merely to malloc. */
#include "soak.h"

#include <stdlib.h>

enum {
	PAIRS_PER_SHRINK = 100000
};

static hantab *table;
static hantab_handle *handles;
static size_t removed;
static atomic_bool shrunk;
static atomic_uint bystanders_at_work;

static void *keep_reading(void *unused)
{
	bystanders_at_work++;
	for (size_t i = 0; !shrunk; i = (i + 4099) % removed) {
		require(hantab_contains(table, handles[removed]));
		require(!hantab_contains(table, handles[i]));
	}
	return unused;
}

static void *keep_writing(void *unused)
{
	bystanders_at_work++;
	while (!shrunk) {
		use_briefly(table);
		/* A trickle: a flood's backlog would count as memory that the shrink kept. */
		sleep_nanoseconds(10 * NS_PER_US);
	}
	return unused;
}

static void shrink_among_bystanders(void)
{
	pthread_t reader = start_small_thread(keep_reading, NULL);
	pthread_t writer = start_small_thread(keep_writing, NULL);

	wait_until(bystanders_at_work == 2);
	require_ok(hantab_shrink(table));
	shrunk = true;
	join_thread(reader);
	join_thread(writer);
}

void soak_shrink(const struct sizes *sizes, const struct variant *variant)
{
	size_t entries = sizes->shrink_entries;
	size_t revived = 0;

	handles = allocate_lines(entries, sizeof *handles);
	removed = entries - 1;
	uint64_t before = resident_bytes();

	table = create_table(&variant->options);
	for (size_t i = 0; i < entries; i++)
		handles[i] = insert_number(table, i);
	for (size_t i = 0; i < removed; i++)
		require_ok(hantab_remove(table, handles[i]));
	require_ok(hantab_collect(table));
	double peak = resident_since(before);

	shrink_among_bystanders();
	double left = resident_since(before);

	for (size_t i = 0; i < entries; i++)
		insert_number(table, i);
	for (size_t i = 0; i < removed; i++)
		revived += hantab_status_of(table, handles[i]) != HANTAB_ESTALE;
	show("entries", (double)entries);
	show("resident KiB at the peak", peak / 1024);
	show_at_most("per cent of that after shrink", 100 * left / peak, 5);
	show_at_most("old handles not stale after regrowth", (double)revived, 0);
	require_ok(hantab_destroy(table));
	free(handles);
}

void soak_never_reused(const struct sizes *sizes, const struct variant *variant)
{
	size_t entries = sizes->never_reused_entries;
	uint64_t before = resident_bytes();

	table = create_table(&variant->options);
	for (size_t i = 1; i <= entries; i++) {
		use_briefly(table);
		if (i % PAIRS_PER_SHRINK == 0)
			require_ok(hantab_shrink(table));
	}
	show("slots retired", (double)hantab_stat(table, HANTAB_STAT_RETIRED));
	show_at_most("resident bytes per 1,000 of them",
		     1000 * resident_since(before) / (double)entries, 100);
	require_ok(hantab_destroy(table));
}
