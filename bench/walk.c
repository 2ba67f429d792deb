#include "measures.h"

#include <hantab.h>

#include "crew.h"
#include "population.h"
#include "stopwatch.h"

struct walker {
	struct population population;
	struct sample sample;
};

static void thin_and_walk(void *context, unsigned number)
{
	struct walker *walker = context;
	struct population *population = &walker->population;
	const struct batch *all = &population->all;
	const struct trial *trial = population->trial;
	size_t stride = trial->workload->slots_per_entry;
	uint64_t live = 0;
	uint64_t ids = 0;
	uint64_t visited = 0;

	(void)number;
	population_insert(population, all->table);
	for (size_t kept = 0; kept < all->count; kept += stride) {
		size_t left = all->count - kept;

		population_run(population, LOOP_REMOVE, kept + 1,
			       (left < stride ? left : stride) - 1);
		ids += all->objects[kept].id;
		live++;
	}
	trial_drain_table(trial, all->table);
	struct stopwatch start = stopwatch_start();

	do {
		trial_expect(trial, "a walk's sum", trial->contender->loops[LOOP_WALK](all), ids);
		visited += live;
	} while (nanoseconds(CLOCK_MONOTONIC) < start.wall + trial->nanoseconds);
	walker->sample = stopwatch_per_operation(start, visited);
	for (size_t kept = 0; kept < all->count; kept += stride)
		population_run(population, LOOP_REMOVE, kept, 1);
}

struct sample measure_walk(const struct trial *trial)
{
	struct walker walker = { 0 };
	struct crew crew;

	population_init(&walker.population, trial, trial->entries, 1);
	walker.population.all.table = trial_create_table(trial, trial->entries);
	crew_start(&crew, trial, thin_and_walk, &walker);
	crew_join(&crew);
	trial_destroy_table(trial, walker.population.all.table);
	population_free(&walker.population, 0);
	return walker.sample;
}

struct share {
	uint64_t ids;
	struct sample sample;
};

struct split_walk {
	struct population population;
	struct crew crew;
	struct share *shares;
};

static uint64_t sum_range(const hantab *table, uint64_t first, uint64_t end)
{
	hantab_scan scan = hantab_scan_range(first, end);
	uint64_t sum = 0;

	hantab_read_lock();
	while (hantab_scan_next(table, &scan))
		sum += ((const struct object *)scan.value)->id;
	hantab_read_unlock();
	return sum;
}

/* The threads do not meet between walks, since that would time the barrier. */
static void walk_share(void *context, unsigned number)
{
	struct split_walk *walk = context;
	const struct trial *trial = walk->population.trial;
	const hantab *table = walk->population.all.table;
	uint64_t limit = hantab_stat(table, HANTAB_STAT_INDEX_LIMIT);
	uint64_t first = limit * number / trial->threads;
	uint64_t end = limit * (number + 1) / trial->threads;
	uint64_t ids = sum_range(table, first, end);
	uint64_t walks = 0;

	crew_meet(&walk->crew);
	struct stopwatch start = stopwatch_start();

	do {
		trial_expect(trial, "a range's sum", sum_range(table, first, end), ids);
		walks++;
	} while (nanoseconds(CLOCK_MONOTONIC) < start.wall + trial->nanoseconds);
	walk->shares[number] =
		(struct share){ ids, stopwatch_per_operation(start, walks * trial->entries) };
}

struct sample measure_split_walk(const struct trial *trial)
{
	struct split_walk walk = { .shares = allocate_lines(trial->threads, sizeof(struct share)) };
	struct sample slowest = { 0 };
	uint64_t ids = 0;

	population_init(&walk.population, trial, trial->entries, 1);
	population_insert(&walk.population, trial_create_table(trial, trial->entries));
	crew_start(&walk.crew, trial, walk_share, &walk);
	crew_join(&walk.crew);
	for (unsigned i = 0; i < trial->threads; i++) {
		ids += walk.shares[i].ids;
		if (walk.shares[i].sample.value > slowest.value)
			slowest = walk.shares[i].sample;
	}
	trial_expect(trial, "the sum of all ranges", ids,
		     (uint64_t)trial->entries * (trial->entries + 1) / 2);
	population_remove(&walk.population);
	trial_destroy_table(trial, walk.population.all.table);
	population_free(&walk.population, 0);
	free(walk.shares);
	return slowest;
}
