/* The allocator and report callbacks. */
#include "stress.h"

#include <stdlib.h>
#include <string.h>

void *allocate_counted(size_t size, size_t align, void *context)
{
	struct round *round = context;
	void *block = NULL;

	require(!posix_memalign(&block, align < sizeof block ? sizeof block : align, size),
		"the library asks for a block that can be had");
	add(&round->allocated_bytes, size);
	return memset(block, DIRTY_BYTE, size);
}

void deallocate_counted(void *block, size_t size, void *context)
{
	struct round *round = context;

	require(add(&round->allocated_bytes, -size) >= size, "only what was allocated is freed");
	free(block);
}

/* Workers remove twice and leave entries to destroy, but they look up only inside sections. */
void count_report(const char *message, void *context)
{
	struct round *round = context;

	require(*message && !strchr(message, '\n'), "a report is one line");
	require(!strstr(message, "outside"), "a get inside a section is not reported");
	add(&round->reports, 1);
}
