/* Where a table's memory comes from, and how much of it there is. */
#ifndef HANTAB_MEMORY_H
#define HANTAB_MEMORY_H

#include "atomics.h"
#include "internal.h"

/* From the arena if there is one, else from the caller's allocator, else from the system. */
struct memory {
	_Atomic size_t bytes;
	/* A heapless table's memory. It is cut up during creation, and never given back. */
	uintptr_t arena;
	uintptr_t arena_end;
	void *(*allocate)(size_t size, size_t align, void *context);
	void (*deallocate)(void *block, size_t size, void *context);
	void *context;
};

INTERNAL void memory_init(struct memory *memory, const hantab_options *options);

static inline bool memory_is_heapless(const struct memory *memory)
{
	return memory->arena != 0;
}

/* Small blocks. Not zeroed. */
INTERNAL void *memory_allocate(struct memory *memory, size_t size, size_t align);
INTERNAL void memory_free(struct memory *memory, void *block, size_t size);

/*
 * Pages of slots, whose first zeroed_size bytes are zero. By default they come straight from the
 * system, because free() keeps whatever lies below a block that is still in use.
 */
INTERNAL void *memory_map(struct memory *memory, size_t size, size_t align, size_t zeroed_size);
INTERNAL void memory_unmap(struct memory *memory, void *block, size_t size, size_t align);

#endif
