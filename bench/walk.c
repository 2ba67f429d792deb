#include "walk.h"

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
