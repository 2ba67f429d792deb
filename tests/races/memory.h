/*
 * The memory that instrumented code shares: a heap that reuses no address, and that code's static
 * variables. Finds data races, uses after free, leaks, and which atomic steps are contended.
 */
#ifndef RACES_MEMORY_H
#define RACES_MEMORY_H

#include "checker.h"

/* Where the instrumented code called the current function. */
#define SITE __builtin_return_address(0)

/* For a variable of uninstrumented code that is to be checked and reset like the others. */
#define SHARED_STATIC __attribute__((section("statics")))

enum access {
	PLAIN_READ,
	PLAIN_WRITE,
	ATOMIC_READ,
	ATOMIC_WRITE
};

void memory_init(void);
void memory_reset(void);

void *memory_allocate(size_t size, size_t align);
void memory_free(void *block, const void *site);
size_t memory_blocks_in_use(void);
uint64_t memory_mix_contents(uint64_t hash);

/* False for stacks, thread-locals and constants, which are not checked for races. */
bool memory_is_shared(const void *address);
bool memory_is_on_own_stack(const void *address);
void memory_access(const void *address, size_t size, enum access access, const void *site);
/* The same for an atomic step, before which the thread may be preempted. */
void memory_step(const void *address, size_t size, enum access access, const void *site);

/* An atomic word, from its first atomic access in a race to the next plain write. */
struct word {
	struct stores *stores;
	uint64_t values[STORES_KEPT];
	uint64_t origins[STORES_KEPT]; /* the writer's trail, with the previous origin in it */
	uint64_t latest_origin;
};

struct word *memory_word(const void *address, uint64_t present_value);

/* Contention that is found takes effect only once adopted, so that executions repeat. */
bool memory_found_contention(void);
void memory_adopt_contention(void);
void memory_forget_contention(void);

#endif
