/* Operations on the table as a whole. */
#include "stress.h"

#include <string.h>

enum {
	MAX_RESERVE_STEP = 512,
	MAX_POLL = 64,
	MAX_LINE = 256
};

uint64_t reserve_more(struct worker *worker)
{
	struct round *round = worker->round;
	uint64_t limit = round->limit;
	uint64_t wanted = hantab_stat(round->table, HANTAB_STAT_CAPACITY) +
			  random_below(&worker->random, MAX_RESERVE_STEP);

	if (limit && wanted > limit)
		wanted = limit;
	/* Keeps a mix that is heavy in reserves from taking all memory. */
	if (wanted > round->steps * round->threads)
		wanted = round->steps * round->threads;
	hantab_status status = hantab_reserve(round->table, wanted);

	/* Retired slots that a shrink has given back count against the limit, but not as capacity.
	 */
	if (status == HANTAB_EFULL && limit &&
	    wanted + hantab_stat(round->table, HANTAB_STAT_RETIRED) > limit)
		return 0;
	require_status(status, HANTAB_OK);
	return wanted;
}

/* Only the audit looks at the capacity afterwards, since here another thread may change it. */
void stress_reserve(struct worker *worker)
{
	const struct round *round = worker->round;

	reserve_more(worker);
	if (round->limit)
		require_status(hantab_reserve(round->table, round->limit + 1), HANTAB_EFULL);
}

/* What a shrink might break shows in the other operations, and in the audit. */
void stress_shrink(struct worker *worker)
{
	require_status(hantab_shrink(worker->round->table), HANTAB_OK);
}

/* Under writers the counts are not exact, but they must be free of races and of underflow. */
void stress_inspect(struct worker *worker)
{
	const struct round *round = worker->round;
	uint64_t limit = round->limit;

	require(hantab_count(round->table) <= INT32_MAX, "the count does not underflow");
	require(hantab_stat(round->table, HANTAB_STAT_UNCOLLECTED) <= INT32_MAX,
		"the backlog does not underflow");
	require(hantab_stat(round->table, HANTAB_STAT_REFERENCED) <= INT32_MAX,
		"its referenced part does not underflow");
	require(hantab_stat(round->table, HANTAB_STAT_BYTES) > 0, "a table takes memory");
	require(!limit || hantab_stat(round->table, HANTAB_STAT_CAPACITY) <= limit,
		"max_capacity is exact");
}

static void check_line(const char *line, size_t size, int length)
{
	require(length > 0, "there is always something to say");
	require(strnlen(line, size) == ((size_t)length < size ? (size_t)length : size - 1),
		"a line is cut as by snprintf");
	require(!strchr(line, '\n'), "a description is one line");
}

void stress_describe(struct worker *worker)
{
	const hantab *table = worker->round->table;
	size_t size = 1 + random_below(&worker->random, MAX_LINE);
	char line[MAX_LINE];

	check_line(line, size, hantab_describe(table, line, size));
	check_line(line, size, hantab_explain(table, pick_handle(worker), line, size));
}

void collect(const struct round *round)
{
	invite_destructors();
	require_status(hantab_collect(round->table), HANTAB_OK);
	dismiss_destructors();
}

/* Nobody else learns of this entry, so no reference can delay its destructor. */
void stress_collect(struct worker *worker)
{
	struct round *round = worker->round;
	struct record *record = insert_entry(worker);
	bool removed = record && remove_private_entry(worker, record);

	if (removed && round->options.destructor && destroys_at_once(round))
		require(peek(&record->destructions) == 1, "the remove itself destroys the value");
	collect(round);
	if (removed && round->options.destructor)
		require(peek(&record->destructions) == 1, "collect destroys what was removed");
}

void stress_poll(struct worker *worker)
{
	size_t limit = random_below(&worker->random, MAX_POLL);

	invite_destructors();
	size_t ran = hantab_poll(worker->round->table, limit);

	require(dismiss_destructors() == ran, "poll counts the destructors that it runs");
	require(ran <= (has_thread(worker->round) ? limit : 0), "poll keeps to its limit");
}

void stress_deadlock(struct worker *worker)
{
	const struct round *round = worker->round;
	union argument out;

	hantab_read_lock();
	require_status(hantab_collect(round->table), HANTAB_EDEADLK);
	require_status(hantab_shrink(round->table), HANTAB_EDEADLK);
	require_status(hantab_close(round->table), HANTAB_EDEADLK);
	if (destroys_at_once(round))
		stress_take(worker);
	else
		require_status(
			hantab_take(round->table, pick_handle(worker), &out, argument_size(round)),
			HANTAB_EDEADLK);
	require_status(hantab_wait(round->table, pick_handle(worker), 1),
		       allows_wait(round) ? HANTAB_EDEADLK : HANTAB_EINVAL);
	require_status(hantab_wait_all(round->table, 1), HANTAB_EDEADLK);
	require(hantab_poll(round->table, MAX_POLL) == 0, "poll does nothing inside a section");
	hantab_read_unlock();
}
