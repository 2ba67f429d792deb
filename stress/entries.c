/* Operations that insert, resolve and remove entries. */
#include "stress.h"

#include <sched.h>

enum {
	SECTION_LOOKUPS = 4
};

static _Atomic(struct record *) *pick_cell(struct worker *worker)
{
	struct round *round = worker->round;

	return &round->board[random_below(&worker->random, round->board_size)];
}

struct record *pick_record(struct worker *worker)
{
	struct round *round = worker->round;

	if (random_below(&worker->random, 4) == 0)
		return peek(&round->workers[random_below(&worker->random, round->threads)].lent);
	return peek(pick_cell(worker));
}

static hantab_handle pick_handle(struct worker *worker)
{
	struct record *record = pick_record(worker);

	return record ? peek(&record->handle) : HANTAB_NONE;
}

/* Inside a section. */
static const struct value *resolve(struct worker *worker, hantab_handle handle)
{
	const struct value *value = hantab_get(worker->round->table, handle);

	if (value)
		verify_value(worker, value, handle);
	else
		worker->totals.missed++;
	return value;
}

/* Resolves in nested sections; every value must last until the outer one ends. */
static void read_section(struct worker *worker, bool linger)
{
	hantab_handle handles[SECTION_LOOKUPS];
	const struct value *values[SECTION_LOOKUPS];

	hantab_read_lock();
	for (size_t i = 0; i < SECTION_LOOKUPS; i++) {
		handles[i] = pick_handle(worker);
		hantab_read_lock();
		values[i] = resolve(worker, handles[i]);
		hantab_read_unlock();
	}
	if (linger) {
		stress_remove(worker);
		stress_insert(worker);
		sched_yield();
	}
	for (size_t i = 0; i < SECTION_LOOKUPS; i++)
		if (values[i])
			verify_value(worker, values[i], handles[i]);
	hantab_read_unlock();
}

void stress_get(struct worker *worker)
{
	read_section(worker, false);
}

/* Writes inside a section, then gives the reclaimer a chance to run too early. */
void stress_linger(struct worker *worker)
{
	read_section(worker, true);
}

void stress_insert(struct worker *worker)
{
	struct record *record = insert_entry(worker);
	struct record *displaced = record ? swap(pick_cell(worker), record) : NULL;

	if (displaced)
		remove_entry(worker, displaced);
}

/* The record stays on the board, so that removers race and readers meet stale handles. */
void stress_remove(struct worker *worker)
{
	struct record *record = peek(pick_cell(worker));

	if (record)
		remove_entry(worker, record);
}

/* Nobody else removes this entry, so every answer is certain. */
void stress_cycle(struct worker *worker)
{
	hantab *table = worker->round->table;
	struct record *record = insert_entry(worker);

	if (!record)
		return;
	hantab_handle handle = peek(&record->handle);
	poke(&worker->lent, record);
	require(hantab_contains(table, handle), "a live handle is contained");
	require_status(hantab_status_of(table, handle), HANTAB_OK);
	hantab_read_lock();
	require(resolve(worker, handle) == record->value, "a live handle resolves");
	hantab_read_unlock();
	require(remove_entry(worker, record), "a live entry can be removed");
	require_status(hantab_status_of(table, handle), HANTAB_ESTALE);
}

/* One of this thread's old handles, whose slot may have been reused many times since. */
void stress_stale(struct worker *worker)
{
	hantab *table = worker->round->table;
	hantab_ref ref;

	if (!worker->totals.inserted)
		return;
	struct record *record =
		&worker->records[random_below(&worker->random, worker->totals.inserted)];
	hantab_handle handle = peek(&record->handle);

	if (hantab_contains(table, handle))
		return;
	hantab_read_lock();
	require(!resolve(worker, handle), "a dead handle stays dead");
	hantab_read_unlock();
	require_status(hantab_status_of(table, handle), HANTAB_ESTALE);
	require_status(hantab_acquire(table, handle, &ref), HANTAB_ESTALE);
	require_status(hantab_remove(table, handle), HANTAB_ESTALE);
}

/* A guess may be right. Then it must give that handle's value, fully written. */
void stress_forge(struct worker *worker)
{
	const hantab_handle generation = (hantab_handle)1 << 32;
	hantab_handle real = pick_handle(worker);
	hantab_handle guesses[] = {
		real + 1,	   real - 1,   real + generation,
		real - generation, UINT64_MAX, next_random(&worker->random),
	};

	hantab_read_lock();
	for (size_t i = 0; i < LENGTH(guesses); i++)
		resolve(worker, guesses[i]);
	hantab_read_unlock();
	require(is_miss(hantab_remove(worker->round->table, real % generation)),
		"generation zero is never live");
}
