/* Brings the library, with its inline paths and their thread-local, into a host without it. */
#include <stdatomic.h>

#include <hantab.h>

#include "../common/clock.h"

static void mark_destroyed(void *value, hantab_handle handle, void *context)
{
	(void)handle;
	(void)context;
	*(atomic_bool *)value = true;
}

static bool use_entry(hantab *table, atomic_bool *destroyed)
{
	hantab_handle handle;

	if (hantab_insert(table, (void *)destroyed, &handle) != HANTAB_OK)
		return false;
	hantab_read_lock();
	bool found = hantab_get(table, handle) == (void *)destroyed;
	hantab_read_unlock();
	if (!found || hantab_remove(table, handle) != HANTAB_OK)
		return false;
	wait_until(*destroyed);
	return true;
}

bool plugin_use_table(void)
{
	atomic_bool destroyed = false;
	hantab *table;

	if (hantab_create(&(hantab_options){ .destructor = mark_destroyed }, &table) != HANTAB_OK)
		return false;

	bool worked = use_entry(table, &destroyed);

	return hantab_destroy(table) == HANTAB_OK && worked;
}
