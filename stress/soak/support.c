#include "soak.h"

#include <stdio.h>

_Atomic uint64_t values_destroyed;
static bool limit_passed;

void show(const char *label, double value)
{
	printf("  %-44s %14.2f\n", label, value);
}

void show_at_most(const char *label, double value, double limit)
{
	bool is_within = value <= limit;

	printf("  %-44s %14.2f  at most %.0f%s\n", label, value, limit, is_within ? "" : "  FAIL");
	limit_passed |= !is_within;
}

bool any_limit_passed(void)
{
	return limit_passed;
}

hantab *create_table(const hantab_options *options)
{
	hantab *table;

	require_ok(hantab_create(options, &table));
	return table;
}

hantab_handle insert_number(hantab *table, uintptr_t number)
{
	hantab_handle handle;

	if (hantab_insert(table, (void *)number, &handle) != HANTAB_OK)
		require_ok(hantab_insert_copy(table, &number, sizeof number, &handle));
	return handle;
}

void use_briefly(hantab *table)
{
	hantab_handle handle = insert_number(table, 1);

	hantab_read_lock();
	require(hantab_get(table, handle));
	hantab_read_unlock();
	require_ok(hantab_remove(table, handle));
}

double capacity_of(const hantab *table)
{
	return (double)hantab_stat(table, HANTAB_STAT_CAPACITY);
}

double resident_since(uint64_t before)
{
	return (double)resident_bytes() - (double)before;
}
