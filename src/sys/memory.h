/* Allocates a table's memory, and counts how much it has. */
#ifndef HANTAB_MEMORY_H
#define HANTAB_MEMORY_H

#include "base.h"

/* Smaller pages come from malloc, because a process may have only so many mappings. */
#define SMALLEST_MAPPED_PAGE 16384U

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

/* Small blocks. Not zeroed. Forks are not blocked while the allocator runs. */
INTERNAL void *memory_allocate(struct memory *memory, size_t size, size_t align);
INTERNAL void memory_free(struct memory *memory, void *block, size_t size);

/*
 * Pages of slots. The first zeroed_size bytes are zero. Large ones are mapped directly by default,
 * because free() cannot return memory to the system while a block above it is in use.
 */
INTERNAL void *memory_map(struct memory *memory, size_t size, size_t align, size_t zeroed_size);
/* False if the system would plainly refuse that many more bytes of pages. */
INTERNAL bool memory_could_map(const struct memory *memory, uint64_t size);
INTERNAL void memory_unmap(struct memory *memory, void *block, size_t size, size_t align);

#endif
