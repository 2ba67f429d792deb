#include "ready_values.h"

#include <limits.h>

#include "waits.h"

_Thread_local unsigned destroyed_here;

static void (*destructor)(void *value, hantab_handle handle, void *context);
static hantab_handle brake;
static atomic_uint stops, passes;

static void stop_or_destroy(void *value, hantab_handle handle, void *context)
{
	if (handle == brake) {
		wait_for(&passes, ++stops);
	} else if (value) {
		destroyed_here++;
		destructor(value, handle, context);
	}
}

/*
 * All that was removed while the thread was held is gathered with this old value. After a pass that
 * finds nothing, which the section makes sure of, old values are drained first.
 */
void make_ready(void)
{
	static char pointers[2];
	unsigned stop = stops + 1;

	hantab_read_lock();
	expect(hantab_replace(table, brake, &pointers[stop % 2]) == HANTAB_OK);
	passes = stop - 1;
	wait_until(grace_period_is_stalled());
	hantab_read_unlock();
	wait_for(&stops, stop);
}

void open_with_thread_held(hantab_options options)
{
	destructor = options.destructor;
	destroyed_here = 0;
	stops = 0;
	passes = 0;
	options.destructor = stop_or_destroy;
	options.flags |= HANTAB_COLLECT_IN_INSERT;
	open_table(&options);
	assert_ok(hantab_insert(table, NULL, &brake));
	make_ready();
}

void remove_values(size_t first, size_t count)
{
	for (size_t i = first; i < first + count; i++)
		insert_value(i);
	for (size_t i = first; i < first + count; i++)
		assert_ok(hantab_remove(table, values[i].handle));
}

void release_library_thread(void)
{
	passes = UINT_MAX;
}

hantab_status insert_null(void)
{
	hantab_handle handle;

	return hantab_insert(table, NULL, &handle);
}
