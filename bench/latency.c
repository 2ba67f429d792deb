/*
 * One thread resizes the table by inserting or removing the bulk of its entries. The other works
 * on a few residents meanwhile. A table that cannot shrink is only emptied.
 */
#include "measures.h"

#include <sched.h>
#include <stdatomic.h>

#include "crew.h"
#include "histogram.h"
#include "population.h"
#include "system.h"

enum {
	RESIDENTS = 256,
	/* Then the watcher stops, since a reader can starve the writer of a rwlock for minutes. */
	MOST_NANOSECONDS_PER_ENTRY = 1000
};

struct scene {
	_Alignas(CACHE_LINE) struct histogram histogram;
	_Alignas(CACHE_LINE) struct crew crew;
	void *table;
	struct population residents, bulk;
	atomic_bool watching, resized;
};

/* Only one of the two threads makes the call that the workload times. Returns the clock. */
static uint64_t step(struct scene *scene, const struct population *population, enum loop loop,
		     size_t at)
{
	uint64_t start = nanoseconds(CLOCK_MONOTONIC);

	population_run(population, loop, at, 1);
	uint64_t duration = nanoseconds(CLOCK_MONOTONIC) - start;

	if (loop == population->trial->workload->loop)
		histogram_add(&scene->histogram, duration);
	return start + duration;
}

static void resize(struct scene *scene)
{
	const struct trial *trial = scene->crew.trial;
	bool shrinks = trial->workload->shrinks;

	while (!atomic_load(&scene->watching))
		sched_yield();
	for (size_t i = 0; i < trial->entries; i++)
		step(scene, &scene->bulk, shrinks ? LOOP_REMOVE : LOOP_INSERT, i);
	if (shrinks && trial->contender->shrink) {
		trial_drain_table(trial, scene->table);
		trial->contender->shrink(scene->table);
	}
	atomic_store(&scene->resized, true);
}

static void watch(struct scene *scene)
{
	const struct workload *workload = scene->crew.trial->workload;
	bool inserts = workload->shrinks && workload->loop == LOOP_INSERT;
	uint64_t now = nanoseconds(CLOCK_MONOTONIC);
	uint64_t deadline = now + MOST_NANOSECONDS_PER_ENTRY * (uint64_t)scene->bulk.all.count;
	size_t at = 0;

	atomic_store(&scene->watching, true);
	do {
		if (inserts)
			population_run(&scene->residents, LOOP_REMOVE, at, 1);
		now = step(scene, &scene->residents, inserts ? LOOP_INSERT : LOOP_LOCKED_GET, at);
		at = (at + 1) % RESIDENTS;
	} while (!atomic_load(&scene->resized) && now < deadline);
}

static void play_part(void *context, unsigned number)
{
	struct scene *scene = context;
	bool shrinks = scene->crew.trial->workload->shrinks;
	bool resizes = number == 0;

	if (!resizes) {
		population_insert(&scene->residents, scene->table);
		/* A thread's first read may have to register it. */
		population_run(&scene->residents, LOOP_LOCKED_GET, 0, RESIDENTS);
	}
	crew_meet(&scene->crew);
	if (resizes && shrinks)
		population_insert(&scene->bulk, scene->table);
	crew_meet(&scene->crew);
	(resizes ? resize : watch)(scene);
	crew_meet(&scene->crew);
	if (resizes && shrinks)
		population_expect_removed(&scene->bulk);
	else
		population_remove(resizes ? &scene->bulk : &scene->residents);
}

struct sample measure_latency(const struct trial *trial)
{
	struct scene scene = { .table = trial_create_table(trial, 0) };

	population_init(&scene.residents, trial, RESIDENTS, 1);
	population_init(&scene.bulk, trial, trial->entries, 1 + RESIDENTS);
	scene.bulk.all.table = scene.table;
	crew_start(&scene.crew, trial, play_part, &scene);
	crew_join(&scene.crew);
	trial_destroy_table(trial, scene.table);
	population_free(&scene.residents, 0);
	population_free(&scene.bulk, 0);
	return (struct sample){ .value = (double)histogram_quantile(&scene.histogram, 0.999),
				.worst = (double)scene.histogram.largest };
}
