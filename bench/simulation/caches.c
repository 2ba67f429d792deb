/*
 * What -fsanitize=thread makes the compiler call for each access, in place of that sanitizer's
 * runtime. Caches never evict, so a line is modified or exclusive if it has one holder, and shared
 * if it has more.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "machine.h"

#define HEAP_SIZE ((size_t)1 << 30)
/* Each processor allocates from its own, as with a malloc that has an arena for each thread. */
#define CHUNK_SIZE ((size_t)1 << 14)
#define SITES_SHOWN 6

struct line {
	uint64_t holders[MOST_PROCESSORS / 64];
	uint32_t holder_count;
	uint32_t last_turn;
	uint32_t moves;
	uint32_t swapped_in; /* the round of the latest compare-and-swap */
	unsigned swapper;
};

/* From the linker: the code, and then the static variables. */
extern char __executable_start[], etext[], end[];

static char *heap;
static size_t heap_used;
static struct line *heap_lines;
static struct line *static_lines;
static uint32_t *moves_at; /* for each byte of code */
static uint32_t *lines_at;
static unsigned processor;
static uint32_t turn;
static uint32_t this_round;
static bool is_counting;
static struct counts counts;
static const char *busiest_site; /* of that line's latest move */

static void *map(size_t size)
{
	void *block = mmap(NULL, size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (block == MAP_FAILED)
		fail("out of memory");
	return block;
}

static size_t offset_in_program(const void *address)
{
	return (uintptr_t)address - (uintptr_t)__executable_start;
}

void caches_init(void)
{
	heap = map(HEAP_SIZE);
	heap_lines = map(HEAP_SIZE / LINE * sizeof(struct line));
	static_lines = map((offset_in_program(end) / LINE + 1) * sizeof(struct line));
	moves_at = map(offset_in_program(etext) * sizeof *moves_at);
	lines_at = map(offset_in_program(etext) * sizeof *lines_at);
}

void caches_begin_turn(unsigned number, uint32_t round)
{
	this_round = round;
	processor = number;
	turn++;
}

void caches_begin_counting(void)
{
	is_counting = true;
}

struct counts caches_counts(void)
{
	return counts;
}

static size_t round_up(size_t size, size_t align)
{
	return (size + align - 1) & ~(align - 1);
}

void *caches_allocate(size_t size, size_t align)
{
	static size_t next[MOST_PROCESSORS];
	static size_t limit[MOST_PROCESSORS];
	size_t start = round_up(next[processor], align);

	if (start + size > limit[processor]) {
		start = round_up(heap_used, align);
		heap_used = limit[processor] = round_up(start + size, CHUNK_SIZE);
		if (heap_used > HEAP_SIZE)
			fail("the simulated heap is full");
	}
	next[processor] = start + size;
	return heap + start;
}

static inline void touch(struct line *line, bool writes, const void *site)
{
	uint64_t bit = UINT64_C(1) << processor % 64;
	bool is_holder = line->holders[processor / 64] & bit;

	if (is_counting && line->last_turn != turn) {
		line->last_turn = turn;
		counts.lines++;
		lines_at[offset_in_program(site)]++;
	}
	if (is_holder && (!writes || line->holder_count == 1))
		return;
	if (is_counting && line->holder_count > 0) {
		counts.moves++;
		moves_at[offset_in_program(site)]++;
		if (++line->moves > counts.busiest) {
			counts.busiest = line->moves;
			busiest_site = site;
		}
	}
	if (writes) {
		memset(line->holders, 0, sizeof line->holders);
		line->holder_count = 0;
	}
	line->holders[processor / 64] |= bit;
	line->holder_count++;
}

static inline void follow(const void *address, size_t size, bool writes, const void *site)
{
	size_t offset = (uintptr_t)address - (uintptr_t)heap;
	struct line *lines = heap_lines;

	/* The library's constructors run before there is a heap. */
	if (!heap || size == 0)
		return;
	if (offset >= HEAP_SIZE) {
		offset = offset_in_program(address);
		lines = static_lines;
		if (offset >= offset_in_program(end))
			return;
	}
	for (size_t i = offset / LINE; i <= (offset + size - 1) / LINE; i++)
		touch(&lines[i], writes, site);
}

void caches_access(const void *address, size_t size, bool writes, const void *site)
{
	follow(address, size, writes, site);
}

/*
 * Whole operations never lose a race, and the library reacts to lost ones. So a compare-and-swap
 * waits for the next round if another processor has just made one in the same line.
 */
static void follow_swap(const void *address, size_t size, const void *site)
{
	size_t offset = (uintptr_t)address - (uintptr_t)heap;

	if (heap && offset < HEAP_SIZE) {
		struct line *line = &heap_lines[offset / LINE];

		if (line->swapper != processor && this_round - line->swapped_in <= 1)
			system_end_turn();
		line->swapper = processor;
		line->swapped_in = this_round;
	}
	follow(address, size, true, site);
}

static void print_largest(const char *what, uint32_t *count_at, uint64_t operations)
{
	for (int shown = 0; shown < SITES_SHOWN; shown++) {
		size_t top = 0;

		for (size_t i = 0; i < offset_in_program(etext); i++)
			top = count_at[i] > count_at[top] ? i : top;
		/* A return address is just past its call. */
		if (count_at[top])
			printf("  %8.3f %s at %p\n", count_at[top] / (double)operations, what,
			       (void *)(__executable_start + top - 1));
		count_at[top] = 0;
	}
}

void caches_print_sites(uint64_t operations)
{
	print_largest("moves", moves_at, operations);
	print_largest("lines", lines_at, operations);
	if (busiest_site)
		printf("  the busiest line last moved at %p\n", (const void *)(busiest_site - 1));
}

/* One thread runs at a time, so plain accesses will do for the atomic ones. */
/* NOLINTBEGIN(bugprone-macro-parentheses,misc-unused-parameters) */
#pragma GCC diagnostic ignored "-Wunused-parameter"
#define UPDATE(bits, type, name, result)                                        \
	type __tsan_atomic##bits##_##name(type *address, type value, int order) \
	{                                                                       \
		type before = *address;                                         \
                                                                                \
		follow(address, sizeof(type), true, SITE);                      \
		*address = (type)(result);                                      \
		return before;                                                  \
	}

/* One that fails takes the line too. */
#define COMPARE(bits, type, strength)                                            \
	int __tsan_atomic##bits##_compare_exchange_##strength(                   \
		type *address, type *seen, type value, int success, int failure) \
	{                                                                        \
		type expected = *seen;                                           \
                                                                                 \
		follow_swap(address, sizeof(type), SITE);                        \
		*seen = *address;                                                \
		if (*seen == expected)                                           \
			*address = value;                                        \
		return *seen == expected;                                        \
	}

#define ATOMICS(bits, type)                                                                       \
	type __tsan_atomic##bits##_load(const type *address, int order)                           \
	{                                                                                         \
		follow(address, sizeof(type), false, SITE);                                       \
		return *address;                                                                  \
	}                                                                                         \
	void __tsan_atomic##bits##_store(type *address, type value, int order)                    \
	{                                                                                         \
		follow(address, sizeof(type), true, SITE);                                        \
		*address = value;                                                                 \
	}                                                                                         \
	type __tsan_atomic##bits##_compare_exchange_val(type *address, type expected, type value, \
							int success, int failure)                 \
	{                                                                                         \
		type before;                                                                      \
                                                                                                  \
		follow_swap(address, sizeof(type), SITE);                                         \
		before = *address;                                                                \
		*address = before == expected ? value : before;                                   \
		return before;                                                                    \
	}                                                                                         \
	COMPARE(bits, type, weak)                                                                 \
	COMPARE(bits, type, strong)                                                               \
	UPDATE(bits, type, exchange, value)                                                       \
	UPDATE(bits, type, fetch_add, before + value)                                             \
	UPDATE(bits, type, fetch_sub, before - value)                                             \
	UPDATE(bits, type, fetch_and, before &value)                                              \
	UPDATE(bits, type, fetch_or, before | value)

#define PLAIN(name, size, writes)                     \
	void __tsan_##name##size(const void *address) \
	{                                             \
		follow(address, size, writes, SITE);  \
	}

#define PLAINS(size)                       \
	PLAIN(read, size, false)           \
	PLAIN(write, size, true)           \
	PLAIN(unaligned_read, size, false) \
	PLAIN(unaligned_write, size, true)

ATOMICS(8, uint8_t)
ATOMICS(16, uint16_t)
ATOMICS(32, uint32_t)
ATOMICS(64, uint64_t)
PLAINS(1)
PLAINS(2)
PLAINS(4)
PLAINS(8)
PLAINS(16)

void __tsan_read_range(const void *address, size_t size)
{
	follow(address, size, false, SITE);
}

void __tsan_write_range(const void *address, size_t size)
{
	follow(address, size, true, SITE);
}

void __tsan_atomic_signal_fence(int order)
{
}

void __tsan_func_entry(const void *caller)
{
}

void __tsan_func_exit(void)
{
}

void __tsan_init(void)
{
}
/* NOLINTEND(bugprone-macro-parentheses,misc-unused-parameters) */
