/* Operations under an entry's lock. Nothing else orders their plain accesses to a value. */
#include "stress.h"

#include <sched.h>

enum {
	CHANGES_PER_YIELD = 128,
	MOST_AT_ONCE = 4
};

void change_value(void *pointer, void *argument)
{
	struct change *change = argument;
	struct worker *worker = change->worker;
	hantab *table = worker->round->table;
	struct value *value = pointer;
	struct record *record = value->record;

	require(!swap(&record->entry->changing, true), "changes to one entry never overlap");
	verify_value(worker, value, change->handle);
	require(value->changes++ == add(&record->changes, 1), "a change sees the one before it");
	if (one_in(worker, CHANGES_PER_YIELD)) {
		require_status(hantab_modify(table, change->handle, change_value, change),
			       HANTAB_EDEADLK);
		sched_yield();
	}
	value->changes_again++;
	change->calls++;
	poke(&record->entry->changing, false);
}

void stress_modify(struct worker *worker)
{
	struct change change = { .worker = worker, .handle = pick_handle(worker) };
	hantab_status status =
		hantab_modify(worker->round->table, change.handle, change_value, &change);

	require(change.calls == (status == HANTAB_OK), "modify calls back once, if it succeeds");
	if (status != HANTAB_OK)
		note_denied(worker, status);
}

struct changes {
	struct worker *worker;
	hantab_handle handles[MOST_AT_ONCE];
	size_t count;
	int calls;
};

static void change_values(void *const *values, void *argument)
{
	struct changes *changes = argument;

	for (size_t i = 0; i < changes->count; i++)
		change_value(values[i],
			     &(struct change){ changes->worker, changes->handles[i], 0 });
	changes->calls++;
}

/* The handles come in any order, and on a small board they often repeat. */
void stress_modify_many(struct worker *worker)
{
	struct changes changes = { worker,
				   .count = 1 + random_below(&worker->random, MOST_AT_ONCE) };
	bool repeats = false;

	for (size_t i = 0; i < changes.count; i++) {
		changes.handles[i] = pick_handle(worker);
		for (size_t j = 0; j < i; j++)
			repeats |= changes.handles[i] == changes.handles[j];
	}
	hantab_status status = hantab_modify_many(worker->round->table, changes.handles,
						  changes.count, change_values, &changes);

	require(changes.calls == (status == HANTAB_OK), "modify calls back once, if it succeeds");
	require(repeats == (status == HANTAB_EINVAL), "just a repeated handle is invalid");
	if (status != HANTAB_OK && !repeats)
		note_denied(worker, status);
}

static bool copy_out(struct worker *worker, hantab_handle handle, union argument *out)
{
	const struct round *round = worker->round;
	hantab_status status = hantab_copy_out(round->table, handle, out, argument_size(round));

	require(status == HANTAB_OK || is_miss(status), "copy_out fails only by missing");
	worker->totals.missed += status != HANTAB_OK;
	return status == HANTAB_OK;
}

void stress_copy_out(struct worker *worker)
{
	hantab_handle handle = pick_handle(worker);
	union argument out;
	const struct value *copy = (const struct value *)&out;

	if (!stores_copies(worker->round)) {
		/* Only a section keeps alive what the copied pointer points to, if anything does.
		 */
		hantab_read_lock();
		if (copy_out(worker, handle, &out) && !destroys_at_once(worker->round))
			verify_value(worker, out.pointer, handle);
		hantab_read_unlock();
	} else if (copy_out(worker, handle, &out)) {
		check_contents(worker->round, copy, handle);
		require(copy->changes == copy->changes_again, "copy_out never sees half a change");
		worker->totals.verified++;
	}
}
