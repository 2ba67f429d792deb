/* Operations that move a value into or out of an entry: prepare, replace, take and detach. */
#include "stress.h"

#include <sched.h>

static void build_value(const struct round *round, const hantab_ref *ref, struct record *record)
{
	void *pointer;

	if (!stores_copies(round)) {
		make_argument(round, &pointer, record);
		return;
	}
	for (size_t i = 0; i < round->options.value_size; i++)
		require(((const char *)ref->value)[i] == 0, "prepared storage is zeroed");
	poke(&record->address, ref->value);
	make_argument(round, ref->value, record);
}

/* A close may remove what a destructor on another thread has prepared. */
static bool may_be_swept(const struct round *round)
{
	return round->clears || (round->ending != BY_DESTROY && peek(&round->sweeping));
}

/* The handle is shared before it is published, so that removers cancel it and readers miss it. */
void stress_prepare(struct worker *worker)
{
	const struct round *round = worker->round;
	struct record *record = spare_records(worker, 1);
	hantab_ref ref;

	if (!record)
		return;
	hantab_status status =
		chooses_handles(round)
			? hantab_prepare_at(round->table, choose_handle(worker), &ref, 0)
			: hantab_prepare(round->table, &ref);
	if (status != HANTAB_OK) {
		require(!ref.handle, "a failed prepare gives no handle");
		note_refused(worker, record, status);
		return;
	}
	note_issued(worker, record, ref.handle);
	status = hantab_status_of(round->table, ref.handle);
	require(status == HANTAB_EPENDING || (may_be_swept(round) && status == HANTAB_ESTALE),
		"a prepared entry is pending");
	post_entry(worker, record);
	if (one_in(worker, 64))
		sched_yield();
	build_value(round, &ref, record);

	if (!one_in(worker, 8)) {
		status = hantab_publish(&ref, record->value);
		if (status == HANTAB_OK) {
			require(!ref.handle, "publish uses the reference up");
			return;
		}
		require_status(status, HANTAB_ESTALE);
		require(peek(&record->doomed) || may_be_swept(round),
			"only a cancel stops a publish");
	}
	record->cancelled = true;
	hantab_release(&ref);
}

static hantab_status replace_either_way(struct worker *worker, hantab_handle handle, void *pointer)
{
	hantab *table = worker->round->table;
	hantab_status status;
	hantab_ref ref;

	if (one_in(worker, 2))
		return hantab_replace(table, handle, pointer);
	do {
		status = hantab_acquire(table, handle, &ref);
		if (status == HANTAB_OK)
			status = hantab_replace_if(table, handle, ref.value, pointer);
		hantab_release(&ref);
	} while (status == HANTAB_ECHANGED);
	return status;
}

void stress_replace(struct worker *worker)
{
	const struct round *round = worker->round;
	struct record *entry = pick_shared(worker);
	struct record *record = spare_records(worker, 1);
	void *pointer;

	if (!entry || !record)
		return;
	hantab_handle handle = peek(&entry->handle);

	if (!handle)
		return;
	record->entry = entry;
	poke(&record->handle, handle);
	make_argument(round, &pointer, record);
	poke(&entry->doomed, true);
	poke(&entry->diverted, true);

	hantab_status status = replace_either_way(worker, handle, pointer);
	if (status == HANTAB_OK) {
		note_issued(worker, record, handle);
	} else if (round->configuration->heapless &&
		   (status == HANTAB_EFULL || status == HANTAB_EAGAIN)) {
		note_refused(worker, record, status);
	} else {
		note_denied(worker, status);
		discard_record(record);
	}
}

static struct value *receive(struct worker *worker, struct record *entry, union argument *out)
{
	const struct round *round = worker->round;
	struct value *value = stores_copies(round) ? (struct value *)out : out->pointer;

	note_removed(round, entry);
	check_contents(round, value, peek(&entry->handle));
	check_settled(value);
	require(!swap(&value->record->handed_over, true), "a value is handed over once");
	worker->totals.verified++;
	return value;
}

/* No reader is left, so the value ends here and now. */
void receive_taken(struct worker *worker, struct record *entry, union argument *out)
{
	end_value(worker->round, receive(worker, entry, out));
}

/* The entry is not doomed first: its destructor must not run. */
static struct record *hand_over(struct worker *worker, union argument *out,
				hantab_status (*call)(hantab *, hantab_handle, void *, size_t))
{
	const struct round *round = worker->round;
	struct record *entry = pick_shared(worker);

	if (!entry)
		return NULL;
	poke(&entry->diverted, true);
	hantab_status status = call(round->table, peek(&entry->handle), out, argument_size(round));

	if (status == HANTAB_OK) {
		require(!peek(&entry->owned), "only its key takes an owned entry");
		return entry;
	}
	if (status != HANTAB_EBUSY)
		note_denied(worker, status);
	return NULL;
}

void stress_take(struct worker *worker)
{
	union argument out;
	struct record *entry = hand_over(worker, &out, hantab_take);

	if (entry)
		receive_taken(worker, entry, &out);
}

/* Readers may still see the value, so it is left for the audit to free. */
void stress_detach(struct worker *worker)
{
	union argument out;
	struct record *entry = hand_over(worker, &out, hantab_detach);

	if (entry)
		receive(worker, entry, &out);
}
