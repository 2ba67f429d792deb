/* Rounds that choose their handles, as a mirror would whose messages many threads apply. */
#include "stress.h"

#include <stdlib.h>

void begin_choosing(struct round *round)
{
	round->generations = allocate_zeroed(round->limit, sizeof *round->generations);
	/* A later handle removes the entry that is in its slot, whoever keeps it. */
	round->clears = !round->configuration->repeats;
	poke(&round->sweeping, round->clears);
}

void end_choosing(struct round *round)
{
	require_status(hantab_start_issuing(round->table), HANTAB_OK);
	free((void *)round->generations);
	round->generations = NULL;
}

/* A new handle in any slot. Where handles repeat, mostly the last one of the thread's own slot. */
hantab_handle choose_handle(struct worker *worker)
{
	const struct round *round = worker->round;
	bool undoes = round->configuration->repeats;
	uint64_t index = undoes ? (uint64_t)(worker - round->workers)
				: random_below(&worker->random, round->limit);
	uint32_t step = !undoes || one_in(worker, 4);
	uint64_t generation = 1 + step + add(&round->generations[index], step);

	return ((uint64_t)round->options.tag << round->format.generation_bits | generation)
		       << round->format.index_bits |
	       index;
}

void check_refused_choice(hantab_status status)
{
	require(status == HANTAB_ESTALE || status == HANTAB_EOWNED || status == HANTAB_ETIMEDOUT,
		"only a later handle, a key or a slot in use stops a chosen handle");
}

hantab_status insert_chosen(struct worker *worker, const union argument *argument,
			    uint64_t timeout_ns, hantab_handle *handle)
{
	const struct round *round = worker->round;
	hantab_handle chosen = choose_handle(worker);
	hantab_status status =
		hantab_insert_at(round->table, chosen, argument, argument_size(round), timeout_ns);

	*handle = status == HANTAB_OK ? chosen : HANTAB_NONE;
	return status;
}

/* This thread's own references may keep the slot in use, so it has a timeout. */
void stress_insert_waiting(struct worker *worker)
{
	struct record *record = spare_records(worker, 1);
	union argument argument;
	hantab_handle handle;

	if (!record)
		return;
	make_argument(worker->round, &argument, record);
	invite_destructors();
	hantab_status status = insert_chosen(worker, &argument, LONGEST_TIMEOUT_NS, &handle);

	dismiss_destructors();
	if (status != HANTAB_OK) {
		note_refused(worker, record, status);
		return;
	}
	note_issued(worker, record, handle);
	post_entry(worker, record);
}

void stress_set_latest(struct worker *worker)
{
	const struct round *round = worker->round;
	hantab_handle handle = choose_handle(worker);
	hantab_status status = hantab_set_latest(round->table, handle, 0);

	if (status != HANTAB_OK) {
		check_refused_choice(status);
		return;
	}
	require(hantab_latest(round->table, index_of(round, handle)) >= handle,
		"a slot never goes back to an earlier handle");
	require_status(hantab_status_of(round->table, handle), HANTAB_ESTALE);
}
