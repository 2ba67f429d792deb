#include "callbacks.h"

#include <stdlib.h>

#include "fail.h"

atomic_uint destructions;

void *heap_allocate(size_t size, size_t align, void *context)
{
	void *block;

	(void)context;
	if (posix_memalign(&block, align < sizeof block ? sizeof block : align, size) != 0)
		fail("cannot allocate %zu bytes aligned to %zu", size, align);
	return block;
}

void heap_deallocate(void *block, size_t size, void *context)
{
	(void)size;
	(void)context;
	free(block);
}

void ignore_report(const char *message, void *context)
{
	(void)message;
	(void)context;
}

void ignore_value(void *value, hantab_handle handle, void *context)
{
	(void)value;
	(void)handle;
	(void)context;
}

void count_call(void *value, hantab_handle handle, void *context)
{
	(void)value;
	(void)handle;
	(void)context;
	destructions++;
}

void count_in_context(void *value, hantab_handle handle, void *counter)
{
	(void)value;
	(void)handle;
	++*(_Atomic uint64_t *)counter;
}
