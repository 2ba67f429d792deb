/*
 * What other threads cost one that shares no entry with them.
 *
 * The reader is timed beside a spinning thread, and not alone, because a busy core slows its
 * neighbour whatever it does. The spinning comes first, while the table has no deferred work.
 */
#include "measures.h"

#include <hantab.h>
#include <stdatomic.h>

#include "../tests/common/threads.h"
#include "crew.h"
#include "lane.h"
#include "system.h"

enum {
	/* Inserted after the reader's entries, so that the writer's share no line with those. */
	SPACERS = 64,
	CHURNED = 256,
	SPINS_PER_LOOK = 4096,
	EARLIER_THREADS = 300
};

struct scene {
	struct crew crew;
	void *table;
	struct population read, spacers, churned;
	atomic_uint windows_ended;
	double slowdown;
	uint64_t replaced;
};

/* Nanoseconds per lookup, after a warm-up. */
static double time_window(struct scene *scene, struct lane *lane)
{
	uint64_t length = scene->crew.trial->nanoseconds;

	crew_meet(&scene->crew);
	uint64_t began = lane_run_until(lane, nanoseconds(CLOCK_MONOTONIC) + length / 2);
	uint64_t warm_up = lane->operations;
	uint64_t ended = lane_run_until(lane, began + length);

	atomic_fetch_add(&scene->windows_ended, 1);
	return (double)(ended - began) / (double)(lane->operations - warm_up);
}

static void play_reader(struct scene *scene)
{
	struct lane lane;

	population_insert(&scene->read, scene->table);
	population_insert(&scene->spacers, scene->table);
	crew_meet(&scene->crew);
	lane_init(&lane, &scene->read, 0);
	double beside_spinner = time_window(scene, &lane);

	scene->slowdown = time_window(scene, &lane) / beside_spinner;
	lane_finish(&lane);
	crew_meet(&scene->crew);
	population_remove(&scene->read);
	population_remove(&scene->spacers);
}

static void play_writer(struct scene *scene)
{
	struct lane lane;

	crew_meet(&scene->crew);
	population_insert(&scene->churned, scene->table);
	lane_init(&lane, &scene->churned, 1);
	crew_meet(&scene->crew);
	while (atomic_load(&scene->windows_ended) < 1)
		for (volatile unsigned spins = 0; spins < SPINS_PER_LOOK; spins++)
			continue;
	crew_meet(&scene->crew);
	while (atomic_load(&scene->windows_ended) < 2)
		lane_run_until(&lane, 0);
	scene->replaced = lane.operations;
	lane_finish(&lane);
	population_remove(&scene->churned);
	crew_meet(&scene->crew);
}

static void play_part(void *scene, unsigned number)
{
	(number == 0 ? play_reader : play_writer)(scene);
}

struct sample measure_slowdown(const struct trial *trial)
{
	struct scene scene = { .table = trial_create_table(trial, 0) };
	struct workload churn = *trial->workload;
	struct trial writing = *trial;

	churn.loop = LOOP_CHURN;
	writing.workload = &churn;
	population_init(&scene.read, trial, trial->entries, 1);
	population_init(&scene.spacers, trial, SPACERS, 1 + trial->entries);
	population_init(&scene.churned, &writing, CHURNED, 1 + trial->entries + SPACERS);
	crew_start(&scene.crew, trial, play_part, &scene);
	crew_join(&scene.crew);
	trial_destroy_table(trial, scene.table);
	population_free(&scene.read, 0);
	population_free(&scene.spacers, 0);
	population_free(&scene.churned, scene.replaced);
	return (struct sample){ .value = scene.slowdown };
}

struct idlers {
	hantab *table;
	pthread_barrier_t barrier; /* they and the main thread */
};

static void *write_and_sleep(void *argument)
{
	struct idlers *idlers = argument;
	hantab_handle handle;

	if (hantab_insert(idlers->table, idlers, &handle) || hantab_remove(idlers->table, handle))
		fail("an idle thread cannot write");
	pthread_barrier_wait(&idlers->barrier);
	pthread_barrier_wait(&idlers->barrier);
	return NULL;
}

struct sample measure_late_thread(const struct trial *trial)
{
	double early = measure_time(trial).value;
	pthread_t threads[EARLIER_THREADS];
	struct idlers idlers;

	if (hantab_create(NULL, &idlers.table))
		fail("cannot create a table");
	pthread_barrier_init(&idlers.barrier, NULL, EARLIER_THREADS + 1);
	for (unsigned i = 0; i < EARLIER_THREADS; i++)
		threads[i] = start_small_thread(write_and_sleep, &idlers);
	pthread_barrier_wait(&idlers.barrier);
	double late = measure_time(trial).value;

	pthread_barrier_wait(&idlers.barrier);
	for (unsigned i = 0; i < EARLIER_THREADS; i++)
		join_thread(threads[i]);
	pthread_barrier_destroy(&idlers.barrier);
	hantab_destroy(idlers.table);
	return (struct sample){ .value = late / early };
}
