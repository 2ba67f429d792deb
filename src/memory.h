/* Where a table's memory comes from, and how much of it there is. */
#ifndef HANTAB_MEMORY_H
#define HANTAB_MEMORY_H

#include "atomics.h"
#include "internal.h"

struct memory {
	_Atomic size_t bytes;
};

/* Small blocks. Not zeroed. */
INTERNAL void *memory_allocate(struct memory *memory, size_t size, size_t align);
INTERNAL void memory_free(struct memory *memory, void *block, size_t size);

/*
 * Pages of slots, whose first zeroed_size bytes are zero. They come straight from the system,
 * because free() keeps whatever lies below a block that is still in use.
 */
INTERNAL void *memory_map(struct memory *memory, size_t size, size_t align, size_t zeroed_size);
INTERNAL void memory_unmap(struct memory *memory, void *block, size_t size, size_t align);

#endif
