#include "lane.h"

#include <string.h>

#include "system.h"

enum {
	/* Long enough to hide the indirect call and the look at the clock. */
	BATCH_SIZE = 4096,
	/* A larger table is sampled: a round would not get through more. */
	MOST_BATCHES = 1024,
	/*
	 * A lane repeats its order. If that held each entry only once, every remove after the first
	 * pass would be of the oldest entry, however well the order was shuffled.
	 */
	CHURNS_PER_ENTRY = 16
};

static const struct workload *workload_of(const struct lane *lane)
{
	return lane->population->trial->workload;
}

/*
 * The high half of a linear congruential generator, scaled. It is not the tests' generator, so that
 * a change to theirs cannot change the work behind the published figures.
 */
static size_t random_below(uint64_t *state, size_t limit)
{
	*state = *state * 6364136223846793005U + 1442695040888963407U;
	return (size_t)((*state >> 32) * limit >> 32);
}

/* Numbers below the limit: each in turn, shuffled, or a sample if there is no room for all. */
static uint32_t *random_order(size_t length, size_t limit, uint64_t seed)
{
	uint32_t *order = allocate_lines(length, sizeof *order);

	for (size_t i = 0, next = 0; i < length; i++) {
		if (length < limit) {
			order[i] = (uint32_t)random_below(&seed, limit);
			continue;
		}
		size_t other = random_below(&seed, i + 1);

		order[i] = order[other];
		order[other] = (uint32_t)next;
		next = next + 1 < limit ? next + 1 : 0;
	}
	return order;
}

/* Numbers below the limit, in turn. */
static uint32_t *fifo_order(size_t length, size_t limit)
{
	uint32_t *order = allocate_lines(length, sizeof *order);

	for (size_t i = 0; i < length; i++)
		order[i] = (uint32_t)(i % limit);
	return order;
}

/* Numbers below the limit, in bursts that are each a random sample with no repeats. */
static uint32_t *random_bursts(size_t length, size_t limit, size_t burst_length, uint64_t seed)
{
	uint32_t *order = allocate_lines(length, sizeof *order);
	uint32_t *deck = random_order(limit, limit, ~seed);

	for (size_t i = 0; i < length; i++) {
		size_t dealt = i % burst_length;
		size_t other = dealt + random_below(&seed, limit - dealt);

		order[i] = deck[other];
		deck[other] = deck[dealt];
		deck[dealt] = order[i];
	}
	free(deck);
	return order;
}

static size_t rewritten_count(const struct lane *lane)
{
	return lane->population->all.count / REWRITTEN_STRIDE / lane->population->trial->threads;
}

static size_t rewritten_entry(const struct lane *lane, size_t nth)
{
	if (workload_of(lane)->access == ACCESS_APART)
		return lane->population->all.count - 1 - lane->number * rewritten_count(lane) - nth;
	return (nth * lane->population->trial->threads + lane->number + 1) * REWRITTEN_STRIDE - 1;
}

/* This entry, or if some lane may rewrite it, another. */
static size_t unwritten_entry(const struct lane *lane, size_t at)
{
	size_t count = lane->population->all.count;

	if (workload_of(lane)->access == ACCESS_APART)
		return at % (count - count / REWRITTEN_STRIDE);
	return at % REWRITTEN_STRIDE == REWRITTEN_STRIDE - 1 ? at - 1 : at;
}

static void choose_lookups(struct lane *lane, size_t per_batch, uint64_t seed)
{
	const struct population *population = lane->population;
	const struct workload *workload = workload_of(lane);
	size_t length = lane->batch_count * BATCH_SIZE;
	uint32_t *order = random_order(
		length, workload->access == ACCESS_HOT ? 1 : population->all.count, seed);

	lane->lookups = allocate_lines(length, sizeof *lane->lookups);
	for (size_t i = 0; i < length; i++) {
		size_t at = order[i];

		if (workload->loop == LOOP_MIXED)
			at = unwritten_entry(lane, at);
		if (workload->access == ACCESS_STALE) {
			lane->lookups[i] = population->stale[at];
			continue;
		}
		lane->lookups[i] = population->all.handles[at];
		if (i % BATCH_SIZE < per_batch)
			lane->expected[i / BATCH_SIZE] += population->all.objects->id + at;
	}
	free(order);
}

static void choose_writes(struct lane *lane, size_t entries, uint64_t seed)
{
	size_t length = lane->batch_count * BATCH_SIZE;
	size_t burst_length = workload_of(lane)->burst_length;

	lane->batch.burst_length = burst_length;
	if (burst_length)
		lane->order = random_bursts(length, entries, burst_length, seed);
	else if (workload_of(lane)->access == ACCESS_FIFO)
		lane->order = fifo_order(length, entries);
	else
		lane->order = random_order(length, entries, seed);
	for (size_t i = 0; i < lane->batch_count; i++)
		lane->expected[i] += lane->batch.count;
}

/* The lane writes to its own copy of the handles, so that the harness shares no cache line. */
static void choose_mixture(struct lane *lane, uint64_t seed)
{
	const struct batch *all = &lane->population->all;
	struct batch *batch = &lane->batch;

	batch->reads_per_write = workload_of(lane)->reads_per_write;
	batch->count = BATCH_SIZE / (batch->reads_per_write + 1);
	batch->handles = allocate_lines(all->count, sizeof *all->handles);
	memcpy(batch->handles, all->handles, all->count * sizeof *all->handles);
	choose_lookups(lane, batch->count * batch->reads_per_write, seed);
	choose_writes(lane, rewritten_count(lane), ~seed);
	for (size_t i = 0; i < lane->batch_count * BATCH_SIZE; i++)
		lane->order[i] = (uint32_t)rewritten_entry(lane, lane->order[i]);
}

void lane_init(struct lane *lane, const struct population *population, unsigned number)
{
	uint64_t seed = population->trial->seed << 32 | number;
	const struct workload *workload = population->trial->workload;
	bool churns_at_random = (workload->loop == LOOP_CHURN || loop_replaces(workload->loop)) &&
				workload->access == ACCESS_RANDOM;
	size_t steps = population->all.count * (churns_at_random ? CHURNS_PER_ENTRY : 1);
	size_t batch_count = (steps + BATCH_SIZE - 1) / BATCH_SIZE;

	if (batch_count > MOST_BATCHES)
		batch_count = MOST_BATCHES;
	*lane = (struct lane){
		.population = population,
		.number = number,
		.batch = population->all,
		.batch_count = batch_count,
		.expected = allocate_lines(batch_count, sizeof(uint64_t)),
	};
	lane->batch.count = BATCH_SIZE;
	if (workload->loop == LOOP_REPLACE_HELD)
		lane->batch.references = population->trial->contender->hold_all(&population->all);
	if (workload->loop == LOOP_MIXED)
		choose_mixture(lane, seed);
	else if (loop_churns(workload->loop))
		choose_writes(lane, population->all.count, seed);
	else
		choose_lookups(lane, BATCH_SIZE, seed);
}

uint64_t lane_run_until(struct lane *lane, uint64_t deadline)
{
	const struct trial *trial = lane->population->trial;
	loop_function *loop = trial->contender->loops[trial->workload->loop];
	struct batch batch = lane->batch;
	uint64_t now = 0;

	do {
		size_t start = lane->next_batch * BATCH_SIZE;

		if (lane->order)
			batch.order = &lane->order[start];
		else
			batch.handles = &lane->lookups[start];
		if (batch.reads_per_write)
			batch.lookups = &lane->lookups[start];
		trial_expect(trial, "a batch's sum", loop(&batch),
			     lane->expected[lane->next_batch]);
		lane->operations += batch.count * (batch.reads_per_write + 1);
		if (++lane->next_batch == lane->batch_count)
			lane->next_batch = 0;
		now = nanoseconds(CLOCK_MONOTONIC);
	} while (now < deadline);
	return now;
}

void lane_finish(struct lane *lane)
{
	const struct population *population = lane->population;

	if (lane->batch.references)
		population->trial->contender->release_all(lane->batch.references,
							  population->all.count);
	if (workload_of(lane)->loop == LOOP_MIXED) {
		for (size_t i = 0; i < rewritten_count(lane); i++) {
			size_t at = rewritten_entry(lane, i);

			population->all.handles[at] = lane->batch.handles[at];
		}
		free(lane->batch.handles);
	}
	free(lane->order);
	free(lane->lookups);
	free(lane->expected);
}
