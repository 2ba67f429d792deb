/*
 * No call's cost follows what is merely held, or pages that were given back. Each test makes the
 * library's notes on those unreadable, so that a call which looks at them dies of SIGSEGV.
 */
#include "../../src/core/table.h"

#include "../common/callbacks.h"
#include "../support/chosen.h"
#include "suites.h"

#include <sys/mman.h>
#include <unistd.h>

/* Changes the access to the system pages that lie wholly in the range. Were there any? */
static bool protect(const void *start, const void *end, int access)
{
	uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
	uintptr_t first = ((uintptr_t)start + page - 1) / page * page;
	uintptr_t last = (uintptr_t)end / page * page;

	if (first >= last)
		return false;
	ck_assert_int_eq(mprotect((void *)first, last - first, access), 0);
	return true;
}

/* ---- Values that are merely held ---- */

enum {
	HELD = 1000,
	LARGEST_SYSTEM_PAGE = 65536
};

static char arena[4 * LARGEST_SYSTEM_PAGE];
/* Past a margin, so that all that is given out lies on whole system pages of the arena's. */
static size_t arena_used = LARGEST_SYSTEM_PAGE;
static bool uses_arena;

static void *allocate(size_t size, size_t align, void *context)
{
	if (!uses_arena)
		return heap_allocate(size, align, context);
	uintptr_t block = (uintptr_t)round_up((uintptr_t)arena + arena_used, align);

	arena_used = block + size - (uintptr_t)arena;
	ck_assert_uint_le(arena_used, sizeof arena - LARGEST_SYSTEM_PAGE);
	return (void *)block;
}

static void deallocate(void *block, size_t size, void *context)
{
	if ((uintptr_t)block - (uintptr_t)arena >= sizeof arena)
		heap_deallocate(block, size, context);
}

static hantab_ref acquire_and_replace(hantab_handle handle, size_t next)
{
	hantab_ref ref;

	assert_ok(hantab_acquire(table, handle, &ref));
	assert_ok(hantab_replace(table, handle, &values[next]));
	return ref;
}

START_TEST(collect_does_not_look_at_held_values)
{
	static hantab_ref refs[HELD];

	OPEN_TABLE(.destructor = count_call, .allocate = allocate, .deallocate = deallocate);
	insert_values(2);
	/* The first replace may allocate something that neighbouring slots share. */
	for (size_t i = 0; i < HELD; i++) {
		uses_arena = i > 0;
		refs[i] = acquire_and_replace(values[0].handle, 2 + i);
	}
	uses_arena = false;
	ck_assert(protect(arena, arena + sizeof arena, PROT_NONE));

	hantab_ref neighbour = acquire_and_replace(values[1].handle, 0);

	ck_assert_uint_eq(destructions_after_collect(), 0);
	hantab_release(&neighbour);
	ck_assert_uint_eq(destructions_after_collect(), 1);
	assert_status(hantab_wait_all(table, 1), HANTAB_ETIMEDOUT);
	assert_ok(hantab_shrink(table));
	ck_assert_uint_eq(hantab_stat(table, HANTAB_STAT_REFERENCED), HELD);

	protect(arena, arena + sizeof arena, PROT_READ | PROT_WRITE);
	for (size_t i = 0; i < HELD; i++)
		hantab_release(&refs[i]);
	ck_assert_uint_eq(destructions_after_collect(), 1 + HELD);
}
END_TEST

/* ---- Pages that were given back ---- */

enum {
	PAGES = 4096,
	PAGE_FILLING_VALUE = 16384, /* so that a page has one slot */
	MARGIN = 2		    /* a walk's fast path tries the slot after the last entry */
};

static const struct page_array *directory_array;

static bool protect_absent_pages(int access)
{
	const struct page_array *array = directory_array;

	protect((const void *)&array->page_bases[MARGIN],
		(const void *)&array->page_bases[PAGES - MARGIN], access);
	return protect(&array->pages[MARGIN], &array->pages[PAGES - MARGIN], access);
}

static void deallocate_unprotected(void *block, size_t size, void *context)
{
	if (block == directory_array)
		protect_absent_pages(PROT_READ | PROT_WRITE);
	heap_deallocate(block, size, context);
}

/* Leaves an entry on the first page and one on the last. */
static void open_with_a_gap(void)
{
	static char blank[PAGE_FILLING_VALUE];
	hantab_handle handle;

	OPEN_TABLE(.destructor = count_call, .value_size = PAGE_FILLING_VALUE,
		   .initial_capacity = PAGES, .allocate = heap_allocate,
		   .deallocate = deallocate_unprotected);
	ck_assert_uint_eq(table->directory.page_count, PAGES);
	for (size_t i = 0; i < PAGES; i++)
		expect(hantab_insert_copy(table, blank, sizeof blank, &handle) == HANTAB_OK);
	for (size_t i = 1; i < PAGES - 1; i++)
		expect(hantab_remove(table, hantab_at(table, i)) == HANTAB_OK);
	assert_ok(hantab_collect(table));
	assert_ok(hantab_shrink(table));
	ck_assert_uint_eq(capacity(), 2);
	destructions = 0;
	directory_array = table->directory.array;
	ck_assert(protect_absent_pages(PROT_NONE));
}

/* Not close_table, because the invariant checker looks at everything. */
static void destroy_table(void)
{
	assert_ok(hantab_destroy(table));
	table = NULL;
	ck_assert_uint_eq(destructions, 2);
}

START_TEST(walk_and_destroy_skip_pages_that_were_given_back)
{
	hantab_cursor cursor = { 0 };
	size_t walked = 0;

	open_with_a_gap();
	hantab_read_lock();
	while (hantab_next(table, &cursor))
		walked++;
	hantab_read_unlock();
	ck_assert_uint_eq(walked, 2);
	ck_assert_int_eq(hantab_describe_references(table, NULL, 0), 0);
	destroy_table();
}
END_TEST

START_TEST(clear_and_shrink_skip_pages_that_were_given_back)
{
	open_with_a_gap();
	assert_ok(hantab_shrink(table));
	ck_assert_uint_eq(hantab_clear(table), 2);
	assert_ok(hantab_collect(table));
	assert_ok(hantab_shrink(table));
	ck_assert_uint_eq(capacity(), 0);
	destroy_table();
}
END_TEST

START_TEST(chosen_handles_and_issuing_skip_absent_pages)
{
	static char blank[PAGE_FILLING_VALUE];

	OPEN_TABLE(CHOSEN(PAGES, 0), .destructor = count_call, .value_size = PAGE_FILLING_VALUE,
		   .allocate = heap_allocate, .deallocate = deallocate_unprotected);
	assert_ok(hantab_set_latest(table, HANDLE(PAGES - 1, 1), 0));
	directory_array = table->directory.array;
	ck_assert(protect_absent_pages(PROT_NONE));
	assert_ok(hantab_shrink(table));
	assert_ok(hantab_insert_at(table, HANDLE(PAGES - 1, 2), blank, sizeof blank, 0));
	assert_ok(hantab_insert_at(table, HANDLE(0, 1), blank, sizeof blank, 0));
	assert_ok(hantab_start_issuing(table));
	ck_assert_uint_eq(capacity(), 2);
	destroy_table();
}
END_TEST

Suite *untouched_suite(void)
{
	return SUITE_OF("untouched", collect_does_not_look_at_held_values,
			walk_and_destroy_skip_pages_that_were_given_back,
			clear_and_shrink_skip_pages_that_were_given_back,
			chosen_handles_and_issuing_skip_absent_pages);
}
