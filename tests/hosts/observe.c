#include "observe.h"

#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "../common/clock.h"
#include "../common/require.h"
#include "../common/threads.h"

static void note_thread(void *value, hantab_handle handle, void *context)
{
	(void)handle;
	(void)context;
	*(_Atomic pid_t *)value = gettid();
}

hantab *create_observed_table(uint32_t flags)
{
	hantab_options options = { .destructor = note_thread, .flags = flags };
	hantab *table;

	require_ok(hantab_create(&options, &table));
	return table;
}

pid_t destructor_thread_of(hantab *table)
{
	_Atomic pid_t thread = 0;
	hantab_handle handle;

	require_ok(hantab_insert(table, (void *)&thread, &handle));
	require_ok(hantab_remove(table, handle));
	wait_until(thread);
	return thread;
}

uint64_t address_space_bytes(void)
{
	return status_number(gettid(), "VmSize:") * 1024;
}

unsigned count_mappings(void)
{
	FILE *file = fopen("/proc/self/maps", "re");
	unsigned count = 0;

	require(file);
	for (int next; (next = getc(file)) != EOF;)
		count += next == '\n';
	fclose(file);
	return count;
}
