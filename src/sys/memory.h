/* Allocates a table's memory, and counts how much it has. */
#ifndef HANTAB_MEMORY_H
#define HANTAB_MEMORY_H

#include "base.h"

/* Blocks come from the arena if there is one, else the caller's allocator, else the system. */
struct memory {
	_Atomic size_t bytes;
	/* The unused part of a heapless table's memory. Blocks are never given back to it. */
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
 * Pages of slots. The first zeroed_size bytes are zero. By default pages are mapped directly,
 * because free() cannot return memory to the system while a block above it is in use.
 */
INTERNAL void *memory_map(struct memory *memory, size_t size, size_t align, size_t zeroed_size);
INTERNAL void memory_unmap(struct memory *memory, void *block, size_t size, size_t align);

#endif
