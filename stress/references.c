/* Operations on counted references, which a worker keeps across its other operations. */
#include "stress.h"

static struct held_reference *pick_held(struct worker *worker)
{
	return &worker->held[random_below(&worker->random, HELD_REFERENCES)];
}

static void hold(struct worker *worker, struct held_reference *held, hantab_handle handle)
{
	const struct value *value = held->ref.value;

	verify_value(worker, value, handle);
	held->record = value->record;
	add(&held->record->references, 1);
}

void stress_acquire(struct worker *worker)
{
	struct held_reference *held = pick_held(worker);
	hantab_handle handle = pick_handle(worker);

	release_held(worker, held);

	hantab_status status = hantab_acquire(worker->round->table, handle, &held->ref);
	if (status == HANTAB_OK) {
		hold(worker, held, handle);
		return;
	}
	require(is_miss(status), "an acquire fails only by missing");
	require(!held->ref.value, "a failed acquire gives no value");
	worker->totals.missed++;
}

void stress_copy(struct worker *worker)
{
	struct held_reference *original = pick_held(worker);
	struct held_reference *copy = pick_held(worker);

	if (original == copy || !original->record)
		return;
	release_held(worker, copy);
	require_status(hantab_ref_copy(&original->ref, &copy->ref), HANTAB_OK);
	hold(worker, copy, original->ref.handle);
	require(copy->record == original->record, "a copy refers to the same value");
}

/* From the board, because a thread is certain that its private entries stay. */
void stress_share(struct worker *worker)
{
	struct held_reference *held = pick_held(worker);
	struct record *entry = pick_shared(worker);
	hantab *table = worker->round->table;
	hantab_key key;

	release_held(worker, held);
	if (!entry || hantab_acquire(table, peek(&entry->handle), &held->ref) != HANTAB_OK)
		return;
	hold(worker, held, held->ref.handle);
	poke(&entry->doomed, true);

	hantab_status status = hantab_share(&held->ref);
	if (status != HANTAB_OK) {
		require(status == HANTAB_ESTALE || status == HANTAB_EOWNED,
			"only a remove or a key stops a share");
		return;
	}
	poke(&entry->shared, true);
	status = hantab_own(table, held->ref.handle, &key);
	require(status == HANTAB_EBUSY || status == HANTAB_ESTALE, "a shared entry gets no key");
}

/* Often of a reference that is already released, which must do nothing. */
void stress_release(struct worker *worker)
{
	release_held(worker, pick_held(worker));
}
