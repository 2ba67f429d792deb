#include "population.h"

#include <string.h>

#include "system.h"

void population_init(struct population *population, const struct trial *trial, size_t count,
		     size_t first_id)
{
	struct batch all = {
		.lifetime = trial->workload->lifetime,
		.count = count,
		.handles = allocate_lines(count, sizeof(uint64_t)),
		.objects = allocate_lines(count, sizeof(struct object)),
	};
	uint64_t *destroyed = allocate_lines(1, sizeof *destroyed);

	for (uint32_t i = 0; i < all.count; i++)
		all.objects[i] = (struct object){ (uint32_t)first_id + i, 1, destroyed };
	if (loop_replaces(trial->workload->loop)) {
		all.twins = allocate_lines(count, sizeof *all.twins);
		memcpy(all.twins, all.objects, count * sizeof *all.twins);
		all.holds_twin = allocate_lines(count, sizeof *all.holds_twin);
	}
	*population = (struct population){ trial, all, destroyed, NULL };
}

void population_run(const struct population *population, enum loop loop, size_t first, size_t count)
{
	const struct trial *trial = population->trial;
	struct batch part = population->all;

	part.count = count;
	part.handles += first;
	part.objects += first;
	uint64_t result = trial->contender->loops[loop](&part);

	if (loop == LOOP_INSERT || loop == LOOP_REMOVE) {
		trial_expect(trial, loop == LOOP_INSERT ? "inserts" : "removes", result, count);
		return;
	}
	uint64_t first_id = population->all.objects->id + first;

	trial_expect(trial, "sum of the live ids", result, (2 * first_id + count - 1) * count / 2);
}

void population_insert(struct population *population, void *table)
{
	population->all.table = table;
	population_run(population, LOOP_INSERT, 0, population->all.count);
}

void population_renew(struct population *population)
{
	const struct batch *all = &population->all;

	population->stale = allocate_lines(all->count, sizeof *all->handles);
	memcpy(population->stale, all->handles, all->count * sizeof *all->handles);
	population_remove(population);
	population_insert(population, all->table);
}

void population_expect_removed(const struct population *population)
{
	const struct trial *trial = population->trial;

	trial_expect(trial, "sum of the ids behind stale handles",
		     trial->contender->loops[LOOP_LOCKED_GET](&population->all), 0);
}

void population_remove(struct population *population)
{
	population_run(population, LOOP_LOCKED_GET, 0, population->all.count);
	population_run(population, LOOP_REMOVE, 0, population->all.count);
	population_expect_removed(population);
}

void population_free(struct population *population, uint64_t replaced)
{
	const struct batch *all = &population->all;

	trial_expect(population->trial, "destructor calls", *population->destroyed,
		     all->lifetime == LIFETIME_BORROWED ? 0 : all->count + replaced);
	free(all->handles);
	free(all->objects);
	free(all->twins);
	free(all->holds_twin);
	free(population->destroyed);
	free(population->stale);
}
