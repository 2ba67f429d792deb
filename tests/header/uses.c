/* Valid C99 and C++11 that expands every public macro. It is compiled, and never run. */
#include <hantab.h>

/* The right uses of typed tables. */
#include "../typed/wrong_handles.c"
#include "../typed/wrong_pointers.c"

#if HANTAB_VERSION_MAJOR + HANTAB_VERSION_MINOR + HANTAB_VERSION_PATCH < 1
#error the version must serve the preprocessor
#endif

unsigned char for_pointers[HANTAB_MEMORY_SIZE(100, 0, 0)];
unsigned char for_values[HANTAB_MEMORY_SIZE(100U, sizeof(struct point), 16)];

size_t memory_for_options(const hantab_options *options)
{
	return HANTAB_MEMORY_SIZE(options->max_capacity, options->value_size, options->value_align);
}

size_t memory_for_other_integers(int capacity, unsigned char size, long align)
{
	return HANTAB_MEMORY_SIZE(capacity, size, align);
}

size_t memory_for_points(uint32_t capacity)
{
	return HANTAB_MEMORY_SIZE(capacity, sizeof(struct point), 0);
}

hantab_status create_heapless(hantab_options *options, hantab **table)
{
	options->memory = for_pointers;
	options->memory_size = sizeof for_pointers;
	options->flags = HANTAB_MANUAL_COLLECT | HANTAB_NO_THREAD | HANTAB_DEBUG;
	return hantab_create(options, table);
}

size_t count_resolving(const hantab *table, hantab_cursor *cursor)
{
	size_t count = 0;

	hantab_read_lock();
	while (hantab_next(table, cursor))
		if (cursor->handle != HANTAB_NONE && hantab_get(table, cursor->handle))
			count++;
	hantab_read_unlock();
	return count;
}

size_t count_scanned(const hantab *table, hantab_scan *scan)
{
	size_t count = 0;

	while (hantab_scan_next(table, scan))
		count++;
	return count;
}

/* The calls that are also macros still have addresses. */
void (*lock)(void) = hantab_read_lock;
void (*unlock)(void) = hantab_read_unlock;
void *(*get)(const hantab *, hantab_handle) = hantab_get;
bool (*next)(const hantab *, hantab_cursor *) = hantab_next;
bool (*scan_next)(const hantab *, hantab_scan *) = hantab_scan_next;
