/* A host may have a table for each connection. */
#include <inttypes.h>

#include "../../src/core/invariants.h"
#include "../common/length.h"
#include "cases.h"
#include "observe.h"

enum {
	TABLES = 400,
	SMALL_TABLE_BYTES = 16 * 1024,
	MANY_ENTRIES = 5000,
	LARGEST_VALUE = 1000
};

static void ignore_value(void *value, hantab_handle handle, void *context)
{
	(void)value;
	(void)handle;
	(void)context;
}

static const hantab_options kinds[] = {
	{ .name = "pointers" },
	{ .name = "destructor", .destructor = ignore_value },
	{ .name = "values", .value_size = 24 },
	{ .name = "large values", .value_size = LARGEST_VALUE },
	{ .name = "wrap", .reuse = HANTAB_REUSE_WRAP },
	{ .name = "debug", .flags = HANTAB_DEBUG },
};

/* The value is the number, or starts with it. */
static hantab_handle insert_number(hantab *table, const hantab_options *kind, uintptr_t number)
{
	uintptr_t copy[LARGEST_VALUE / sizeof number] = { number };
	hantab_handle handle;

	if (kind->value_size)
		require_ok(hantab_insert_copy(table, copy, kind->value_size, &handle));
	else
		require_ok(hantab_insert(table, (void *)number, &handle));
	return handle;
}

static uintptr_t number_at(const hantab *table, const hantab_options *kind, hantab_handle handle)
{
	hantab_read_lock();
	const uintptr_t *value = hantab_get(table, handle);
	uintptr_t number = value && kind->value_size ? *value : (uintptr_t)value;

	hantab_read_unlock();
	return number;
}

static hantab *create_with_one_entry(const hantab_options *kind)
{
	hantab *table;

	require_ok(hantab_create(kind, &table));
	insert_number(table, kind, 1);
	return table;
}

/* Starts the library's threads, whose stacks are not part of any table's cost. */
static void prepare_to_measure(void)
{
	use_up_large_pages();
	create_observed_table(0);
	destructor_thread_of(create_observed_table(HANTAB_DEBUG));
	wait_until(other_threads_are_asleep());
}

static void later_tables_take_at_most_16_kb(void)
{
	prepare_to_measure();
	for (const hantab_options *kind = kinds; kind < kinds + LENGTH(kinds); kind++) {
		uint64_t before = address_space_bytes();
		uint64_t each;

		for (size_t i = 0; i < TABLES; i++)
			create_with_one_entry(kind);
		each = (address_space_bytes() - before) / TABLES;
		if (each > SMALL_TABLE_BYTES)
			fail("%s: a table takes %" PRIu64 " bytes", kind->name, each);
	}
}

/* The kernel merges adjacent mappings, so only the holes would show them. */
static void later_tables_add_no_mapping(void)
{
	hantab *tables[TABLES];
	unsigned before;

	skip_without_glibc("musl's malloc adds mappings of its own");
	prepare_to_measure();
	before = count_mappings();
	for (const hantab_options *kind = kinds; kind < kinds + LENGTH(kinds); kind++) {
		for (size_t i = 0; i < TABLES; i++)
			tables[i] = create_with_one_entry(kind);
		for (size_t i = 0; i < TABLES; i += 2) {
			hantab_clear(tables[i]);
			require_ok(hantab_destroy(tables[i]));
		}
		require(count_mappings() <= before);
	}
}

static void grow_and_shrink(hantab *table, const hantab_options *kind)
{
	static hantab_handle handles[MANY_ENTRIES];
	uint64_t full_bytes;

	for (size_t i = 0; i < MANY_ENTRIES; i++)
		handles[i] = insert_number(table, kind, i + 1);
	require(!hantab_broken_invariant(table));
	full_bytes = hantab_stat(table, HANTAB_STAT_BYTES);
	for (size_t i = 0; i < MANY_ENTRIES; i++) {
		require(number_at(table, kind, handles[i]) == i + 1);
		require_ok(hantab_remove(table, handles[i]));
	}
	require_ok(hantab_collect(table));
	require_ok(hantab_shrink(table));
	require(!hantab_broken_invariant(table));
	/* With WRAP, pages that were restored lately stay. */
	require(kind->reuse == HANTAB_REUSE_WRAP ||
		hantab_stat(table, HANTAB_STAT_BYTES) < full_bytes / 2);
	for (size_t i = 0; i < MANY_ENTRIES; i++)
		require(!hantab_contains(table, handles[i]));
}

static void later_tables_grow_and_shrink(void)
{
	use_up_large_pages();
	for (const hantab_options *kind = kinds; kind < kinds + LENGTH(kinds); kind++) {
		hantab *table = create_with_one_entry(kind);

		require(hantab_stat(table, HANTAB_STAT_BYTES) <= SMALL_TABLE_BYTES);
		grow_and_shrink(table, kind);
		grow_and_shrink(table, kind);
		require(hantab_clear(table) == 1);
		require_ok(hantab_destroy(table));
	}
}

static void destroyed_table_leaves_its_large_pages_to_the_next(void)
{
	hantab *first = create_with_one_entry(kinds);
	uint64_t large_bytes = hantab_stat(first, HANTAB_STAT_BYTES);

	use_up_large_pages();
	require(hantab_stat(create_with_one_entry(kinds), HANTAB_STAT_BYTES) < large_bytes);
	require_ok(hantab_destroy(first));
	require(hantab_stat(create_with_one_entry(kinds), HANTAB_STAT_BYTES) == large_bytes);
}

const struct host_case small_tables_cases[] = {
	CASE(later_tables_take_at_most_16_kb),
	CASE(later_tables_add_no_mapping),
	CASE(later_tables_grow_and_shrink),
	CASE(destroyed_table_leaves_its_large_pages_to_the_next),
	{ 0 },
};
