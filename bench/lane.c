#include "lane.h"

#include "system.h"

/* Long enough to hide the indirect call and the look at the clock. */
enum {
	BATCH_SIZE = 4096
};

/* The high half of a linear congruential generator, scaled. */
static size_t random_below(uint64_t *state, size_t limit)
{
	*state = *state * 6364136223846793005U + 1442695040888963407U;
	return (size_t)((*state >> 32) * limit >> 32);
}

static uint32_t *shuffled_order(size_t length, size_t entries, uint64_t seed)
{
	uint32_t *order = allocate_lines(length, sizeof *order);

	for (size_t i = 0; i < length; i++) {
		size_t other = random_below(&seed, i + 1);

		order[i] = order[other];
		order[other] = (uint32_t)(i % entries);
	}
	return order;
}

static bool churns(const struct lane *lane)
{
	return lane->population->trial->workload->loop == LOOP_CHURN;
}

void lane_init(struct lane *lane, const struct population *population, uint64_t seed)
{
	const struct batch *all = &population->all;
	size_t batch_count = (all->count + BATCH_SIZE - 1) / BATCH_SIZE;
	size_t length = batch_count * BATCH_SIZE;

	*lane = (struct lane){
		.population = population,
		.batch_count = batch_count,
		.order = shuffled_order(length, all->count, seed),
		.handles = allocate_lines(length, sizeof(uint64_t)),
		.expected = allocate_lines(batch_count, sizeof(uint64_t)),
	};
	for (size_t i = 0; i < length; i++) {
		lane->handles[i] = all->handles[lane->order[i]];
		lane->expected[i / BATCH_SIZE] +=
			churns(lane) ? 1 : all->objects[lane->order[i]].id;
	}
}

uint64_t lane_run_until(struct lane *lane, uint64_t deadline)
{
	const struct trial *trial = lane->population->trial;
	loop_function *loop = trial->contender->loops[trial->workload->loop];
	struct batch batch = lane->population->all;
	uint64_t now = 0;

	batch.count = BATCH_SIZE;
	do {
		size_t start = lane->next_batch * BATCH_SIZE;

		if (churns(lane))
			batch.order = &lane->order[start];
		else
			batch.handles = &lane->handles[start];
		trial_expect(trial, "a batch's sum", loop(&batch),
			     lane->expected[lane->next_batch]);
		lane->operations += BATCH_SIZE;
		if (++lane->next_batch == lane->batch_count)
			lane->next_batch = 0;
		now = nanoseconds(CLOCK_MONOTONIC);
	} while (now < deadline);
	return now;
}

void lane_free(struct lane *lane)
{
	free(lane->order);
	free(lane->handles);
	free(lane->expected);
}
