#include "footprint.h"

#include <sys/wait.h>
#include <unistd.h>

#include "population.h"
#include "system.h"

enum {
	EMPTY_TABLES = 10000
};

static double bytes_per_entry(const struct trial *trial)
{
	const struct contender *contender = trial->contender;
	struct population population;

	population_init(&population, trial, 1);
	if (contender->thread_begin)
		contender->thread_begin();
	uint64_t before = resident_bytes();
	void *table = trial_create_table(trial, trial->entries);

	/* Filled twice, since memory that only a remove touches is not resident before one. */
	population_insert(&population, table);
	population_remove(&population);
	if (contender->drain)
		contender->drain(table);
	population_insert(&population, table);
	double bytes = (double)(resident_bytes() - before) / (double)trial->entries;

	population_remove(&population);
	return bytes - (contender->embeds_objects ? (double)sizeof(struct object) : 0);
}

/* The tables end with the process. */
static double bytes_per_empty_table(const struct trial *trial)
{
	uint64_t before = resident_bytes();

	for (unsigned i = 0; i < EMPTY_TABLES; i++)
		trial_create_table(trial, 0);
	return (double)(resident_bytes() - before) / EMPTY_TABLES;
}

/* A process of its own, so that no table can use what another has left in the allocator. */
struct sample measure_bytes(const struct trial *trial)
{
	struct sample sample = { 0 };
	int ends[2];

	if (pipe(ends) != 0)
		fail("cannot make a pipe: %m");
	pid_t child = fork();

	if (child < 0)
		fail("cannot fork: %m");
	if (child == 0) {
		sample.value = trial->workload->quantity == QUANTITY_EMPTY_BYTES
				       ? bytes_per_empty_table(trial)
				       : bytes_per_entry(trial);
		_exit(write(ends[1], &sample, sizeof sample) != sizeof sample);
	}
	close(ends[1]);
	if (read(ends[0], &sample, sizeof sample) != sizeof sample)
		fail("cannot measure the memory of %s", trial->contender->name);
	close(ends[0]);
	waitpid(child, NULL, 0);
	return sample;
}
