/*
 * Each stored table, loaded as docs/chosen-handles.md says, keeps the meaning of its handles. Every
 * round of inserts fills the table, so it reaches every slot in whatever order the library uses
 * them.
 */
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../support/fixture.h"

enum {
	MOST_HANDLES = 1024,
	MOST_SLOTS = 1024,
	LARGEST_VALUE = 65536,
	SPARE_SLOTS = 8,
	/* Enough to use up 4 bits of generations, and too few for 8 bits to come round. */
	ROUNDS = 20
};

static glob_t files;
static hantab_options options;

static struct stored {
	enum {
		LIVE,
		DEAD,
		STALE
	} kind;
	hantab_handle handle;
	uintptr_t number;
} stored[MOST_HANDLES];
static size_t stored_count;

#define assert_of(entry, condition) \
	ck_assert_msg(condition, "handle %#" PRIx64 ": expected %s", (entry)->handle, #condition)

/* ---- Reading a file ---- */

static uint64_t read_number(FILE *file)
{
	char word[32], *end;

	ck_assert_int_eq(fscanf(file, "%31s", word), 1);
	uint64_t number = strtoull(word, &end, 0);

	ck_assert_msg(!*end, "\"%s\" is not a number", word);
	return number;
}

static uint64_t read_field(FILE *file, const char *name)
{
	char word[32];

	ck_assert_int_eq(fscanf(file, "%31s", word), 1);
	ck_assert_str_eq(word, name);
	return read_number(file);
}

static void read_options(FILE *file)
{
	options = (hantab_options){ .flags = HANTAB_CHOSEN_HANDLES };
	options.value_size = (size_t)read_field(file, "value_size");
	options.max_capacity = read_field(file, "max_capacity");
	options.reuse = (hantab_reuse)read_field(file, "reuse");
	options.index_bits = (uint32_t)read_field(file, "index_bits");
	options.generation_bits = (uint32_t)read_field(file, "generation_bits");
	options.tag_bits = (uint32_t)read_field(file, "tag_bits");
	options.tag = (uint32_t)read_field(file, "tag");
	options.first_generation = read_field(file, "first_generation");
	uint64_t index_limit = read_field(file, "index_limit");

	if (!options.max_capacity)
		options.max_capacity = index_limit + SPARE_SLOTS;
	ck_assert_uint_le(options.max_capacity, MOST_SLOTS);
	ck_assert_uint_le(options.value_size, LARGEST_VALUE);
}

static void read_file(const char *path)
{
	FILE *file = fopen(path, "r");
	char kind[32];

	ck_assert_ptr_nonnull(file);
	read_options(file);
	for (stored_count = 0; fscanf(file, "%31s", kind) == 1; stored_count++) {
		struct stored entry = { .kind = STALE, .handle = read_number(file) };

		if (strcmp(kind, "live") == 0) {
			entry.kind = LIVE;
			entry.number = (uintptr_t)read_number(file);
		} else if (strcmp(kind, "dead") == 0) {
			entry.kind = DEAD;
		} else {
			ck_assert_str_eq(kind, "stale");
		}
		ck_assert_uint_lt(stored_count, MOST_HANDLES);
		stored[stored_count] = entry;
	}
	fclose(file);
}

/* ---- The table ---- */

static size_t value_size(void)
{
	return options.value_size ? options.value_size : sizeof(void *);
}

/* The number and then zeros, which also serves as a pointer. Valid until the next call. */
static const void *value_of(uintptr_t number)
{
	static uintptr_t value[LARGEST_VALUE / sizeof(uintptr_t)];

	value[0] = number;
	return value;
}

static void load(void)
{
	open_table(&options);
	for (const struct stored *entry = stored; entry < stored + stored_count; entry++) {
		if (entry->kind == LIVE)
			assert_ok(hantab_insert_at(table, entry->handle, value_of(entry->number),
						   value_size(), 0));
		else if (entry->kind == DEAD)
			assert_ok(hantab_set_latest(table, entry->handle, 0));
	}
	assert_ok(hantab_start_issuing(table));
	assert_ok(hantab_shrink(table));
}

static bool is_value_of(const struct stored *entry, const void *found)
{
	if (!options.value_size)
		return found == (void *)entry->number;
	return found && memcmp(found, value_of(entry->number), options.value_size) == 0;
}

static void assert_handles_keep_their_meaning(void)
{
	for (const struct stored *entry = stored; entry < stored + stored_count; entry++) {
		hantab_status status = hantab_status_of(table, entry->handle);
		const void *found = look_up(entry->handle);

		if (entry->kind == LIVE)
			assert_of(entry, status == HANTAB_OK && is_value_of(entry, found));
		else
			assert_of(entry, status == HANTAB_ESTALE && !found);
		assert_of(entry, hantab_tag(table, entry->handle) == options.tag);
	}
}

/* Returns how many entries there was room for. */
static size_t fill_and_empty(void)
{
	static hantab_handle added[MOST_SLOTS + 1];
	size_t count = 0;

	while (hantab_insert_many(table, value_of(UINTPTR_MAX), value_size(), 1, &added[count]) ==
	       HANTAB_OK)
		ck_assert_uint_le(++count, options.max_capacity);
	ck_assert_uint_eq(hantab_count(table) + hantab_stat(table, HANTAB_STAT_RETIRED),
			  options.max_capacity);
	assert_handles_keep_their_meaning();
	for (size_t i = 0; i < count; i++)
		assert_ok(hantab_remove(table, added[i]));
	assert_ok(hantab_collect(table));
	return count;
}

/* Returns how many. */
static size_t remove_live_entries(void)
{
	size_t count = 0;

	for (struct stored *entry = stored; entry < stored + stored_count; entry++) {
		if (entry->kind == LIVE) {
			assert_ok(hantab_remove(table, entry->handle));
			entry->kind = DEAD;
			count++;
		}
	}
	assert_ok(hantab_collect(table));
	return count;
}

static void churn(void)
{
	for (int round = 1; round <= ROUNDS; round++) {
		fill_and_empty();
		if (round % 4 == 0)
			assert_ok(hantab_shrink(table));
		assert_handles_keep_their_meaning();
	}
}

START_TEST(live_handles_resolve_and_dead_ones_stay_dead)
{
	read_file(files.gl_pathv[_i]);
	load();
	assert_handles_keep_their_meaning();
	ck_assert_uint_gt(fill_and_empty(), 0);
	churn();
	ck_assert_uint_gt(remove_live_entries(), 0);
	ck_assert_uint_eq(hantab_count(table), 0);
	churn();
}
END_TEST

int main(void)
{
	const char *top = getenv("srcdir");
	char pattern[4096];

	snprintf(pattern, sizeof pattern, "%s/tests/stored/*/*.txt", top ? top : ".");
	if (glob(pattern, 0, NULL, &files) != 0) {
		fprintf(stderr, "Nothing matches %s: set srcdir to the source tree\n", pattern);
		return EXIT_FAILURE;
	}
	Suite *suite = suite_create("stored");

	/* A group for each file, so that a failure names it. */
	for (int i = 0; i < (int)files.gl_pathc; i++)
		tcase_add_loop_test(add_group(suite, files.gl_pathv[i]),
				    live_handles_resolve_and_dead_ones_stay_dead, i, i + 1);
	int status = run_suites((Suite *const[]){ suite, NULL });

	globfree(&files);
	return status;
}
