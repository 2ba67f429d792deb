/*
 * Random history, perhaps a shrink, save, load, and so on. At every stage each live handle gives
 * its value, and no dead one resolves or is issued again. MODEL_SEED and MODEL_RUNS are as in
 * property.c. These tables have many pages, which is more than the model can follow.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "../../src/core/invariants.h"
#include "../common/callbacks.h"
#include "../common/random.h"
#include "../support/fixture.h"
#include "setting.h"

enum {
	DEFAULT_RUNS = 150,
	LOADS = 3,
	PHASES = 3,
	LONGEST_PHASE = 250,
	MOST_ISSUED = (LOADS + 1) * PHASES * LONGEST_PHASE,
	MOST_SLOTS = 512,
	/* With an allocator, values that are this far apart make pages of four slots. */
	WIDE_ALIGNMENT = 4096
};

/* An entry's value is its position here. */
static struct issue {
	hantab_handle handle;
	bool is_live;
} issues[MOST_ISSUED];

static size_t issued;
static hantab_options options;
static uint64_t seed, random_state;

#define check(condition) \
	((condition) ? (void)0 : (void)ck_abort_msg("MODEL_SEED=%" PRIu64 ": %s", seed, #condition))

static uint64_t below(uint64_t limit)
{
	return random_below(&random_state, limit);
}

static void choose_options(void)
{
	static const uint32_t layouts[][3] = {
		{ 32, 32, 0 }, { 32, 27, 5 }, { 24, 8, 0 }, { 9, 3, 2 }
	};
	static const uint32_t flags[] = { 0, HANTAB_NO_THREAD, HANTAB_MANUAL_COLLECT };
	const uint32_t *layout = layouts[below(LENGTH(layouts))];

	options = (hantab_options){ .max_capacity = 1 + below(MOST_SLOTS),
				    .destructor = below(2) ? count_call : NULL,
				    .flags = flags[below(LENGTH(flags))],
				    .reuse = (hantab_reuse)below(HANTAB_REUSE_NEVER + 1),
				    .index_bits = layout[0],
				    .generation_bits = layout[1],
				    .tag_bits = layout[2],
				    .tag = (uint32_t)below(1U << layout[2]) };
	/* So many that no handle comes round again. */
	if (options.reuse == HANTAB_REUSE_WRAP && options.generation_bits < 12)
		options.generation_bits = 12;
	if (below(3) > 0)
		options.value_size = sizeof(uintptr_t);
	if (below(4) == 0) {
		options.memory_size =
			HANTAB_MEMORY_SIZE(options.max_capacity, options.value_size, 0);
	} else if (below(4) > 0) {
		options.value_align = options.value_size ? WIDE_ALIGNMENT : 0;
		options.allocate = heap_allocate;
		options.deallocate = heap_deallocate;
	}
}

static void open_as(hantab_options chosen)
{
	/* A pointer takes more room than a copy of its size. */
	static char memory[HANTAB_MEMORY_SIZE(MOST_SLOTS, 0, 0)];

	chosen.memory = chosen.memory_size ? memory : NULL;
	check(hantab_create(&chosen, &table) == HANTAB_OK);
}

static void check_every_handle(void)
{
	uint64_t live = 0;

	for (size_t i = 0; i < issued; i++) {
		uintptr_t value = UINTPTR_MAX;
		hantab_status status =
			hantab_copy_out(table, issues[i].handle, &value, sizeof value);

		check(status == (issues[i].is_live ? HANTAB_OK : HANTAB_ESTALE));
		check(!issues[i].is_live || value == i);
		live += issues[i].is_live;
	}
	check(hantab_count(table) == live);
	check(!hantab_broken_invariant(table));
}

static void insert_if_room(void)
{
	uintptr_t value = issued;
	hantab_handle handle;
	hantab_status status = hantab_insert_many(table, &value, sizeof value, 1, &handle);

	if (status == HANTAB_OK)
		issues[issued++] = (struct issue){ handle, true };
	else if (status == HANTAB_EAGAIN)
		check(hantab_collect(table) == HANTAB_OK);
	else
		check(status == HANTAB_EFULL &&
		      hantab_count(table) + hantab_stat(table, HANTAB_STAT_RETIRED) ==
			      options.max_capacity);
}

/* Neighbours go together, so that whole pages fall empty. */
static void remove_some(void)
{
	size_t first = (size_t)below(issued);

	for (size_t i = first, end = first + below(below(8) ? 4 : 64); i < end && i < issued; i++) {
		check(hantab_remove(table, issues[i].handle) ==
		      (issues[i].is_live ? HANTAB_OK : HANTAB_ESTALE));
		issues[i].is_live = false;
	}
}

static void perhaps_shrink(void)
{
	if (below(4) == 0)
		return;
	check(hantab_collect(table) == HANTAB_OK);
	if (below(2))
		check(hantab_shrink(table) == HANTAB_OK);
}

static void make_history(void)
{
	for (int phase = 0; phase < PHASES; phase++) {
		uint64_t removes_in_ten = below(6);

		for (uint64_t steps = below(LONGEST_PHASE); steps > 0; steps--) {
			if (issued > 0 && below(10) < removes_in_ten)
				remove_some();
			else
				insert_if_room();
		}
		perhaps_shrink();
	}
	check_every_handle();
}

struct save {
	uint64_t first_generation, index_limit;
	struct saved_slot {
		hantab_handle latest;
		bool is_live;
		uintptr_t value;
	} slots[MOST_SLOTS];
};

static void save_table(struct save *save)
{
	save->first_generation = hantab_stat(table, HANTAB_STAT_FIRST_GENERATION);
	save->index_limit = hantab_stat(table, HANTAB_STAT_INDEX_LIMIT);
	check(save->index_limit <= options.max_capacity);
	for (uint64_t i = 0; i < save->index_limit; i++) {
		struct saved_slot *slot = &save->slots[i];

		slot->latest = hantab_latest(table, i);
		slot->is_live = hantab_copy_out(table, slot->latest, &slot->value,
						sizeof slot->value) == HANTAB_OK;
	}
}

static void load_slot(const struct saved_slot *slot)
{
	if (slot->is_live)
		check(hantab_insert_at(table, slot->latest, &slot->value, sizeof slot->value, 0) ==
		      HANTAB_OK);
	else if (slot->latest != HANTAB_NONE)
		check(hantab_set_latest(table, slot->latest, 0) == HANTAB_OK);
}

/* From a random slot on, so that pages are skipped, and with a shrink on the way. */
static void load_table(const struct save *save)
{
	hantab_options chosen = options;
	uint64_t start = below(MOST_SLOTS);
	uint64_t shrink_at = below(MOST_SLOTS);

	chosen.flags |= HANTAB_CHOSEN_HANDLES;
	chosen.first_generation = save->first_generation;
	open_as(chosen);
	for (uint64_t i = 0; i < save->index_limit; i++) {
		load_slot(&save->slots[(start + i) % save->index_limit]);
		if (i == shrink_at)
			check(hantab_shrink(table) == HANTAB_OK);
	}
	for (uint64_t i = 0; i < save->index_limit; i++)
		check(hantab_latest(table, i) == save->slots[i].latest);
	check_every_handle();
	check(hantab_start_issuing(table) == HANTAB_OK);
	perhaps_shrink();
}

START_TEST(saved_handles_keep_their_meaning)
{
	uint64_t first = setting("MODEL_SEED", 1);
	uint64_t runs = setting("MODEL_RUNS", DEFAULT_RUNS);
	static struct save save;

	for (seed = first; seed < first + runs; seed++) {
		random_state = seed;
		issued = 0;
		choose_options();
		options.first_generation = 1 + below((UINT64_C(1) << options.generation_bits) - 1);
		open_as(options);
		make_history();
		for (int i = 0; i < LOADS; i++) {
			save_table(&save);
			close_table();
			load_table(&save);
			make_history();
		}
		close_table();
	}
}
END_TEST

int main(void)
{
	return run_suites((Suite *const[]){
		SUITE_OF("save_and_load", saved_handles_keep_their_meaning), NULL });
}
