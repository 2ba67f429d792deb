/* A value's life, from insert to destructor, with each step checked against its record. */
#include "stress.h"

#include <stdlib.h>

static uint64_t expected_word(const struct record *record, unsigned position)
{
	uint64_t state = (uintptr_t)record + position;

	return next_random(&state);
}

static void check_value(const struct value *value, hantab_handle handle)
{
	struct record *record = value->record;

	for (unsigned i = 0; i < VALUE_WORDS; i++)
		require(value->words[i] == expected_word(record, i), "a value is intact");
	require(peek(&record->destructions) == 0, "a destroyed value is never seen again");

	/* A guessed handle can resolve before its inserter has recorded it. */
	hantab_handle issued = peek(&record->handle);
	require(issued == handle || issued == HANTAB_NONE, "a handle gives its own value");
}

void verify_value(struct worker *worker, const struct value *value, hantab_handle handle)
{
	require(value, "a live handle resolves");
	check_value(value, handle);
	worker->totals.verified++;
}

static void check_refusal(const struct round *round, hantab_status status, hantab_handle handle)
{
	require(status == HANTAB_EFULL || status == HANTAB_EAGAIN, "an insert fails only for room");
	require(round->options.max_capacity, "an unbounded table grows");
	require(!round->configuration->slot_per_thread, "one slot per thread is enough");
	require(handle == HANTAB_NONE, "a failed insert gives no handle");
}

struct record *insert_entry(struct worker *worker)
{
	struct round *round = worker->round;

	if (worker->totals.inserted == round->steps)
		return NULL;

	struct record *record = &worker->records[worker->totals.inserted];
	struct value *value = allocate_zeroed(1, sizeof *value);
	hantab_handle handle = UINT64_MAX;

	value->record = record;
	for (unsigned i = 0; i < VALUE_WORDS; i++)
		value->words[i] = expected_word(record, i);

	hantab_status status = hantab_insert(round->table, value, &handle);
	if (status != HANTAB_OK) {
		check_refusal(round, status, handle);
		free(value);
		worker->totals.refused++;
		return NULL;
	}
	require(handle >> 32 != 0, "generation zero is never issued");
	record->value = value;
	poke(&record->handle, handle);
	worker->totals.inserted++;
	return record;
}

bool remove_entry(struct worker *worker, struct record *record)
{
	hantab *table = worker->round->table;
	hantab_handle handle = peek(&record->handle);

	poke(&record->doomed, true);
	hantab_status status = hantab_remove(table, handle);
	if (status != HANTAB_OK) {
		require(is_miss(status), "a remove fails only by missing");
		worker->totals.missed++;
		return false;
	}
	require(add(&record->removes, 1) == 0, "of racing removers only one succeeds");
	require(!hantab_contains(table, handle), "a handle is dead once remove returns");
	return true;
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

/* On average fewer than one new value per call, so that every chain of destructors ends. */
static void call_back_into_table(struct worker *worker)
{
	static void (*const calls[])(struct worker *) = {
		stress_get,
		stress_insert,
		stress_remove,
	};

	calls[random_below(&worker->random, LENGTH(calls))](worker);
}

void destroy_value(void *pointer, hantab_handle handle, void *context)
{
	struct round *round = context;
	struct value *value = pointer;
	struct record *record = value->record;

	require(!swap(&round->in_destructor, true), "destructors of one table never overlap");
	check_value(value, handle);
	require(peek(&record->doomed) || peek(&round->destroying), "a live value is not destroyed");
	require(peek(&record->references) == 0, "a referenced value is not destroyed");
	add(&record->destructions, 1);

	/* Volatile, or the compiler drops stores that precede a free. */
	for (unsigned i = 0; i < VALUE_WORDS; i++)
		((volatile uint64_t *)value->words)[i] = 0;
	free(value);

	if (round->configuration->reentrant)
		call_back_into_table(&round->workers[round->threads]);
	add(&round->destructor_calls, 1);
	poke(&round->in_destructor, false);
}
