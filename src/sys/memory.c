#include "memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "lock.h"
#include "os.h"

#define SMALLEST_SYSTEM_PAGE 4096U
#define SMALLEST_PROBE (UINT64_C(16) << 20)
#define LARGEST_POPULATED (64 * SMALLEST_SYSTEM_PAGE)

void memory_init(struct memory *memory, const hantab_options *options)
{
	uintptr_t arena = (uintptr_t)options->memory;

	*memory = (struct memory){ .arena = arena,
				   .arena_end = arena + (uintptr_t)min_u64(options->memory_size,
									   UINTPTR_MAX - arena),
				   .allocate = options->allocate,
				   .deallocate = options->deallocate,
				   .context = options->context };
}

static void *cut_from_arena(struct memory *memory, size_t size, size_t align)
{
	uint64_t start = round_up(memory->arena, align);

	if (start > memory->arena_end || size > memory->arena_end - start)
		return NULL;
	memory->arena = (uintptr_t)start + size;
	return (void *)(uintptr_t)start;
}

static void *call_allocator(struct memory *memory, size_t size, size_t align)
{
	uint32_t depth = fork_unblock_all();
	void *block;

	if (memory->allocate) {
		int cancel = os_defer_cancel();

		msan_note_arguments();
		block = memory->allocate(size, align, memory->context);
		os_restore_cancel(cancel);
	} else if (posix_memalign(&block, (size_t)max_u64(align, sizeof(void *)), size) != 0) {
		block = NULL;
	}
	fork_block_again(depth);
	return block;
}

void *memory_allocate(struct memory *memory, size_t size, size_t align)
{
	void *block = memory_is_heapless(memory) ? cut_from_arena(memory, size, align)
						 : call_allocator(memory, size, align);

	if (!block)
		return NULL;
	msan_note_write(block, size);
	add_relaxed(&memory->bytes, size);
	return block;
}

void memory_free(struct memory *memory, void *block, size_t size)
{
	uint32_t depth;

	if (!block || memory_is_heapless(memory))
		return;
	depth = fork_unblock_all();
	add_relaxed(&memory->bytes, -size);
	if (memory->deallocate) {
		int cancel = os_defer_cancel();

		msan_note_arguments();
		memory->deallocate(block, size, memory->context);
		os_restore_cancel(cancel);
	} else {
		free(block);
	}
	fork_block_again(depth);
}

static bool comes_from_system(const struct memory *memory, size_t size, size_t align)
{
	/* LeakSanitizer does not look in mapped memory, and would take every value for a leak. */
	if (memory_is_heapless(memory) || memory->allocate || lsan_present())
		return false;
	return size >= SMALLEST_MAPPED_PAGE && align <= SMALLEST_SYSTEM_PAGE;
}

void *memory_map(struct memory *memory, size_t size, size_t align, size_t zeroed_size)
{
	int flags = MAP_PRIVATE | MAP_ANONYMOUS;
	void *block;

	if (!comes_from_system(memory, size, align)) {
		block = memory_allocate(memory, size, align);
		return block ? memset(block, 0, zeroed_size) : NULL;
	}
	/*
	 * Populating a mapping is cheaper than a fault for each system page. A small table is
	 * spared that, because it may never touch most of the block.
	 */
	if (size <= load_relaxed(&memory->bytes) && size <= LARGEST_POPULATED)
		flags |= MAP_POPULATE;
	block = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, -1, 0);
	if (block == MAP_FAILED)
		return NULL;
	add_relaxed(&memory->bytes, size);
	return block;
}

/*
 * Asks for all of it as one mapping. By default the kernel refuses one that exceeds its memory and
 * swap, but grants any number of small ones, and kills the process when they are filled.
 */
bool memory_could_map(const struct memory *memory, uint64_t size)
{
	void *probe;

	if (size > PTRDIFF_MAX)
		return false;
	if (memory_is_heapless(memory) || memory->allocate || size < SMALLEST_PROBE)
		return true;
	probe = mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		     0);
	if (probe == MAP_FAILED)
		return false;
	munmap(probe, (size_t)size);
	return true;
}

void memory_unmap(struct memory *memory, void *block, size_t size, size_t align)
{
	asan_unpoison(block, size);
	if (!comes_from_system(memory, size, align)) {
		memory_free(memory, block, size);
		return;
	}
	add_relaxed(&memory->bytes, -size);
	/* Unmapping can split a mapping in two, which fails if the process has too many. */
	if (munmap(block, size) != 0)
		madvise(block, size, MADV_DONTNEED);
}
