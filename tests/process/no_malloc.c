/*
 * A heapless table allocates nothing, not even inside the C library or liburcu. This program
 * replaces malloc itself to see that, which a sanitizer's runtime does not allow.
 */
#include "../support/fixture.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SANITIZED
#endif
#endif

#ifdef SANITIZED
int main(void)
{
	return 77; /* skipped */
}
#else

enum {
	SLOTS = 8,
	ALIGN = 16
};

/* Never reused, so it is all zeros, and a copy that runs past a block's end stays inside it. */
static char heap[16 << 20];
static atomic_size_t heap_used;
static _Thread_local volatile unsigned allocations;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
void *memalign(size_t align, size_t size)
{
	size_t start = atomic_fetch_add(&heap_used, size + align);

	allocations++;
	if (start + size + align > sizeof heap)
		abort();
	return &heap[start] + (align - (uintptr_t)&heap[start] % align);
}

void *aligned_alloc(size_t align, size_t size)
{
	return memalign(align, size);
}

int posix_memalign(void **block, size_t align, size_t size)
{
	*block = memalign(align, size);
	return 0;
}

void *malloc(size_t size)
{
	return memalign(ALIGN, size);
}

void *calloc(size_t count, size_t size)
{
	return memalign(ALIGN, count * size);
}

void *realloc(void *block, size_t size)
{
	void *moved = memalign(ALIGN, size);

	return block ? memmove(moved, block, size) : moved;
}

void free(void *block)
{
	(void)block;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

START_TEST(allocation_inside_the_c_library_is_seen)
{
	unsigned before = allocations;
	char *path = realpath(".", NULL);

	expect(allocations > before);
	free(path);
}
END_TEST

static void count_report(const char *message, void *context)
{
	(void)message;
	(void)context;
	successes++;
}

static void use_entries(void)
{
	uint64_t number = 0;
	hantab_handle handle;
	hantab_ref ref;
	char text[256];
	void *out;

	expect(hantab_insert(table, NULL, &handle) == HANTAB_OK);
	expect(hantab_replace(table, handle, &number) == HANTAB_OK && look_up(handle) == &number);
	expect(hantab_modify(table, handle, increment, NULL) == HANTAB_OK);
	expect(hantab_acquire(table, handle, &ref) == HANTAB_OK);
	expect(hantab_remove(table, handle) == HANTAB_OK);
	expect(hantab_remove(table, handle) == HANTAB_ESTALE);
	hantab_release(&ref);
	expect(hantab_explain(table, handle, text, sizeof text) > 0);
	expect(hantab_describe(table, text, sizeof text) > 0);
	expect(hantab_prepare(table, &ref) == HANTAB_OK);
	handle = ref.handle;
	expect(hantab_publish(&ref, NULL) == HANTAB_OK);
	expect(hantab_take(table, handle, &out, sizeof out) == HANTAB_OK);
	expect(hantab_collect(table) == HANTAB_OK && hantab_shrink(table) == HANTAB_OK);
}

static void live_without_malloc(unsigned thread)
{
	static char memory[HANTAB_MEMORY_SIZE(SLOTS, 0, 0) + SLOTS * 32];
	hantab_options options = { .name = "heapless",
				   .memory = memory,
				   .memory_size = sizeof memory,
				   .max_capacity = SLOTS,
				   .destructor = count_call,
				   .flags = HANTAB_DEBUG,
				   .report = count_report };
	unsigned before = allocations;

	(void)thread;
	expect(hantab_create(&options, &table) == HANTAB_OK);
	use_entries();
	expect(destroy_checked(table) == HANTAB_OK);
	table = NULL;
	expect(allocations == before);
}

/* Each is the first call of its thread, and one is the first of the process. */
START_TEST(heapless_table_never_calls_malloc)
{
	live_without_malloc(0);
	run_threads(1, live_without_malloc);
	ck_assert_uint_eq(destructions, 4);
	ck_assert_uint_eq(successes, 2);
}
END_TEST

int main(void)
{
	return run_suites(
		(Suite *const[]){ SUITE_OF("no_malloc", allocation_inside_the_c_library_is_seen,
					   heapless_table_never_calls_malloc),
				  NULL });
}
#endif
