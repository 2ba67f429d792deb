/* A value's life, from insert to destructor, with each step checked against its record. */
#include "stress.h"

#include <stdlib.h>

/* Whether this thread is in a call that may run destructors, and how many it has run. */
static _Thread_local bool invited;
static _Thread_local size_t destroyed_here;

struct record *spare_records(struct worker *worker, size_t count)
{
	if (count > worker->round->steps - worker->totals.inserted)
		return NULL;

	struct record *records = &worker->records[worker->totals.inserted];

	for (size_t i = 0; i < count; i++)
		records[i].entry = &records[i];
	return records;
}

void note_issued(struct worker *worker, struct record *record, hantab_handle handle)
{
	check_handle(worker->round, handle);
	poke(&record->handle, handle);
	worker->totals.inserted++;
}

void note_refused(struct worker *worker, struct record *record, hantab_status status)
{
	const struct round *round = worker->round;

	if (chooses_handles(round))
		check_refused_choice(status);
	else
		require(status == HANTAB_EFULL || status == HANTAB_EAGAIN,
			"an insert fails only for room");
	require(round->limit, "an unbounded table grows");
	require(!round->configuration->slot_per_thread, "one slot per thread is enough");
	worker->totals.refused++;
	discard_record(record);
}

void discard_record(struct record *record)
{
	require(!peek(&record->address), "the value of a failed call is never seen");
	poke(&record->handle, HANTAB_NONE);
	free(record->value);
	record->value = NULL;
}

struct record *insert_entry(struct worker *worker)
{
	struct round *round = worker->round;
	struct record *record = spare_records(worker, 1);
	hantab_handle handle = UINT64_MAX;
	union argument argument;
	hantab_status status;

	if (!record)
		return NULL;
	make_argument(round, &argument, record);
	if (chooses_handles(round))
		status = insert_chosen(worker, &argument, 0, &handle);
	else if (stores_copies(round))
		status = hantab_insert_copy(round->table, &argument, argument_size(round), &handle);
	else
		status = hantab_insert(round->table, argument.pointer, &handle);
	if (status != HANTAB_OK) {
		require(handle == HANTAB_NONE, "a failed insert gives no handle");
		note_refused(worker, record, status);
		return NULL;
	}
	note_issued(worker, record, handle);
	return record;
}

void note_removed(const struct round *round, struct record *entry)
{
	require(add(&entry->removes, 1) == 0, "of racing removers only one succeeds");
	require(round->configuration->repeats ||
			!hantab_contains(round->table, peek(&entry->handle)),
		"a handle is dead once remove returns");
}

bool remove_entry(struct worker *worker, struct record *entry)
{
	poke(&entry->doomed, true);
	hantab_status status = hantab_remove(worker->round->table, peek(&entry->handle));

	if (status != HANTAB_OK) {
		require(status != HANTAB_EPENDING, "remove cancels a prepared entry");
		note_denied(worker, status);
		return false;
	}
	require(!peek(&entry->owned), "only its key removes an owned entry");
	note_removed(worker->round, entry);
	return true;
}

bool remove_private_entry(struct worker *worker, struct record *entry)
{
	bool removed = remove_entry(worker, entry);

	require(removed || worker->round->clears, "a live entry can be removed");
	return removed;
}

void note_denied(struct worker *worker, hantab_status status)
{
	require(is_miss(status) || status == HANTAB_EOWNED, "only a miss or a key stops this call");
	worker->totals.missed++;
}

void release_held(struct worker *worker, struct held_reference *held)
{
	if (held->record) {
		verify_value(worker, held->ref.value, held->ref.handle);
		add(&held->record->references, -1);
		held->record = NULL;
	}
	hantab_release(&held->ref);
	require(!held->ref.value && !held->ref.handle, "release zeroes the reference");
}

void invite_destructors(void)
{
	invited = true;
	destroyed_here = 0;
}

size_t dismiss_destructors(void)
{
	invited = false;
	return destroyed_here;
}

/* On average fewer than one new value per call, so that every chain of destructors ends. */
static void call_back_into_table(struct worker *worker)
{
	static void (*const calls[])(struct worker *) = {
		stress_get, stress_insert, stress_remove, stress_detach, stress_prepare,
	};

	calls[random_below(&worker->random, LENGTH(calls))](worker);
}

/* Destructors share one worker. Where the library does not order them, this must. */
static void call_back_if_alone(struct round *round)
{
	if (atomic_exchange_explicit(&round->is_calling_back, true, memory_order_acquire))
		return;
	call_back_into_table(&round->workers[round->threads]);
	atomic_store_explicit(&round->is_calling_back, false, memory_order_release);
}

void destroy_value(void *pointer, hantab_handle handle, void *context)
{
	struct round *round = context;
	struct value *value = pointer;

	require(destructors_may_overlap(round) || !swap(&round->in_destructor, true),
		"destructors of one table overlap only on request");
	require(invited || destroys_at_once(round) ||
			(has_thread(round) && !(round->options.flags & HANTAB_MANUAL_COLLECT)),
		"destructors run only where the options allow");
	check_in_place(round, value, handle);
	check_settled(value);
	require(peek(&value->record->entry->doomed) || peek(&round->sweeping),
		"a live value is not destroyed");
	end_value(round, value);

	if (round->configuration->reentrant && destructors_may_overlap(round))
		call_back_if_alone(round);
	else if (round->configuration->reentrant)
		call_back_into_table(&round->workers[round->threads]);
	destroyed_here++;
	add(&round->destructor_calls, 1);
	poke(&round->in_destructor, false);
}
