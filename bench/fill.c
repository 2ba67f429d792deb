#include "measures.h"

#include "crew.h"
#include "population.h"
#include "stopwatch.h"

struct fill {
	struct crew crew;
	void *table;
	struct population *populations;
	struct sample *samples;
};

static void fill_share(void *context, unsigned number)
{
	struct fill *fill = context;
	const struct trial *trial = fill->crew.trial;
	struct population *population = &fill->populations[number];

	population_init(population, trial, trial->entries, 1 + number * trial->entries);
	crew_meet(&fill->crew);
	struct stopwatch start = stopwatch_start();

	population_insert(population, fill->table);
	if (trial->contender->finish_filling)
		trial->contender->finish_filling(fill->table);
	fill->samples[number] = stopwatch_per_operation(start, trial->entries);
	crew_meet(&fill->crew);
	population_remove(population);
}

struct sample measure_fill(const struct trial *trial)
{
	struct fill fill = {
		.table = trial_create_table(trial, 0),
		.populations = allocate_lines(trial->threads, sizeof(struct population)),
		.samples = allocate_lines(trial->threads, sizeof(struct sample)),
	};

	crew_start(&fill.crew, trial, fill_share, &fill);
	crew_join(&fill.crew);
	trial_destroy_table(trial, fill.table);
	for (unsigned i = 0; i < trial->threads; i++)
		population_free(&fill.populations[i], 0);
	struct sample mean = mean_sample(fill.samples, trial->threads);

	free(fill.populations);
	free(fill.samples);
	return mean;
}
