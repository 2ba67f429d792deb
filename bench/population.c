#include "population.h"

#include "system.h"

void population_init(struct population *population, const struct trial *trial, uint32_t first_id)
{
	struct batch all = {
		.lifetime = trial->workload->lifetime,
		.count = trial->entries,
		.handles = allocate_lines(trial->entries, sizeof(uint64_t)),
		.objects = allocate_lines(trial->entries, sizeof(struct object)),
	};
	uint64_t *destroyed = allocate_lines(1, sizeof *destroyed);

	for (uint32_t i = 0; i < all.count; i++)
		all.objects[i] = (struct object){ first_id + i, 1, destroyed };
	*population = (struct population){ trial, all, destroyed };
}

static void run(const struct population *population, enum loop loop, const char *what,
		uint64_t expected)
{
	const struct trial *trial = population->trial;

	trial_expect(trial, what, trial->contender->loops[loop](&population->all), expected);
}

void population_insert(struct population *population, void *table)
{
	population->all.table = table;
	run(population, LOOP_INSERT, "inserts", population->all.count);
}

void population_remove(struct population *population)
{
	uint64_t ids = 0;

	for (size_t i = 0; i < population->all.count; i++)
		ids += population->all.objects[i].id;
	run(population, LOOP_LOCKED_GET, "sum of the live ids", ids);
	run(population, LOOP_REMOVE, "removes", population->all.count);
	run(population, LOOP_LOCKED_GET, "sum of the ids behind stale handles", 0);
}

void population_free(struct population *population, uint64_t replaced)
{
	const struct batch *all = &population->all;

	trial_expect(population->trial, "destructor calls", *population->destroyed,
		     all->lifetime == LIFETIME_BORROWED ? 0 : all->count + replaced);
	free(all->handles);
	free(all->objects);
	free(population->destroyed);
}
