#include "memory.h"

#include <stdlib.h>
#include <string.h>

#include "explore.h"
#include "states.h"
#include "threads.h"
#include "trace.h"

#define GRANULE 8U
/* Each thread has a heap of its own, so that its addresses do not depend on the schedule. */
#define HEAP_SIZE 8192U
#define LARGEST_STATICS 32768U
#define SHARED_SIZE (MOST_THREADS * HEAP_SIZE + LARGEST_STATICS)
#define NOT_SHARED SIZE_MAX
#define GARBAGE 0xa5

#define MOST_RECORDS 4096
#define MOST_WORDS 512
#define MOST_ACCESSES 1000000

/* The build gathers the instrumented code's variables in this section. */
extern unsigned char __start_statics[], __stop_statics[];

/* A thread's latest access of one kind to some bytes of a granule. */
struct record {
	struct record *next;
	const void *site;
	uint32_t time;
	uint8_t thread, bytes, access;
};

struct granule {
	uint64_t execution; /* the rest is left over from an earlier one, unless this is current */
	struct record *records;
	struct word *words[GRANULE];
};

static _Alignas(4096) unsigned char heaps[MOST_THREADS][HEAP_SIZE];
static unsigned char initial_statics[LARGEST_STATICS];
static size_t statics_size;

static struct granule granules[SHARED_SIZE / GRANULE];
static struct record records[MOST_RECORDS];
static struct word words[MOST_WORDS];
static uint64_t execution;

static struct {
	size_t heap_used[MOST_THREADS];
	size_t blocks, records, words, accesses;
} counts;

static bool is_allocated[sizeof heaps / GRANULE];
static uint16_t block_sizes[sizeof heaps / GRANULE];

/* For each byte, a bit for each thread's atomic reads and one for its atomic writes. */
static uint16_t contention_found[SHARED_SIZE];
static uint16_t contention_adopted[SHARED_SIZE];
static bool has_new_contention;

void memory_init(void)
{
	statics_size = (uintptr_t)__stop_statics - (uintptr_t)__start_statics;
	if (statics_size > LARGEST_STATICS || (uintptr_t)__start_statics % GRANULE != 0)
		abort();
	memcpy(initial_statics, __start_statics, statics_size);
}

void memory_reset(void)
{
	for (size_t thread = 0; thread < MOST_THREADS; thread++)
		memset(&is_allocated[thread * HEAP_SIZE / GRANULE], 0,
		       counts.heap_used[thread] / GRANULE);
	memset(&counts, 0, sizeof counts);
	memcpy(__start_statics, initial_statics, statics_size);
	execution++;
}

static size_t offset_of(const void *address)
{
	size_t in_heaps = (uintptr_t)address - (uintptr_t)heaps;
	size_t in_statics = (uintptr_t)address - (uintptr_t)__start_statics;

	if (in_heaps < sizeof heaps)
		return in_heaps;
	return in_statics < statics_size ? sizeof heaps + in_statics : NOT_SHARED;
}

bool memory_is_shared(const void *address)
{
	return offset_of(address) != NOT_SHARED;
}

bool memory_is_on_own_stack(const void *address)
{
	return (uintptr_t)address - (uintptr_t)__builtin_frame_address(0) < STACK_SIZE;
}

static size_t round_up(size_t size, size_t align)
{
	return (size + align - 1) / align * align;
}

void *memory_allocate(size_t size, size_t align)
{
	size_t *used = &counts.heap_used[thread_self];
	size_t start = round_up(*used + GRANULE, align);
	size_t first = (thread_self * HEAP_SIZE + start) / GRANULE;

	size = round_up(size, GRANULE);
	if (start + size > HEAP_SIZE)
		fail("the thread's heap is used up");
	*used = start + size;
	counts.blocks++;
	block_sizes[first] = (uint16_t)size;
	memset(&is_allocated[first], true, size / GRANULE);
	return memset(&heaps[thread_self][start], GARBAGE, size);
}

void memory_free(void *block, const void *site)
{
	size_t first = offset_of(block) / GRANULE;

	if (first >= sizeof is_allocated || !is_allocated[first] || is_allocated[first - 1])
		fail("free of %p, which is not an allocated block", block);
	trace(site, "free %p", block);
	memory_access(block, block_sizes[first], PLAIN_WRITE, site);
	memset(&is_allocated[first], false, block_sizes[first] / GRANULE);
	counts.blocks--;
}

size_t memory_blocks_in_use(void)
{
	return counts.blocks;
}

uint64_t memory_mix_contents(uint64_t hash)
{
	for (size_t granule = 0; granule < sizeof is_allocated; granule++) {
		if (is_allocated[granule])
			hash = mix_bytes(mix(hash, granule),
					 (const unsigned char *)heaps + granule * GRANULE, GRANULE);
	}
	return mix_bytes(hash, __start_statics, statics_size);
}

static struct granule *granule_at(size_t offset)
{
	struct granule *granule = &granules[offset / GRANULE];

	if (granule->execution != execution)
		*granule = (struct granule){ .execution = execution };
	return granule;
}

static bool writes(unsigned access)
{
	return access == PLAIN_WRITE || access == ATOMIC_WRITE;
}

static uint16_t contention_bit(unsigned thread, unsigned access)
{
	return (uint16_t)(1U << (2 * thread + writes(access)));
}

static void note_contention(size_t offset, const struct record *record)
{
	uint16_t *found =
		&contention_found[offset - offset % GRANULE + __builtin_ctz(record->bytes)];
	uint16_t bit = contention_bit(record->thread, record->access);

	has_new_contention |= !(*found & bit);
	*found |= bit;
}

static void note_conflict(size_t offset, const struct record *earlier, const struct record *later)
{
	static const char *const names[] = { "read", "write", "atomic read", "atomic write" };

	if (earlier->access >= ATOMIC_READ && later->access >= ATOMIC_READ) {
		note_contention(offset, earlier);
		note_contention(offset, later);
		return;
	}
	trace(later->site, "this %s", names[later->access]);
	trace(earlier->site, "races with this %s by thread %u", names[earlier->access],
	      earlier->thread);
	fail("data race");
}

/* The calling thread's record of this kind, which is made if there is none. */
static struct record *own_record(struct granule *granule, uint8_t bytes, enum access access)
{
	struct record *own = granule->records;

	while (own && (own->thread != thread_self || own->bytes != bytes || own->access != access))
		own = own->next;
	if (own)
		return own;
	if (counts.records == MOST_RECORDS)
		fail("too many accesses to keep");
	own = &records[counts.records++];
	*own = (struct record){ granule->records, NULL, 0, (uint8_t)thread_self, bytes, access };
	return granule->records = own;
}

static void record_access(size_t offset, uint8_t bytes, enum access access, const void *site)
{
	struct granule *granule = granule_at(offset);
	struct record *own = own_record(granule, bytes, access);

	own->site = site;
	own->time = clock_tick();
	for (struct record *other = granule->records; other; other = other->next) {
		if (other->thread != thread_self && other->bytes & bytes &&
		    (writes(other->access) || writes(access)) &&
		    !clock_has_seen(other->thread, other->time))
			note_conflict(offset, other, own);
	}
	for (unsigned byte = 0; access == PLAIN_WRITE && byte < GRANULE; byte++) {
		if (bytes >> byte & 1)
			granule->words[byte] = NULL;
	}
}

__attribute__((noreturn)) static void fail_at(const void *site, const void *address,
					      const char *problem)
{
	if (is_tracing)
		trace_add(site, "access %p", address);
	fail("%s", problem);
}

void memory_access(const void *address, size_t size, enum access access, const void *site)
{
	size_t offset = offset_of(address);

	if (offset == NOT_SHARED) {
		/* Nothing checks for a race here, so the value may depend on the schedule. */
		if (is_racing && access == PLAIN_READ && !memory_is_on_own_stack(address))
			trail_add(mix_bytes(0, address, size));
		return;
	}
	if (++counts.accesses > MOST_ACCESSES)
		fail("livelock: %d accesses", MOST_ACCESSES);
	while (size > 0) {
		size_t room = GRANULE - offset % GRANULE;
		size_t part = size < room ? size : room;
		uint8_t bytes = (uint8_t)(((1U << part) - 1) << offset % GRANULE);

		if (offset < sizeof heaps && !is_allocated[offset / GRANULE])
			fail_at(site, address, "use after free, or outside a block");
		if (is_racing)
			record_access(offset, bytes, access, site);
		offset += part;
		size -= part;
	}
}

void memory_step(const void *address, size_t size, enum access access, const void *site)
{
	size_t offset = offset_of(address);

	if (offset == NOT_SHARED)
		fail_at(site, address,
			"an atomic step on memory that is neither allocated nor static");
	if (is_racing)
		explore_step(contention_adopted[offset] & contention_bit(thread_self, access));
	memory_access(address, size, access, site);
}

struct word *memory_word(const void *address, uint64_t present_value)
{
	size_t offset = offset_of(address);
	struct word **word = &granule_at(offset)->words[offset % GRANULE];

	if (!*word) {
		if (counts.words == MOST_WORDS)
			fail("too many atomic words to keep");
		*word = &words[counts.words++];
		(*word)->stores = stores_create();
		(*word)->values[0] = (*word)->origins[0] = (*word)->latest_origin = present_value;
	}
	return *word;
}

bool memory_found_contention(void)
{
	return has_new_contention;
}

void memory_adopt_contention(void)
{
	memcpy(contention_adopted, contention_found, sizeof contention_found);
	has_new_contention = false;
}

void memory_forget_contention(void)
{
	memset(contention_found, 0, sizeof contention_found);
}
