#include "measures.h"

#include "crew.h"
#include "population.h"
#include "system.h"

struct closer {
	struct population population; /* of one entry */
	uint64_t closed;
	struct sample sample;
};

static void close_one(struct closer *closer)
{
	const struct population *population = &closer->population;
	const struct trial *trial = population->trial;

	population_run(population, LOOP_INSERT, 0, 1);
	population_run(population, LOOP_REMOVE, 0, 1);
	trial->contender->await_destructor(population->all.table, *population->all.handles);
	trial_expect(trial, "destructor calls", *population->destroyed, ++closer->closed);
}

static void keep_closing(void *context, unsigned number)
{
	struct closer *closer = context;
	uint64_t wall;

	(void)number;
	/* The first one allocates, and waits for the library's thread to start. */
	close_one(closer);
	uint64_t cpu = nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
	uint64_t start = nanoseconds(CLOCK_MONOTONIC);

	do {
		close_one(closer);
		wall = nanoseconds(CLOCK_MONOTONIC) - start;
	} while (wall < closer->population.trial->nanoseconds);
	cpu = nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - cpu;
	double timed = (double)(closer->closed - 1);

	closer->sample =
		(struct sample){ .value = (double)wall / timed, .cpu = (double)cpu / timed };
}

struct sample measure_closing(const struct trial *trial)
{
	struct closer closer = { 0 };
	struct crew crew;

	population_init(&closer.population, trial, 1, 1);
	closer.population.all.table = trial_create_table(trial, 1);
	crew_start(&crew, trial, keep_closing, &closer);
	crew_join(&crew);
	trial_destroy_table(trial, closer.population.all.table);
	population_free(&closer.population, closer.closed - 1);
	return closer.sample;
}
