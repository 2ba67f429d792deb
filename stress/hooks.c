/* The allocator and report callbacks. */
#include "stress.h"

#include <string.h>

#include "../tests/common/callbacks.h"

void *allocate_counted(size_t size, size_t align, void *context)
{
	struct round *round = context;

	add(&round->allocated_bytes, size);
	return memset(heap_allocate(size, align, context), DIRTY_BYTE, size);
}

void deallocate_counted(void *block, size_t size, void *context)
{
	struct round *round = context;

	require(add(&round->allocated_bytes, -size) >= size, "only what was allocated is freed");
	heap_deallocate(block, size, context);
}

/* Workers remove twice and leave entries to destroy, but they look up only inside sections. */
void count_report(const char *message, void *context)
{
	struct round *round = context;

	require(*message && !strchr(message, '\n'), "a report is one line");
	require(!strstr(message, "outside"), "a get inside a section is not reported");
	add(&round->reports, 1);
}
