/*
 * The workers warm up, and go on without a pause into a timed window that is the same for all.
 * The wall time leaves out destructors that are still pending when it closes, because waiting for
 * them would charge call_rcu for its sleeps. The CPU time has them, and the warm-up as well.
 */
#include "measures.h"

#include "crew.h"
#include "grace_periods.h"
#include "lane.h"
#include "system.h"

struct team {
	const struct trial *trial;
	struct worker *workers;
	struct crew crew;
	pthread_barrier_t barrier; /* the workers and the main thread */
	uint64_t start;
	double grace_periods_per_second;
};

struct worker {
	_Alignas(CACHE_LINE) struct team *team;
	void *table;
	struct population population;
	struct lane lane;
	uint64_t timed_operations, timed_nanoseconds;
};

/* Otherwise it uses the first worker's. */
static bool owns_table(const struct trial *trial, unsigned number)
{
	return number == 0 || (trial->contender->single_writer && trial->workload->writes);
}

static bool owns_entries(const struct trial *trial, unsigned number)
{
	return owns_table(trial, number) || trial->workload->entries_per_thread;
}

static void meet(struct team *team)
{
	pthread_barrier_wait(&team->barrier);
}

static void run_window(struct worker *worker)
{
	uint64_t length = worker->team->trial->nanoseconds;
	uint64_t opens = worker->team->start + length / 2;
	uint64_t began = lane_run_until(&worker->lane, opens);
	uint64_t warm_up = worker->lane.operations;

	worker->timed_nanoseconds = lane_run_until(&worker->lane, opens + length) - began;
	worker->timed_operations = worker->lane.operations - warm_up;
}

static void work(void *context, unsigned number)
{
	struct team *team = context;
	struct worker *worker = &team->workers[number];
	const struct trial *trial = team->trial;
	bool owner = owns_entries(trial, number);

	if (owner) {
		population_init(&worker->population, trial, trial->entries,
				1 + number * trial->entries);
		population_insert(&worker->population, worker->table);
		if (trial->workload->access == ACCESS_STALE)
			population_renew(&worker->population);
	}
	meet(team); /* filled */
	lane_init(&worker->lane, &(owner ? worker : team->workers)->population, number);
	meet(team); /* ready */
	meet(team); /* started */
	run_window(worker);
	lane_finish(&worker->lane);
	meet(team); /* stopped */
	meet(team); /* drained */
	if (owner && !trial->workload->isolated)
		population_remove(&worker->population);
}

/* The unpinned main thread creates the tables, so that their own threads may use any CPU. */
static void start_workers(struct team *team)
{
	const struct trial *trial = team->trial;
	size_t entries =
		trial->entries * (trial->workload->entries_per_thread ? trial->threads : 1);

	for (unsigned i = 0; i < trial->threads; i++) {
		struct worker *worker = &team->workers[i];

		worker->team = team;
		worker->table = owns_table(trial, i) ? trial_create_table(trial, entries)
						     : team->workers->table;
	}
	crew_start(&team->crew, trial, work, team);
}

static void drain_tables(const struct team *team)
{
	const struct trial *trial = team->trial;

	for (unsigned i = 0; i < trial->threads; i++)
		if (owns_table(trial, i))
			trial_drain_table(trial, team->workers[i].table);
}

/* Returns the CPU time used. */
static uint64_t conduct(struct team *team)
{
	meet(team); /* filled */
	meet(team); /* ready */
	uint64_t cpu = nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
	uint64_t grace_periods = count_grace_periods();

	team->start = nanoseconds(CLOCK_MONOTONIC);
	meet(team); /* started */
	meet(team); /* stopped */
	team->grace_periods_per_second = (double)(count_grace_periods() - grace_periods) *
					 NS_PER_SECOND /
					 (double)(nanoseconds(CLOCK_MONOTONIC) - team->start);
	if (team->trial->workload->writes)
		drain_tables(team);
	cpu = nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - cpu;
	meet(team); /* drained */
	return cpu;
}

static void finish_workers(struct team *team)
{
	const struct trial *trial = team->trial;

	crew_join(&team->crew);
	if (trial->workload->isolated)
		return;
	for (unsigned i = 0; i < trial->threads; i++) {
		struct worker *worker = &team->workers[i];

		if (owns_table(trial, i))
			trial_destroy_table(trial, worker->table);
		if (owns_entries(trial, i))
			population_free(&worker->population, loop_churns(trial->workload->loop)
								     ? worker->lane.operations
								     : 0);
	}
}

struct sample measure_time(const struct trial *trial)
{
	struct team team = { .trial = trial,
			     .workers = allocate_lines(trial->threads, sizeof(struct worker)) };
	double operations = 0;
	double timed_operations = 0;
	double timed_nanoseconds = 0;

	pthread_barrier_init(&team.barrier, NULL, trial->threads + 1);
	start_workers(&team);
	double cpu = (double)conduct(&team);

	finish_workers(&team);
	for (unsigned i = 0; i < trial->threads; i++) {
		operations += (double)team.workers[i].lane.operations;
		timed_operations += (double)team.workers[i].timed_operations;
		timed_nanoseconds += (double)team.workers[i].timed_nanoseconds;
	}
	pthread_barrier_destroy(&team.barrier);
	free(team.workers);
	if (trial->workload->quantity == QUANTITY_GRACE_PERIODS)
		return (struct sample){ .value = team.grace_periods_per_second };
	return (struct sample){ .value = timed_nanoseconds / timed_operations,
				.cpu = cpu / operations };
}
