/* One table's life, from create to destroy. */
#include "stress.h"

#include <sched.h>
#include <stdlib.h>

enum {
	/* Sizes are powers of two drawn from these ranges: small for contention, large for growth.
	 */
	MIN_STEPS_LOG = 10,
	MAX_STEPS_LOG = 17, /* of all threads together */
	MAX_BOARD_LOG = 14,
	MIN_WORKER_STEPS = 64,
	STEPS_PER_CLOCK_READ = 256,
};

static void *work(void *argument)
{
	struct worker *worker = argument;
	struct round *round = worker->round;
	size_t neighbour = (size_t)(worker - round->workers + 1) % round->threads;

	pthread_barrier_wait(&round->barrier);
	for (size_t step = 1; step <= round->steps; step++) {
		size_t row = draw_operation(&round->mix, &worker->random);

		operations[row].run(worker);
		worker->totals.calls[row]++;
		if (step % STEPS_PER_CLOCK_READ == 0 && now() > round->deadline)
			break;
	}
	pthread_barrier_wait(&round->barrier);

	/* The last references change threads, and their release may race with destroy. */
	for (size_t i = 0; i < HELD_REFERENCES; i++)
		release_held(worker, &round->workers[neighbour].held[i]);
	return NULL;
}

static size_t random_power(uint64_t *random, unsigned min_log, unsigned max_log)
{
	return (size_t)1 << (min_log + random_below(random, max_log - min_log + 1));
}

static void create_table(struct round *round)
{
	const struct configuration *configuration = round->configuration;

	round->options = configuration->options;
	round->options.name = configuration->name;
	round->options.context = round;
	if (configuration->slot_per_thread)
		round->options.max_capacity = round->threads;
	if (configuration->mix)
		require(adjust_mix(&round->mix, configuration->mix), "the table's mix is valid");
	require_status(hantab_create(&round->options, &round->table), HANTAB_OK);
}

static void start_workers(struct round *round, uint64_t *random)
{
	round->steps = random_power(random, MIN_STEPS_LOG, MAX_STEPS_LOG) / round->threads +
		       MIN_WORKER_STEPS;
	round->board_size = random_power(random, 0, MAX_BOARD_LOG);
	round->board = allocate_zeroed(round->board_size, sizeof *round->board);
	round->workers = allocate_zeroed(round->threads + 1, sizeof *round->workers);
	for (unsigned i = 0; i <= round->threads; i++) {
		struct worker *worker = &round->workers[i];

		worker->round = round;
		worker->random = next_random(random);
		worker->records = allocate_zeroed(round->steps, sizeof *worker->records);
	}
	pthread_barrier_init(&round->barrier, NULL, round->threads + 1);
	for (unsigned i = 0; i < round->threads; i++)
		require(!pthread_create(&round->workers[i].thread, NULL, work, &round->workers[i]),
			"the stress program can start its threads");
}

static void join_workers(struct round *round)
{
	for (unsigned i = 0; i < round->threads; i++)
		pthread_join(round->workers[i].thread, NULL);
}

static void audit_then_destroy(struct round *round)
{
	join_workers(round);
	audit_idle_table(round);
	poke(&round->destroying, true);
	require_status(hantab_destroy(round->table), HANTAB_OK);
}

/* Destroy meets a backlog of destructors, and references on their way out. */
static void destroy_under_releases(struct round *round)
{
	hantab_status status;

	poke(&round->destroying, true);
	while ((status = hantab_destroy(round->table)) == HANTAB_EBUSY)
		sched_yield();
	require_status(status, HANTAB_OK);
	join_workers(round);
}

static void add_totals(struct totals *sum, const struct totals *part)
{
	for (size_t row = 0; row < operation_count; row++)
		sum->calls[row] += part->calls[row];
	sum->inserted += part->inserted;
	sum->destroyed += part->destroyed;
	sum->verified += part->verified;
	sum->missed += part->missed;
	sum->refused += part->refused;
}

void run_round(const struct settings *settings, const struct configuration *configuration,
	       uint64_t seed, double deadline, struct totals *totals)
{
	struct round round = {
		.configuration = configuration,
		.mix = settings->mix,
		.deadline = deadline,
		.threads = settings->threads,
	};

	create_table(&round);
	start_workers(&round, &seed);
	pthread_barrier_wait(&round.barrier); /* the operations begin */
	pthread_barrier_wait(&round.barrier); /* and have ended */
	if (random_below(&seed, 2))
		audit_then_destroy(&round);
	else
		destroy_under_releases(&round);
	audit_destroyed_table(&round);

	for (unsigned i = 0; i <= round.threads; i++) {
		add_totals(totals, &round.workers[i].totals);
		free(round.workers[i].records);
	}
	pthread_barrier_destroy(&round.barrier);
	free(round.workers);
	free(round.board);
}
