/* Lookups, against the calls that publish, reuse and grow. */
#include "steps.h"

static void get_old_and_new(void)
{
	get(FIRST);
	get(HANDLE(0, 2));
}

static void get_both_at_once(void)
{
	get_two(FIRST, HANDLE(0, 2));
}

static void always_find_first(void)
{
	EXPECT(get(FIRST) == 1);
	EXPECT(get_exported(FIRST) == 1);
}

static void churn_holds(void)
{
	hantab_key key;

	acquire_and_release();
	modify_first();
	EXPECT(own(FIRST, &key) == HANTAB_OK);
}

/* The new page doubles the array of pages, and the collect frees the old array. */
static void grow_and_collect(void)
{
	insert_one();
	collect_once();
}

static void insert_two_narrow(void)
{
	insert(1);
	insert(2);
}

static void get_third_narrow(void)
{
	get(1 << 8 | 2);
}

static void get_across_pages(void)
{
	EXPECT(get(FIRST) == 1);
	get(HANDLE(2, 1));
}

static void get_across_pages_exported(void)
{
	EXPECT(get_exported(FIRST) == 1);
	get_exported(HANDLE(2, 1));
}

static void try_next_generation(void)
{
	hantab_ref ref;

	get(HANDLE(0, 2));
	status_of(HANDLE(0, 2));
	acquire(HANDLE(0, 2), &ref);
	release(&ref);
}

static void remove_next_generation(void)
{
	remove_entry(HANDLE(0, 2));
}

/* With 8 bits of index, a slot keeps the next 32. */
static void remove_with_a_bit_too_high(void)
{
	EXPECT(remove_entry(insert(10) | UINT64_C(1) << 40) != HANTAB_OK);
}

/* Having seen an entry live in one way, a thread finds it in the others. */
static void find_by_index(void)
{
	hantab_handle handle = at(0);

	EXPECT(!handle || get(handle) == 10);
}

static void copy_first_out(void)
{
	copy_out(FIRST);
}

/* With a slot ready, the insert's own release is all that orders the value. */
#define RESERVED .initial_capacity = 1

static void remove_in_order(void)
{
	remove_first();
	remove_second();
}

/* Each entry is linearizable, and so they are together. */
static void see_removes_in_order(void)
{
	EXPECT(get(SECOND) != 0 || get(FIRST) == 0);
}

DEFINE_FAST(acquire_and_release)
DEFINE_FAST_WRITER(insert_one)
DEFINE_FAST_WRITER(remove_and_collect)
DEFINE_GENERAL(remove_and_reuse)
DEFINE_GENERAL(remove_in_order)

static void reuse_second(void)
{
	remove_second();
	insert_if_room();
}

static void grow_twice_and_collect(void)
{
	insert_one();
	insert_another();
	collect_once();
}

/* The second range ends beyond the limit, so the scan runs into slots as they are put to use. */
static void scan_in_two_ranges(void)
{
	EXPECT(scan_range(0, 1) == 1);
	EXPECT(scan_range(1, UINT64_MAX) >= 1);
}

const struct scenario lookup_races[] = {
	{ "get-reuse", { PLAIN(1) }, 1, .racers = { remove_and_reuse, get_old_and_new } },
	{ "get-reuse-exported",
	  { PLAIN(1) },
	  1,
	  .racers = { remove_and_reuse, get_first_exported } },
	{ "get-reuse-copies",
	  { COPIES(1) },
	  1,
	  .racers = { remove_collect_and_reuse, get_old_and_new } },
	{ "get-many-reuse", { PLAIN(1) }, 1, .racers = { remove_and_reuse, get_both_at_once } },
	{ "walk-reuse", { PLAIN(2) }, 2, .racers = { remove_and_reuse, walk } },
	{ "scan-reuse", { PLAIN(2) }, 2, .racers = { reuse_second, scan_all } },
	{ "walk-grow", { PLAIN(3) }, 2, .racers = { grow_and_collect, walk } },
	{ "scan-ranges-grow",
	  { PLAIN(4) },
	  2,
	  .racers = { grow_twice_and_collect, scan_in_two_ranges } },
	{ "get-grow-narrow",
	  { PLAIN(3), .index_bits = 8, .generation_bits = 8 },
	  0,
	  insert_two_narrow,
	  .racers = { grow_and_collect, get_third_narrow } },
	{ "get-collect", { COLLECTED(1) }, 1, .racers = { remove_and_collect, get_first } },
	{ "get-take", { COLLECTED(1) }, 1, .racers = { take_first, get_first } },
	{ "get-refcount-churn", { PLAIN(1) }, 1, .racers = { churn_holds, always_find_first } },
	{ "get-grow", { PLAIN(3) }, 2, .racers = { grow_and_collect, get_across_pages } },
	{ "get-grow-third-page",
	  { PLAIN(5) },
	  4,
	  .racers = { grow_and_collect, get_across_pages } },
	{ "get-grow-exported",
	  { PLAIN(3) },
	  2,
	  .racers = { grow_and_collect, get_across_pages_exported } },
	{ "get-first-page", { PLAIN(1) }, .racers = { insert_one, get_first } },
	{ "forged-next-generation",
	  { PLAIN(1) },
	  1,
	  .racers = { remove_and_reuse, try_next_generation } },
	{ "forged-remove",
	  { PLAIN(1) },
	  1,
	  .racers = { remove_and_reuse, remove_next_generation } },
	{ "forged-high-bit",
	  { PLAIN(1), .index_bits = 8, .generation_bits = 8 },
	  .racers = { remove_with_a_bit_too_high } },
	{ "insert-get", { COPIES(1), RESERVED }, .racers = { insert_one, get_first } },
	{ "insert-get-exported",
	  { COPIES(1), RESERVED },
	  .racers = { insert_one, get_first_exported } },
	{ "insert-at", { PLAIN(1), RESERVED }, .racers = { insert_one, find_by_index } },
	{ "insert-acquire", { PLAIN(1), RESERVED }, .racers = { insert_one, acquire_and_release } },
	{ "insert-acquire-fast",
	  { PLAIN(1), RESERVED },
	  .racers = { insert_one, fast_acquire_and_release } },
	{ "insert-copy-out", { COPIES(1), RESERVED }, .racers = { insert_one, copy_first_out } },
	{ "insert-own", { PLAIN(1), RESERVED }, .racers = { insert_one, own_and_remove } },
	{ "insert-detach", { PLAIN(1), RESERVED }, .racers = { insert_one, detach_first } },
	{ "insert-remove",
	  { COLLECTED(1), RESERVED },
	  .racers = { insert_one, remove_and_collect } },
	{ "insert-remove-fast",
	  { COLLECTED(1), RESERVED },
	  .racers = { insert_one, fast_remove_and_collect } },
	{ "insert-get-fast",
	  { COPIES(1) },
	  1,
	  take_first,
	  .racers = { get_old_and_new, fast_insert_one } },
	{ "get-reuse-general",
	  { PLAIN(1) },
	  1,
	  .racers = { general_remove_and_reuse, get_old_and_new } },
	{ "removes-in-order",
	  { COLLECTED(2) },
	  2,
	  .racers = { remove_in_order, see_removes_in_order } },
	{ "removes-in-order-general",
	  { COLLECTED(2) },
	  2,
	  .racers = { general_remove_in_order, see_removes_in_order } },
	{ 0 }
};
