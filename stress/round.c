/* One table's life, from create to destroy or close. */
#include "stress.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

enum {
	/* Sizes are powers of two drawn from these ranges: small for contention, large for growth.
	 */
	MIN_STEPS_LOG = 10,
	MAX_STEPS_LOG = 17, /* of all threads together */
	MAX_BOARD_LOG = 14,
	MIN_WORKER_STEPS = 64,
	STEPS_PER_CLOCK_READ = 256,
	ROUNDS_PER_CLOSE = 3,
	ROUNDS_PER_CLEARING = 4, /* clears empty the table, and leave fewer answers certain */
};

static void *work(void *argument)
{
	struct worker *worker = argument;
	struct round *round = worker->round;
	size_t neighbour = (size_t)(worker - round->workers + 1) % round->threads;

	pthread_barrier_wait(&round->barrier);
	for (size_t step = 1; step <= round->steps && round->mix.total; step++) {
		size_t row = draw_operation(&round->mix, &worker->random);

		operations[row].run(worker);
		worker->totals.calls[row]++;
		if (step % STEPS_PER_CLOCK_READ == 0 &&
		    seconds_on(CLOCK_MONOTONIC) > round->deadline)
			break;
	}
	pthread_barrier_wait(&round->barrier);
	if (round->ending == BY_CLOSE_BEFORE_RELEASES)
		pthread_barrier_wait(&round->barrier);
	if (round->ending != BY_DESTROY)
		invite_destructors();

	/* The last references change threads, and their release may race with destroy or close. */
	for (size_t i = 0; i < HELD_REFERENCES; i++)
		release_held(worker, &round->workers[neighbour].held[i]);
	if (round->ending != BY_DESTROY)
		end_key_of_closing_table(worker);
	return NULL;
}

static size_t random_power(uint64_t *random, unsigned min_log, unsigned max_log)
{
	return (size_t)1 << (min_log + random_below(random, max_log - min_log + 1));
}

/* At an odd address, and ending where the block ends, so that ASan sees an overrun. */
static void give_memory(struct round *round)
{
	hantab_options *options = &round->options;

	options->memory_size = HANTAB_MEMORY_SIZE(options->max_capacity, options->value_size,
						  options->value_align);
	round->memory = allocate_zeroed(1, options->memory_size + 1);
	options->memory = memset((char *)round->memory + 1, DIRTY_BYTE, options->memory_size);
}

static void create_table(struct round *round, uint64_t *random)
{
	const struct configuration *configuration = round->configuration;

	round->options = configuration->options;
	round->options.name = configuration->name;
	round->options.context = round;
	round->options.report = count_report;
	require(round->options.value_size <= MAX_VALUE_SIZE, "the table's values fit a buffer");
	if (configuration->slot_per_thread)
		round->options.max_capacity = round->threads;
	if (configuration->heapless)
		give_memory(round);
	round->format = format_of(&round->options);
	round->limit = round->options.max_capacity;
	if (!round->limit && round->format.index_bits < 32)
		round->limit = UINT64_C(1) << round->format.index_bits;
	round->clears = !configuration->slot_per_thread && !configuration->repeats &&
			random_below(random, ROUNDS_PER_CLEARING) == 0;
	if (round->options.flags & HANTAB_CHOSEN_HANDLES)
		begin_choosing(round);
	if (configuration->mix)
		require(adjust_mix(&round->mix, configuration->mix), "the table's mix is valid");
	drop_unsuited(&round->mix, round);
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
		round->workers[i].thread = start_thread(work, &round->workers[i]);
}

static void join_workers(struct round *round)
{
	for (unsigned i = 0; i < round->threads; i++)
		join_thread(round->workers[i].thread);
}

static hantab_status destroy_table(struct round *round)
{
	poke(&round->sweeping, true);
	invite_destructors();
	hantab_status status = hantab_destroy(round->table);

	dismiss_destructors();
	return status;
}

static void audit_then_destroy(struct round *round)
{
	join_workers(round);
	audit_idle_table(round);
	require_status(destroy_table(round), HANTAB_OK);
}

/* Destroy meets a backlog of destructors, and references on their way out. */
static void destroy_under_releases(struct round *round)
{
	hantab_status status;

	while ((status = destroy_table(round)) == HANTAB_EBUSY)
		sched_yield();
	require_status(status, HANTAB_OK);
	join_workers(round);
}

/* The wait meets those references, and each release has to wake it. */
static void wait_then_destroy(struct round *round)
{
	if (round->clears) {
		poke(&round->sweeping, true);
		hantab_clear(round->table);
	}
	require_status(wait_for_all(round, HANTAB_FOREVER), HANTAB_OK);
	destroy_under_releases(round);
}

/* Whichever thread comes last frees the table. */
static void close_table(struct round *round)
{
	poke(&round->sweeping, true);
	invite_destructors();
	require_status(hantab_close(round->table), HANTAB_OK);
	dismiss_destructors();
	if (round->ending == BY_CLOSE_BEFORE_RELEASES)
		pthread_barrier_wait(&round->barrier);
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

	if (random_below(&seed, ROUNDS_PER_CLOSE) == 0)
		round.ending =
			random_below(&seed, 2) ? BY_CLOSE_UNDER_RELEASES : BY_CLOSE_BEFORE_RELEASES;
	create_table(&round, &seed);
	start_workers(&round, &seed);
	pthread_barrier_wait(&round.barrier); /* the operations begin */
	pthread_barrier_wait(&round.barrier); /* and have ended */
	if (round.ending != BY_DESTROY)
		close_table(&round);
	else if (random_below(&seed, 2))
		audit_then_destroy(&round);
	else if (random_below(&seed, 3) == 0)
		wait_then_destroy(&round);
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
	free((void *)round.generations);
	free(round.memory);
}
