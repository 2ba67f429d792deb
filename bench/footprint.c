#include "measures.h"

#include "population.h"
#include "system.h"

enum {
	EMPTY_TABLES = 10000
};

struct sample measure_bytes_per_entry(const struct trial *trial)
{
	const struct contender *contender = trial->contender;
	struct population population;

	population_init(&population, trial, trial->entries, 1);
	if (contender->thread_begin)
		contender->thread_begin();
	uint64_t before = resident_bytes();
	void *table = trial_create_table(trial, trial->entries);

	/* Filled twice, since memory that only a remove touches is not resident before one. */
	population_insert(&population, table);
	population_remove(&population);
	trial_drain_table(trial, table);
	population_insert(&population, table);
	double bytes = (double)(resident_bytes() - before) / (double)trial->entries;

	population_remove(&population);
	return (struct sample){ .value = bytes - (double)contender->embedded_bytes };
}

/* The tables end with the process. */
struct sample measure_bytes_per_empty_table(const struct trial *trial)
{
	uint64_t before = resident_bytes();

	for (unsigned i = 0; i < EMPTY_TABLES; i++)
		trial_create_table(trial, 0);
	return (struct sample){ .value = (double)(resident_bytes() - before) / EMPTY_TABLES };
}
