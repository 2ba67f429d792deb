#include "callbacks.h"

#include <stdlib.h>

#include "fail.h"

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
