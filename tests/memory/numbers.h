/* Entries that hold a number, in either kind of table: handles[i] leads to i. */
#ifndef TESTS_MEMORY_NUMBERS_H
#define TESTS_MEMORY_NUMBERS_H

#include "../support/fixture.h"

enum {
	PAGE_SLOTS = 512, /* the most that shrink takes as one */
	RUN_SLOTS = 4096  /* from this index on, memory goes back in blocks of at most as many */
};

/* For a value table of numbers. */
#define COPIES .value_size = sizeof(uintptr_t)
#define NARROW .index_bits = 24, .generation_bits = 8

/* Names the kind of table, for tests that try several. */
#define assert_for(options, condition) \
	ck_assert_msg(condition, "%s: %s", (options)->name, #condition)

/* These may run on any thread. */
hantab_status put_number(uintptr_t number, hantab_handle *handle);
void fill(hantab_handle *handles, size_t count);
void empty(const hantab_handle *handles, size_t count);
hantab_handle put_and_remove(void);
size_t count_intact(const hantab_handle *handles, size_t count);
size_t count_stale(const hantab_handle *handles, size_t count);

void collect_and_shrink(void);

#endif
