/* What every suite shares: the fixture, counted values, threads and children. */
#ifndef TESTS_FIXTURE_H
#define TESTS_FIXTURE_H

#include <check.h>
#include <stdatomic.h>

#include <hantab.h>

#include "../common/callbacks.h"
#include "../common/children.h"
#include "../common/clock.h"
#include "../common/length.h"
#include "../common/reader.h"
#include "../common/threads.h"
#include "runner.h"

/* ---- Suites ---- */

#define SUITE_OF(name, ...) suite_of(name, (const TTest *const[]){ __VA_ARGS__, NULL })
Suite *suite_of(const char *name, const TTest *const *tests);
/* An empty group, whose tests will have the fixture. */
TCase *add_group(Suite *suite, const char *name);

/* ---- Assertions ---- */

#define assert_status(call, expected) check_status(call, expected, #call, __FILE__, __LINE__)
#define assert_ok(call) check_status(call, HANTAB_OK, #call, __FILE__, __LINE__)
#define assert_zeroed(object) \
	ck_assert_mem_eq(&(object), (char[sizeof(object)]){ 0 }, sizeof(object))
void check_status(hantab_status status, hantab_status expected, const char *call, const char *file,
		  int line);

/*
 * For workers and destructors, where Check's assertions would take a global mutex and so hide
 * races. The fixture reports the first unmet expectation after the test.
 */
#define expect(condition) note_expectation(condition, __FILE__ ": " #condition)
void note_expectation(bool met, const char *description);

/* ---- The fixture ---- */

/* After each test the fixture destroys this table, if it is still open. */
extern hantab *table;
#define OPEN_TABLE(...) open_table(&(hantab_options){ __VA_ARGS__ })
void open_table(const hantab_options *options);
void close_table(void);
/* For a table that no other thread is using: expects its invariants to hold, and destroys it. */
hantab_status destroy_checked(hantab *own);

struct value {
	hantab_handle handle;
	atomic_uint destructions;
};

enum {
	VALUE_COUNT = 4096
};
extern struct value values[VALUE_COUNT];

/* As count_call, for values[]. The fixture fails the test if it runs twice for one of them. */
void count_destruction(void *value, hantab_handle handle, void *context);

unsigned destructions_after_collect(void);

hantab_handle insert_value(size_t index);
/* Inserts the first count of values[]. */
void insert_values(size_t count);
/* The table holds the first count of values[], none of them destroyed, and nothing else. */
void assert_holds_values(size_t count);

/* A lookup in a section of its own: the result may be compared, not followed. */
void *look_up(hantab_handle handle);
uint64_t capacity(void);

/* ---- Copies ---- */

/* For a value table of uint64_t. */
hantab_handle insert_number(uint64_t number);
uint64_t number_at(hantab_handle handle);
void increment(void *number, void *arg);

bool is_filled(const void *bytes, size_t size, int filler);

/* ---- The default layout of a handle ---- */

#define ONE_GENERATION (UINT64_C(1) << 32)

static inline uint32_t index_of(hantab_handle handle)
{
	return (uint32_t)handle;
}

static inline uint32_t generation_of(hantab_handle handle)
{
	return (uint32_t)(handle >> 32);
}

/* ---- Threads ---- */

/* For workers to count in. The fixture zeroes it. */
extern atomic_uint successes;

/* Runs work(0) to work(count - 1) at once, and joins them. */
void run_threads(unsigned count, void (*work)(unsigned thread));

/* Waits until the counter reaches the target. The test's timeout is the deadline. */
void wait_for(atomic_uint *counter, unsigned target);

/* ---- Children ---- */

/* The child exits with 0 if the function returns. It must assert: expect does not reach back. */
void assert_child_exits_with(int expected, void (*run)(void));

#endif
