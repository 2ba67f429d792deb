/* Operations on the table as a whole. */
#include "stress.h"

enum {
	MAX_RESERVE_STEP = 512
};

void stress_reserve(struct worker *worker)
{
	struct round *round = worker->round;
	uint64_t limit = round->options.max_capacity;
	uint64_t wanted = hantab_stat(round->table, HANTAB_STAT_CAPACITY) +
			  random_below(&worker->random, MAX_RESERVE_STEP);

	if (limit && wanted > limit)
		wanted = limit;
	/* Keeps a mix that is heavy in reserves from taking all memory. */
	if (wanted > round->steps * round->threads)
		wanted = round->steps * round->threads;
	require_status(hantab_reserve(round->table, wanted), HANTAB_OK);
	require(hantab_stat(round->table, HANTAB_STAT_CAPACITY) >= wanted, "reserve allocates");
}

/* Under writers the counts are not exact, but they must be free of races and of underflow. */
void stress_inspect(struct worker *worker)
{
	const struct round *round = worker->round;
	uint64_t limit = round->options.max_capacity;

	require(hantab_count(round->table) <= INT32_MAX, "the count does not underflow");
	require(hantab_stat(round->table, HANTAB_STAT_UNCOLLECTED) <= INT32_MAX,
		"the backlog does not underflow");
	require(hantab_stat(round->table, HANTAB_STAT_BYTES) > 0, "a table takes memory");
	require(!limit || hantab_stat(round->table, HANTAB_STAT_CAPACITY) <= limit,
		"max_capacity is exact");
}

/* Nobody else learns of this entry, so no reference can delay its destructor. */
void stress_collect(struct worker *worker)
{
	struct round *round = worker->round;
	struct record *record = insert_entry(worker);

	if (record)
		require(remove_entry(worker, record), "a live entry can be removed");
	require_status(hantab_collect(round->table), HANTAB_OK);
	if (record && round->options.destructor)
		require(peek(&record->destructions) == 1, "collect destroys what was removed");
}

void stress_deadlock(struct worker *worker)
{
	hantab_read_lock();
	require_status(hantab_collect(worker->round->table), HANTAB_EDEADLK);
	hantab_read_unlock();
}
