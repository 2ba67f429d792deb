/* Operations on owner keys. A worker keeps one across its other operations, or to the end. */
#include "stress.h"

static void check_handle_is_powerless(struct worker *worker, hantab_handle handle)
{
	const struct round *round = worker->round;
	struct change change = { .worker = worker, .handle = handle };
	hantab *table = round->table;
	union argument out;
	hantab_key second;

	require_status(hantab_remove(table, handle), HANTAB_EOWNED);
	require_status(hantab_detach(table, handle, &out, argument_size(round)), HANTAB_EOWNED);
	require_status(hantab_modify(table, handle, change_value, &change), HANTAB_EOWNED);
	require_status(hantab_own(table, handle, &second), HANTAB_EOWNED);
	if (!stores_copies(round))
		require_status(hantab_replace(table, handle, &out), HANTAB_EOWNED);
}

void stress_own(struct worker *worker)
{
	struct record *entry = pick_shared(worker);

	if (!entry || worker->owned)
		return;
	hantab_handle handle = peek(&entry->handle);
	hantab_status status = hantab_own(worker->round->table, handle, &worker->key);

	if (status != HANTAB_OK) {
		require(!worker->key.handle, "a failed own gives no key");
		if (status != HANTAB_EBUSY)
			note_denied(worker, status);
		return;
	}
	require(!swap(&entry->owned, true), "an entry has one key");
	worker->owned = entry;
	verify_value(worker, worker->key.value, handle);
	check_handle_is_powerless(worker, handle);
}

void stress_key_modify(struct worker *worker)
{
	struct change change = { .worker = worker, .handle = worker->key.handle };

	require_status(hantab_key_modify(&worker->key, change_value, &change),
		       worker->owned ? HANTAB_OK : HANTAB_EINVAL);
	require(change.calls == (worker->owned != NULL), "only a key's change is called");
	if (worker->owned)
		verify_value(worker, worker->key.value, change.handle);
}

static void check_key_is_spent(struct worker *worker, hantab_key *leftover)
{
	require(!worker->key.handle && !worker->key.value, "a spent key is zeroed");
	require_status(hantab_key_remove(leftover), HANTAB_ESTALE);
	worker->owned = NULL;
}

void stress_key_remove(struct worker *worker)
{
	hantab_key leftover = worker->key;

	if (!worker->owned)
		return;
	verify_value(worker, worker->key.value, worker->key.handle);
	poke(&worker->owned->doomed, true);
	require_status(hantab_key_remove(&worker->key), HANTAB_OK);
	note_removed(worker->round, worker->owned);
	check_key_is_spent(worker, &leftover);
}

/* Any other call, even on a leftover key, could find the table freed. */
void end_key_of_closing_table(struct worker *worker)
{
	if (!worker->owned)
		return;
	verify_value(worker, worker->key.value, worker->key.handle);
	poke(&worker->owned->doomed, true);
	require_status(hantab_key_remove(&worker->key), HANTAB_OK);
}

void stress_key_take(struct worker *worker)
{
	hantab_key leftover = worker->key;
	union argument out;

	if (!worker->owned)
		return;
	poke(&worker->owned->diverted, true);
	hantab_status status = hantab_key_take(&worker->key, &out, argument_size(worker->round));

	if (status == HANTAB_EBUSY)
		return;
	require_status(status, HANTAB_OK);
	receive_taken(worker, worker->owned, &out);
	check_key_is_spent(worker, &leftover);
}
