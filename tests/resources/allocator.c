/* The caller's allocator. */
#include "suites.h"
#include "system.h"

#include <string.h>

enum {
	UNUSED_BYTE = 0xa5
};

static unsigned char pool[4 << 20];

/* Hands out the pool, aligned as asked and no better, and checks what comes back. */
static struct ledger {
	struct {
		void *start;
		size_t size;
	} blocks[1024];
	size_t count;
	size_t allowed;
	size_t used;
	size_t outstanding;
} ledger;

static void *allocate(size_t size, size_t align, void *context)
{
	expect(context == &ledger && size && align && !(align & (align - 1)));
	size_t start = ledger.used + (-(uintptr_t)(pool + ledger.used) & (2 * align - 1)) + align;

	if (ledger.count == ledger.allowed || start + size > sizeof pool)
		return NULL;
	ledger.used = start + size;
	ledger.outstanding += size;
	ledger.blocks[ledger.count].start = pool + start;
	ledger.blocks[ledger.count++].size = size;
	return memset(pool + start, UNUSED_BYTE, size);
}

static void deallocate(void *block, size_t size, void *context)
{
	size_t i = 0;

	while (i < ledger.count && ledger.blocks[i].start != block)
		i++;
	expect(context == &ledger && i < ledger.count && ledger.blocks[i].size == size);
	if (i < ledger.count)
		ledger.blocks[i].start = NULL;
	ledger.outstanding -= size;
}

static hantab_status grow_and_replace(const hantab_options *options)
{
	static const char zeros[24];
	size_t size = options->value_size ? options->value_size : sizeof(void *);
	hantab_status status = hantab_create(options, &table);

	for (size_t i = 0; i < 3000 && status == HANTAB_OK; i++) {
		hantab_handle handle;

		status = hantab_insert_many(table, zeros, size, 1, &handle);
		if (status == HANTAB_OK && !options->value_size && i % 500 == 0)
			status = hantab_replace(table, handle, &values[i]);
	}
	expect(destroy_checked(table) == HANTAB_OK);
	table = NULL;
	return status;
}

static void assert_balanced_wherever_it_fails(hantab_options options)
{
	hantab_status status = HANTAB_ENOMEM;
	unsigned started = threads_started;

	options.allocate = allocate;
	options.deallocate = deallocate;
	options.context = &ledger;
	options.destructor = count_call;
	options.flags = HANTAB_NO_THREAD;
	for (size_t allowed = 0; status == HANTAB_ENOMEM; allowed++) {
		ck_assert_uint_lt(allowed, LENGTH(ledger.blocks));
		ledger = (struct ledger){ .allowed = allowed };
		limit_allocations(0);
		status = grow_and_replace(&options);
		expect(!unlimit_allocations());
		ck_assert_uint_eq(ledger.outstanding, 0);
	}
	assert_ok(status);
	ck_assert_uint_gt(ledger.count, 1);
	ck_assert_uint_eq(threads_started, started);
}

START_TEST(every_block_comes_from_the_hooks_and_returns_with_its_size)
{
	assert_balanced_wherever_it_fails((hantab_options){ .name = "pointers" });
	assert_balanced_wherever_it_fails((hantab_options){ .value_size = 24, .value_align = 128 });
	assert_balanced_wherever_it_fails((hantab_options){ .reuse = HANTAB_REUSE_WRAP });
}
END_TEST

Suite *allocator_suite(void)
{
	return SUITE_OF("allocator", every_block_comes_from_the_hooks_and_returns_with_its_size);
}
