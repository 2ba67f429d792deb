/* Saves tables as docs/chosen-handles.md says, into the current directory. README.md has the
 * format. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <hantab.h>

#include "../common/length.h"
#include "../common/random.h"

enum {
	MOST_ENTRIES = 300,
	MOST_REMOVES = 4096,
	/* About half of 8 bits' generations, so that with WRAP none of these is due again soon. */
	LISTED_REMOVES = 120,
	/* So large that a page has only a few slots. */
	LARGE_VALUE = 65536,
	TABLES_WITH_LARGE_PAGES = 64
};

#define SIGN_BIT (UINT64_C(1) << 31)
#define NARROW(index, generation) .index_bits = (index), .generation_bits = (generation)
#define WRAP .reuse = HANTAB_REUSE_WRAP
#define NEVER .reuse = HANTAB_REUSE_NEVER

static const struct recipe {
	const char *name;
	size_t entries, churn;
	hantab_options options;
	enum {
		ANY_START,
		LOW_START,
		HIGH_START
	} start; /* which side of SIGN_BIT */
	bool shrinks;
} recipes[] = {
	{ "default-low", 12, 30, .start = LOW_START },
	{ "default-high", 12, 30, .start = HIGH_START },
	{ "default-values", 12, 30, { .value_size = 8 }, .start = HIGH_START },
	{ "default-past-sign-bit", 6, 40, .options = { .first_generation = SIGN_BIT - 3 } },
	{ "default-past-zero", 6, 40, .options = { .first_generation = UINT32_MAX - 2 } },
	{ "default-tagged", 12, 30, .options = { .tag_bits = 5, .tag = 19 } },
	{ "narrow", 12, 30, .options = { NARROW(24, 8) } },
	{ "narrow-for-double", 12, 30, .options = { NARROW(24, 29), .value_size = 24 } },
	{ "narrow-tagged-retired", 6, 50,
	  .options = { NARROW(9, 3), .tag_bits = 2, .tag = 3, .first_generation = 5 } },
	{ "never-high", 12, 20, { NEVER }, .start = HIGH_START },
	{ "never-narrow", 12, 20, .options = { NEVER, NARROW(20, 11), .value_size = 8 } },
	{ "wrap-past-zero", 6, 40,
	  .options = { WRAP, .first_generation = UINT32_MAX - 2, .max_capacity = 8 } },
	{ "wrap-full-circle", 6, 3000, .options = { WRAP, NARROW(24, 8), .max_capacity = 8 } },
	{ "shrunk-values", 48, 60, { .value_size = LARGE_VALUE }, HIGH_START, .shrinks = true },
	{ "shrunk-narrow", 48, 60, { NARROW(16, 4), .value_size = LARGE_VALUE }, .shrinks = true },
	{ "shrunk-never", 48, 20, { NEVER, .value_size = LARGE_VALUE }, .shrinks = true },
	{ "shrunk-wrap",
	  48,
	  60,
	  { WRAP, NARROW(24, 8), .value_size = LARGE_VALUE },
	  .shrinks = true },
	{ "shrunk-pointers", MOST_ENTRIES, 60, .shrinks = true },
};

static hantab *table;
static size_t value_size;
static uintptr_t value[LARGE_VALUE / sizeof(uintptr_t)];
static hantab_handle removed[MOST_REMOVES];
static size_t remove_count;

#define require(condition) ((condition) ? (void)0 : give_up(#condition))

static _Noreturn void give_up(const char *condition)
{
	fprintf(stderr, "record: expected %s\n", condition);
	exit(EXIT_FAILURE);
}

static uint64_t first_generation(void)
{
	return hantab_stat(table, HANTAB_STAT_FIRST_GENERATION);
}

/* Tries until the library picks a first generation that suits the recipe. */
static void create(const struct recipe *recipe)
{
	for (;;) {
		require(hantab_create(&recipe->options, &table) == HANTAB_OK);
		if (recipe->start != (first_generation() < SIGN_BIT ? HIGH_START : LOW_START))
			break;
		require(hantab_destroy(table) == HANTAB_OK);
	}
	value_size = recipe->options.value_size ? recipe->options.value_size : sizeof(void *);
	remove_count = 0;
}

static hantab_handle insert_next(void)
{
	hantab_handle handle;

	value[0]++;
	require(hantab_insert_many(table, value, value_size, 1, &handle) == HANTAB_OK);
	return handle;
}

static void remove_entry(hantab_handle handle)
{
	require(remove_count < MOST_REMOVES);
	require(hantab_remove(table, handle) == HANTAB_OK);
	require(hantab_collect(table) == HANTAB_OK);
	removed[remove_count++] = handle;
}

/* A table that is to shrink keeps only its highest entries, so that it has a hole below them. */
static bool stays(const struct recipe *recipe, hantab_handle handle)
{
	uint32_t index = hantab_index(table, handle);

	return index % 3 != 0 && (!recipe->shrinks || index + 8 >= recipe->entries);
}

static void make_history(const struct recipe *recipe)
{
	hantab_handle handles[MOST_ENTRIES] = { 0 };
	uint64_t random_state = 1;

	require(recipe->entries > 0 && recipe->entries <= MOST_ENTRIES);
	for (size_t i = 0; i < recipe->entries; i++)
		handles[i] = insert_next();
	for (size_t i = 0; i < recipe->churn; i++) {
		hantab_handle *handle = &handles[random_below(&random_state, recipe->entries)];

		remove_entry(*handle);
		*handle = insert_next();
	}
	for (size_t i = 0; i < recipe->entries; i++) {
		if (!stays(recipe, handles[i]))
			remove_entry(handles[i]);
	}
	if (recipe->shrinks) {
		require(hantab_shrink(table) == HANTAB_OK);
		require(hantab_stat(table, HANTAB_STAT_CAPACITY) <
			hantab_stat(table, HANTAB_STAT_INDEX_LIMIT));
	}
}

static void save_options(FILE *file, const hantab_options *options)
{
	fprintf(file, "value_size %zu\n", options->value_size);
	fprintf(file, "max_capacity %" PRIu64 "\n", options->max_capacity);
	fprintf(file, "reuse %d\n", (int)options->reuse);
	fprintf(file, "index_bits %" PRIu32 "\n", options->index_bits);
	fprintf(file, "generation_bits %" PRIu32 "\n", options->generation_bits);
	fprintf(file, "tag_bits %" PRIu32 "\n", options->tag_bits);
	fprintf(file, "tag %" PRIu32 "\n", options->tag);
	fprintf(file, "first_generation %#" PRIx64 "\n", first_generation());
}

static void save_slots(FILE *file)
{
	static uintptr_t found[LENGTH(value)];
	uint64_t limit = hantab_stat(table, HANTAB_STAT_INDEX_LIMIT);

	fprintf(file, "index_limit %" PRIu64 "\n", limit);
	for (uint64_t index = 0; index < limit; index++) {
		hantab_handle latest = hantab_latest(table, index);

		if (hantab_copy_out(table, latest, found, value_size) == HANTAB_OK)
			fprintf(file, "live %#" PRIx64 " %" PRIuPTR "\n", latest, found[0]);
		else if (latest != HANTAB_NONE)
			fprintf(file, "dead %#" PRIx64 "\n", latest);
	}
}

static void save_stale_handles(FILE *file, const hantab_options *options)
{
	bool forgets = options->reuse == HANTAB_REUSE_WRAP && remove_count > LISTED_REMOVES;

	for (size_t i = forgets ? remove_count - LISTED_REMOVES : 0; i < remove_count; i++) {
		if (removed[i] != hantab_latest(table, hantab_index(table, removed[i])))
			fprintf(file, "stale %#" PRIx64 "\n", removed[i]);
	}
}

static void record(const struct recipe *recipe)
{
	char path[64];

	snprintf(path, sizeof path, "%s.txt", recipe->name);
	FILE *file = fopen(path, "w");

	require(file);
	create(recipe);
	make_history(recipe);
	save_options(file, &recipe->options);
	save_slots(file);
	save_stale_handles(file, &recipe->options);
	require(fclose(file) == 0);
	require(hantab_destroy(table) == HANTAB_OK);
}

int main(void)
{
	/* Those that follow get compact pages, so that a few hundred entries can shrink. */
	static hantab *others[TABLES_WITH_LARGE_PAGES];

	for (size_t i = 0; i < LENGTH(others); i++)
		require(hantab_create(NULL, &others[i]) == HANTAB_OK);
	for (size_t i = 0; i < LENGTH(recipes); i++)
		record(&recipes[i]);
	printf("Saved %zu tables with release %s\n", LENGTH(recipes), hantab_version());
	return EXIT_SUCCESS;
}
