/* Floods of inserts and removes. */
#include "flood.h"

enum {
	DESTRUCTORS_TO_WATCH = 20000
};

static void insert_and_remove(struct flooder *flooder)
{
	static const char bytes[COPY_SIZE];
	size_t size = flooder->flood->variant->options.value_size;
	hantab *table = flooder->flood->table;
	hantab_handle handle;

	require(size <= sizeof bytes);
	require_ok(size ? hantab_insert_copy(table, bytes, size, &handle)
			: hantab_insert(table, NULL, &handle));
	require_ok(hantab_remove(table, handle));
}

void soak_removes(const struct sizes *sizes, const struct variant *variant)
{
	struct flood flood;

	flood_init(&flood, variant);
	flood_start(&flood, insert_and_remove);
	flood_finish(&flood, sizes);
}

/* The backlog starts far over its limit. Inserts must still use each slot that comes back. */
void soak_removes_after_clear(const struct sizes *sizes, const struct variant *variant)
{
	struct flood flood;

	flood_init(&flood, variant);
	for (; flood.other_values < CLEARED_ENTRIES; flood.other_values++)
		insert_number(flood.table, 0);
	require(hantab_clear(flood.table) == CLEARED_ENTRIES);
	flood_start(&flood, insert_and_remove);
	wait_until(destructions >= DESTRUCTORS_TO_WATCH);
	double destroyed = (double)destructions;

	show_at_most("destructors for each insert, at first",
		     destroyed / (double)flood_steps(&flood), 2);
	flood_finish(&flood, sizes);
}
