#include "memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "sanitizer.h"

#define SMALLEST_SYSTEM_PAGE 4096U

void *memory_allocate(struct memory *memory, size_t size, size_t align)
{
	void *block;

	if (posix_memalign(&block, (size_t)max_u64(align, sizeof(void *)), size) != 0)
		return NULL;
	add_relaxed(&memory->bytes, size);
	return block;
}

void memory_free(struct memory *memory, void *block, size_t size)
{
	if (!block)
		return;
	add_relaxed(&memory->bytes, -size);
	free(block);
}

/* LeakSanitizer does not look in mapped memory, and would take every value for a leak. */
static bool comes_from_system(size_t size, size_t align)
{
	return size >= SMALLEST_SYSTEM_PAGE && align <= SMALLEST_SYSTEM_PAGE && !lsan_present();
}

void *memory_map(struct memory *memory, size_t size, size_t align, size_t zeroed_size)
{
	void *block;

	if (!comes_from_system(size, align)) {
		block = memory_allocate(memory, size, align);
		return block ? memset(block, 0, zeroed_size) : NULL;
	}
	block = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (block == MAP_FAILED)
		return NULL;
	add_relaxed(&memory->bytes, size);
	return block;
}

void memory_unmap(struct memory *memory, void *block, size_t size, size_t align)
{
	if (!comes_from_system(size, align)) {
		memory_free(memory, block, size);
		return;
	}
	add_relaxed(&memory->bytes, -size);
	/* A hole splits a mapping, and a process may only have so many. */
	if (munmap(block, size) != 0)
		madvise(block, size, MADV_DONTNEED);
}
