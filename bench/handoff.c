/* A pair's entries are in two halves: the producer inserts one while the consumer removes one. */
#include "measures.h"

#include <sched.h>
#include <stdatomic.h>

#include "crew.h"
#include "population.h"
#include "stopwatch.h"

enum {
	HALVES = 2
};

struct pair {
	_Alignas(CACHE_LINE) atomic_size_t inserted; /* halves so far, as is removed */
	atomic_bool finished;
	_Alignas(CACHE_LINE) atomic_size_t removed;
	_Alignas(CACHE_LINE) struct population population;
};

struct handoff {
	struct crew crew;
	struct pair *pairs;
	struct sample *samples;
};

static void run_half(const struct pair *pair, enum loop loop, size_t turn)
{
	size_t count = pair->population.all.count / HALVES;

	population_run(&pair->population, loop, turn % HALVES * count, count);
}

/* Returns how many halves it inserted: at least both. */
static size_t produce(struct pair *pair, uint64_t deadline)
{
	size_t turn = 0;

	while (turn < HALVES || nanoseconds(CLOCK_MONOTONIC) < deadline) {
		while (turn - atomic_load(&pair->removed) == HALVES)
			sched_yield();
		run_half(pair, LOOP_INSERT, turn);
		atomic_store(&pair->inserted, ++turn);
	}
	atomic_store(&pair->finished, true);
	return turn;
}

static size_t consume(struct pair *pair)
{
	for (size_t turn = 0;;) {
		bool finished = atomic_load(&pair->finished);

		if (turn != atomic_load(&pair->inserted)) {
			run_half(pair, LOOP_REMOVE, turn);
			atomic_store(&pair->removed, ++turn);
		} else if (finished) {
			return turn;
		} else {
			sched_yield();
		}
	}
}

static void play_part(void *context, unsigned number)
{
	struct handoff *handoff = context;
	const struct trial *trial = handoff->crew.trial;
	struct pair *pair = &handoff->pairs[number / 2];

	crew_meet(&handoff->crew);
	struct stopwatch start = stopwatch_start();
	size_t halves = number % 2 ? consume(pair) : produce(pair, start.wall + trial->nanoseconds);

	handoff->samples[number] = stopwatch_per_operation(start, halves * trial->entries);
	crew_meet(&handoff->crew);
	population_expect_removed(&pair->population);
}

struct sample measure_handoff(const struct trial *trial)
{
	unsigned pairs = trial->threads / 2;
	size_t per_pair = HALVES * trial->entries;
	void *table = trial_create_table(trial, pairs * per_pair);
	struct handoff handoff = {
		.pairs = allocate_lines(pairs, sizeof(struct pair)),
		.samples = allocate_lines(trial->threads, sizeof(struct sample)),
	};

	for (unsigned i = 0; i < pairs; i++) {
		population_init(&handoff.pairs[i].population, trial, per_pair, 1 + i * per_pair);
		handoff.pairs[i].population.all.table = table;
	}
	crew_start(&handoff.crew, trial, play_part, &handoff);
	crew_join(&handoff.crew);
	trial_destroy_table(trial, table);
	for (unsigned i = 0; i < pairs; i++)
		population_free(&handoff.pairs[i].population, 0);
	struct sample mean = mean_sample(handoff.samples, trial->threads);

	free(handoff.pairs);
	free(handoff.samples);
	return mean;
}
