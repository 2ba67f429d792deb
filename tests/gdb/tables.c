/*
 * Builds a table of each kind, and stops for cores.sh to take a core. It leaves gdb commands in
 * NAME.gdb, and the library's own answers to them in NAME.expected.
 */
#include <hantab.h>
#include <hantab_typed.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "../common/callbacks.h"
#include "../common/reader.h"

#define REQUIRE(condition) require(condition, #condition)
#define FEW 12
#define MANY 9000

struct script {
	FILE *commands;
	FILE *expected;
};

/* What a stripped library must answer, what it cannot, and what it must refuse to walk. */
static struct script public;
static struct script private;
static FILE *hidden_tables;

HANTAB_TYPED(number, int);

/* For cores.sh to name. */
number_table typed_table;
number_handle typed_handle;

static void require(bool holds, const char *condition)
{
	if (holds)
		return;
	fprintf(stderr, "not so: %s\n", condition);
	_exit(1);
}

static FILE *create_file(const char *name)
{
	FILE *file = fopen(name, "w");

	REQUIRE(file != NULL);
	return file;
}

static bool is_hidden(const hantab_options *options)
{
	return options->flags & (HANTAB_DEBUG | HANTAB_DESTROY_AT_ONCE);
}

/* gdb also shows the values of a table that gives them only to references. */
static uintptr_t value_of(hantab *table, const hantab_options *options, hantab_handle handle)
{
	hantab_ref ref;
	uintptr_t value;

	if (!(options->flags & HANTAB_DESTROY_AT_ONCE))
		return (uintptr_t)hantab_get(table, handle);
	hantab_acquire(table, handle, &ref);
	value = (uintptr_t)ref.value;
	hantab_release(&ref);
	return value;
}

static void ask_about(hantab *table, const hantab_options *options, hantab_handle handle)
{
	const struct script *script = is_hidden(options) ? &private : &public;
	uintptr_t address = (uintptr_t)table;
	char line[512];

	fprintf(script->commands,
		"printf \"%%lx\\n\", $hantab_get(0x%" PRIxPTR ", 0x%" PRIx64 ")\n", address,
		handle);
	fprintf(script->expected, "%" PRIxPTR "\n", value_of(table, options, handle));
	hantab_explain(table, handle, line, sizeof line);
	fprintf(private.commands, "hantab explain 0x%" PRIxPTR " 0x%" PRIx64 "\n", address, handle);
	fprintf(private.expected, "%s\n", line);
}

static void ask_for_entries(hantab *table, const hantab_options *options)
{
	const struct script *script = is_hidden(options) ? &private : &public;

	if (is_hidden(options))
		fprintf(hidden_tables, "0x%" PRIxPTR "\n", (uintptr_t)table);
	fprintf(script->commands, "hantab entries 0x%" PRIxPTR "\n", (uintptr_t)table);
	for (hantab_cursor cursor = { 0 }; hantab_next(table, &cursor);)
		fprintf(script->expected, "handle 0x%" PRIx64 ": 0x%" PRIxPTR "\n", cursor.handle,
			value_of(table, options, cursor.handle));
	fprintf(script->expected, "%" PRIu64 " live\n", hantab_count(table));
}

static void ask(hantab *table, const hantab_options *options, const hantab_handle *handles,
		size_t count)
{
	uint64_t generation = UINT64_C(1) << (options->index_bits ? options->index_bits : 32);
	const hantab_handle odd[] = { HANTAB_NONE,
				      1,
				      UINT64_MAX,
				      handles[0] + generation,
				      handles[0] - generation,
				      handles[0] + 400,
				      handles[0] | (generation - 1),
				      handles[0] ^ UINT64_C(1) << 63,
				      (handles[0] | UINT64_C(1) << 62) >> 11 << 11 };

	hantab_read_lock();
	for (size_t i = 0; i < count; i += i < FEW ? 1 : 499)
		ask_about(table, options, handles[i]);
	for (size_t i = 0; i < sizeof odd / sizeof *odd; i++)
		ask_about(table, options, odd[i]);
	ask_for_entries(table, options);
	hantab_read_unlock();
}

static hantab_handle insert(hantab *table, size_t number)
{
	uintptr_t value = 0x1000 + number;
	hantab_handle handle;

	REQUIRE(hantab_insert_many(table, &value, sizeof value, 1, &handle) == HANTAB_OK);
	return handle;
}

/* Leaves an entry in each state, and with many entries a gap that a shrink has given back. */
static void check_issued(hantab_options options, size_t count)
{
	static hantab_handle handles[MANY];
	hantab_ref ref;
	hantab_key key;
	hantab *table;

	options.flags |= HANTAB_NO_THREAD;
	options.destructor = ignore_value;
	REQUIRE(hantab_create(&options, &table) == HANTAB_OK);
	for (size_t i = 0; i < count; i++)
		handles[i] = insert(table, i);
	for (size_t i = 1; i <= 4; i++)
		REQUIRE(hantab_remove(table, handles[i]) == HANTAB_OK);
	for (size_t i = 600; i < count && i < 8300; i++)
		REQUIRE(hantab_remove(table, handles[i]) == HANTAB_OK);
	REQUIRE(hantab_collect(table) == HANTAB_OK);
	handles[5] = insert(table, 5);
	if (count == MANY) {
		REQUIRE(hantab_shrink(table) == HANTAB_OK);
		REQUIRE(hantab_stat(table, HANTAB_STAT_CAPACITY) < MANY);
	}
	REQUIRE(hantab_prepare(table, &ref) == HANTAB_OK);
	handles[6] = ref.handle;
	REQUIRE(hantab_own(table, handles[7], &key) == HANTAB_OK);
	REQUIRE(hantab_acquire(table, handles[8], &ref) == HANTAB_OK);
	REQUIRE(hantab_share(&ref) == HANTAB_OK);
	REQUIRE(hantab_acquire(table, handles[9], &ref) == HANTAB_OK);
	REQUIRE(hantab_remove(table, handles[9]) == HANTAB_OK);
	REQUIRE(hantab_remove(table, handles[10]) == HANTAB_OK);
	ask(table, &options, handles, count);
}

static void check_chosen(void)
{
	const hantab_options options = { .name = "chosen",
					 .flags = HANTAB_CHOSEN_HANDLES,
					 .first_generation = 5,
					 .max_capacity = 1000000 };
	/* Generations below the first come last, so the fourth handle is older than the third. */
	const hantab_handle handles[] = { UINT64_C(5) << 32 | 3, UINT64_C(9) << 32 | 999999,
					  UINT64_C(2) << 32 | 70000, UINT64_C(7) << 32 | 70000 };
	hantab *table;

	REQUIRE(hantab_create(&options, &table) == HANTAB_OK);
	for (size_t i = 0; i < 3; i++) {
		const void *value = &handles[i];

		REQUIRE(hantab_insert_at(table, handles[i], &value, sizeof value, 0) == HANTAB_OK);
	}
	ask(table, &options, handles, 4);
}

static void stall_a_grace_period(void)
{
	static struct reader reader; /* never stopped */
	const hantab_options options = { .destructor = ignore_value };
	FILE *expected = create_file("readers.expected");
	char lines[512];
	hantab *table;

	REQUIRE(hantab_create(&options, &table) == HANTAB_OK);
	start_inline_reader(&reader);
	REQUIRE(hantab_remove(table, insert(table, 0)) == HANTAB_OK);
	while (hantab_describe_readers(lines, sizeof lines) == 0)
		usleep(10000);
	fputs(lines, expected);
	/* This section began too late to be waited for. */
	hantab_read_lock();
}

int main(void)
{
	static char memory[HANTAB_MEMORY_SIZE(20, sizeof(uintptr_t), 0)];
	const size_t size = sizeof(uintptr_t);
	const hantab_options kinds[] = {
		{ .name = "pointer" },
		{ .name = "value", .value_size = size },
		{ .name = "heapless",
		  .value_size = size,
		  .max_capacity = 20,
		  .memory = memory,
		  .memory_size = sizeof memory },
		{ .name = "narrow", .index_bits = 16, .generation_bits = 8 },
		{ .name = "tagged", .tag_bits = 4, .tag = 9 },
		{ .name = "wrap", .reuse = HANTAB_REUSE_WRAP },
		{ .name = "never", .reuse = HANTAB_REUSE_NEVER },
		{ .name = "debug", .flags = HANTAB_DEBUG },
		{ .name = "at once", .flags = HANTAB_DESTROY_AT_ONCE },
	};
	const hantab_options unused = { .name = "unused" };
	const hantab_handle stranger = UINT64_C(1) << 32;
	static int answer = 42;
	hantab *table;

	public = (struct script){ create_file("public.gdb"), create_file("public.expected") };
	private = (struct script){ create_file("private.gdb"), create_file("private.expected") };
	hidden_tables = create_file("hidden");
	for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
		check_issued(kinds[i], FEW);
		if (!kinds[i].memory)
			check_issued(kinds[i], MANY);
	}
	check_chosen();
	REQUIRE(hantab_create(&unused, &table) == HANTAB_OK);
	ask(table, &unused, &stranger, 1);
	ask_about(NULL, &unused, stranger);
	REQUIRE(number_create(NULL, &typed_table) == HANTAB_OK);
	REQUIRE(number_insert(typed_table, &answer, &typed_handle) == HANTAB_OK);
	stall_a_grace_period();
	REQUIRE(fflush(NULL) == 0);
	return raise(SIGTRAP);
}
