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

static const hantab_options kinds[] = {
	{ .name = "pointers" },
	{ .name = "destructor", .destructor = ignore_value },
	{ .name = "values", .value_size = 24 },
	{ .name = "large values", .value_size = LARGEST_VALUE },
	{ .name = "in insert", .destructor = ignore_value, .flags = HANTAB_COLLECT_IN_INSERT },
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
	create_observed_table(0);
	destructor_thread_of(create_observed_table(HANTAB_DEBUG));
	wait_until(other_threads_are_asleep());
}

static void small_tables_take_at_most_16_kb(void)
{
	prepare_to_measure();
	for (const hantab_options *kind = kinds; kind < kinds + LENGTH(kinds); kind++) {
		uint64_t before = address_space_bytes();
		uint64_t each;

		for (size_t i = 0; i < TABLES; i++)
			require(hantab_stat(create_with_one_entry(kind), HANTAB_STAT_BYTES) <=
				SMALL_TABLE_BYTES);
		each = (address_space_bytes() - before) / TABLES;
		/* musl's malloc rounds blocks up by more than is left. */
		if (HAS_GLIBC && each > SMALL_TABLE_BYTES)
			fail("%s: a table takes %" PRIu64 " bytes", kind->name, each);
	}
}

/* The kernel merges adjacent mappings, so only the holes would show them. */
static void small_tables_add_no_mapping(void)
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

static void small_tables_grow_and_shrink(void)
{
	for (const hantab_options *kind = kinds; kind < kinds + LENGTH(kinds); kind++) {
		hantab *table = create_with_one_entry(kind);

		require(hantab_stat(table, HANTAB_STAT_BYTES) <= SMALL_TABLE_BYTES);
		grow_and_shrink(table, kind);
		grow_and_shrink(table, kind);
		require(hantab_clear(table) == 1);
		require_ok(hantab_destroy(table));
	}
}

static void late_table_gives_its_memory_back_to_the_system(void)
{
	const hantab_options *kind = &kinds[2];
	hantab *table = NULL;
	uint64_t before;
	uint64_t full;

	prepare_to_measure();
	for (size_t i = 0; i < TABLES; i++)
		table = create_with_one_entry(kind);
	for (uintptr_t i = 0; i < 100 * MANY_ENTRIES; i++)
		insert_number(table, kind, i);
	/* This keeps malloc from trimming its heap. */
	create_with_one_entry(kind);
	full = hantab_stat(table, HANTAB_STAT_BYTES);
	before = address_space_bytes();
	hantab_clear(table);
	require_ok(hantab_collect(table));
	require_ok(hantab_shrink(table));
	require(address_space_bytes() < before - full / 10 * 9);
}

const struct host_case small_tables_cases[] = {
	CASE(small_tables_take_at_most_16_kb),
	CASE(small_tables_add_no_mapping),
	CASE(small_tables_grow_and_shrink),
	CASE(late_table_gives_its_memory_back_to_the_system),
	{ 0 },
};
