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

struct record *pick_shared(struct worker *worker)
{
	return peek(pick_cell(worker));
}

static struct record *pick_record(struct worker *worker)
{
	struct round *round = worker->round;

	if (one_in(worker, 4))
		return peek(&round->workers[random_below(&worker->random, round->threads)].lent);
	return pick_shared(worker);
}

hantab_handle pick_handle(struct worker *worker)
{
	struct record *record = pick_record(worker);

	return record ? peek(&record->handle) : HANTAB_NONE;
}

const struct value *resolve(struct worker *worker, hantab_handle handle)
{
	const hantab *table = worker->round->table;
	const struct value *value =
		one_in(worker, 4) ? (hantab_get)(table, handle) : hantab_get(table, handle);

	if (value)
		verify_in_section(worker, value, handle);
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

void post_entry(struct worker *worker, struct record *entry)
{
	struct record *displaced = swap(pick_cell(worker), entry);

	if (displaced)
		remove_entry(worker, displaced);
}

void stress_insert(struct worker *worker)
{
	struct record *record = insert_entry(worker);

	if (record)
		post_entry(worker, record);
}

/* The record stays on the board, so that removers race and readers meet stale handles. */
void stress_remove(struct worker *worker)
{
	struct record *record = pick_shared(worker);

	if (record)
		remove_entry(worker, record);
}

/* If this thread is the one to remove the entry, every answer before that is certain. */
void stress_cycle(struct worker *worker)
{
	hantab *table = worker->round->table;
	struct record *record = insert_entry(worker);

	if (!record)
		return;
	hantab_handle handle = peek(&record->handle);
	poke(&worker->lent, record);
	bool contained = hantab_contains(table, handle);
	hantab_status status = hantab_status_of(table, handle);
	hantab_handle at_index = hantab_at(table, hantab_index(table, handle));
	void *many = NULL;

	hantab_read_lock();
	const struct value *value = resolve(worker, handle);
	bool resolved = value ? value->record == record : destroys_at_once(worker->round);

	hantab_get_many(table, &handle, 1, &many);
	hantab_read_unlock();
	if (!remove_private_entry(worker, record))
		return;
	require(contained && status == HANTAB_OK, "a live handle is contained");
	require(at_index == handle, "a live handle is found at its index");
	require(resolved && many == value, "a live handle resolves");
	if (!worker->round->configuration->repeats)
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
