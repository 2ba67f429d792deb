#include "calls.h"

#include <stdatomic.h>

#include "history.h"
#include "memory.h"
#include "system.h"

#define CALL(name, ...) history_call((struct model_call){ .operation = MODEL_##name, __VA_ARGS__ })
#define RETURN(...) history_return((struct model_result){ __VA_ARGS__ })

/* ---- Values ---- */

static bool stores_copies(void)
{
	return run.scenario->options.value_size != 0;
}

static struct payload *new_payload(model_value value)
{
	struct payload *payload = memory_allocate(sizeof *payload, _Alignof(struct payload));

	*payload = (struct payload){ .value = value };
	run.payloads++;
	return payload;
}

static void free_payload(struct payload *payload)
{
	memory_free(payload, SITE);
	run.payloads--;
}

static model_value value_of(const volatile struct payload *payload)
{
	return payload ? payload->value : 0;
}

static void note_handover(struct payload *payload, hantab_status status)
{
	run.owed += status == HANTAB_OK;
	if (status != HANTAB_OK || stores_copies())
		free_payload(payload);
}

static void note_insert(struct payload *payload, hantab_status status)
{
	run.inserted += status == HANTAB_OK;
	note_handover(payload, status);
}

/* Destructors that must not overlap all write one word, so that an overlap is a data race. */
static void take_turn(void)
{
	static volatile unsigned turns;

	if (!(run.scenario->options.flags & (HANTAB_DESTROY_AT_ONCE | HANTAB_COLLECT_IN_INSERT)))
		turns++;
}

void destroy_payload(void *value, hantab_handle handle, void *context)
{
	(void)context;
	take_turn();
	history_destruct(handle, value_of(value));
	system_cancellation_point();
	if (stores_copies())
		*(struct payload *)value = (struct payload){ 0 };
	else
		free_payload(value);
	run.destroyed++;
}

/* Where a call puts the bytes of a value. */
union out {
	struct payload copy;
	struct payload *pointer;
};

static size_t stored_size(void)
{
	return stores_copies() ? sizeof(struct payload) : sizeof(void *);
}

static model_value value_in(const union out *out)
{
	return value_of(stores_copies() ? &out->copy : out->pointer);
}

/* ---- Adding ---- */

hantab_status try_insert(model_value value, hantab_handle *handle)
{
	struct payload *payload = new_payload(value);
	hantab_status status;

	if (stores_copies()) {
		CALL(INSERT_COPY, .values = { value });
		status = hantab_insert_copy(run.table, payload, sizeof *payload, handle);
	} else {
		CALL(INSERT, .values = { value });
		status = hantab_insert(run.table, payload, handle);
	}
	note_insert(payload, status);
	return RETURN(.status = status, .handles = { *handle });
}

hantab_handle insert(model_value value)
{
	hantab_handle handle;

	EXPECT(try_insert(value, &handle) == HANTAB_OK);
	return handle;
}

hantab_status insert_two(model_value first)
{
	struct payload *payloads[] = { new_payload(first), new_payload(first + 1) };
	hantab_handle handles[2];
	hantab_status status;

	CALL(INSERT_MANY, .number = 2, .values = { first, first + 1 });
	status = hantab_insert_many(run.table, (void *)payloads, sizeof(void *), 2, handles);
	note_insert(payloads[0], status);
	note_insert(payloads[1], status);
	return RETURN(.status = status, .handles = { handles[0], handles[1] });
}

hantab_status prepare(hantab_ref *ref)
{
	hantab_status status;

	CALL(PREPARE);
	status = hantab_prepare(run.table, ref);
	return RETURN(.status = status, .handles = { ref->handle },
		      .values = { value_of(ref->value) });
}

hantab_status publish(hantab_ref *ref, model_value value)
{
	struct payload *payload = new_payload(value);
	hantab_status status;

	if (stores_copies())
		*(struct payload *)ref->value = *payload;
	CALL(PUBLISH, .handle = ref->handle, .values = { value }, .prepared = true);
	status = hantab_publish(ref, stores_copies() ? NULL : payload);
	note_insert(payload, status);
	return RETURN(.status = status);
}

hantab_status reserve(uint64_t capacity)
{
	CALL(RESERVE, .number = capacity);
	return RETURN(.status = hantab_reserve(run.table, capacity));
}

/* ---- Choosing handles ---- */

hantab_status insert_at(hantab_handle handle, model_value value, uint64_t timeout)
{
	struct payload *payload = new_payload(value);
	const void *bytes = stores_copies() ? (void *)payload : (void *)&payload;
	hantab_status status;

	CALL(INSERT_AT, .handle = handle, .number = timeout, .values = { value });
	status = hantab_insert_at(run.table, handle, bytes, stored_size(), timeout);
	note_insert(payload, status);
	return RETURN(.status = status);
}

hantab_status prepare_at(hantab_handle handle, hantab_ref *ref)
{
	hantab_status status;

	CALL(PREPARE_AT, .handle = handle, .number = HANTAB_FOREVER);
	status = hantab_prepare_at(run.table, handle, ref, HANTAB_FOREVER);
	return RETURN(.status = status, .handles = { ref->handle },
		      .values = { value_of(ref->value) });
}

hantab_status set_latest(hantab_handle handle)
{
	CALL(SET_LATEST, .handle = handle, .number = HANTAB_FOREVER);
	return RETURN(.status = hantab_set_latest(run.table, handle, HANTAB_FOREVER));
}

hantab_status start_issuing(void)
{
	CALL(START_ISSUING);
	return RETURN(.status = hantab_start_issuing(run.table));
}

/* ---- Ending ---- */

hantab_status remove_entry(hantab_handle handle)
{
	CALL(REMOVE, .handle = handle);
	return RETURN(.status = hantab_remove(run.table, handle));
}

static hantab_status finish_take(hantab_status status, const union out *out)
{
	RETURN(.status = status, .values = { value_in(out) });
	run.owed -= status == HANTAB_OK;
	if (status == HANTAB_OK && !stores_copies())
		free_payload(out->pointer);
	return status;
}

hantab_status take(hantab_handle handle)
{
	union out out = { 0 };

	CALL(TAKE, .handle = handle);
	return finish_take(hantab_take(run.table, handle, &out, stored_size()), &out);
}

/* Readers may remain, so it writes only to the part that references and modify use. */
hantab_status detach(hantab_handle handle)
{
	union out out = { 0 };
	hantab_status status;

	CALL(DETACH, .handle = handle);
	status = hantab_detach(run.table, handle, &out, stored_size());
	run.owed -= status == HANTAB_OK;
	if (status == HANTAB_OK && !stores_copies())
		out.pointer->changes++;
	return RETURN(.status = status, .values = { value_in(&out) });
}

hantab_status replace(hantab_handle handle, model_value value)
{
	struct payload *payload = new_payload(value);
	hantab_status status;

	CALL(REPLACE, .handle = handle, .values = { value });
	status = hantab_replace(run.table, handle, payload);
	note_handover(payload, status);
	return RETURN(.status = status);
}

hantab_status replace_if(const hantab_ref *expected, model_value value)
{
	struct payload *payload = new_payload(value);
	hantab_status status;

	CALL(REPLACE, .handle = expected->handle, .number = 1,
	     .values = { value, value_of(expected->value) });
	status = hantab_replace_if(run.table, expected->handle, expected->value, payload);
	note_handover(payload, status);
	return RETURN(.status = status);
}

uint64_t clear(void)
{
	uint64_t count;

	CALL(CLEAR);
	count = hantab_clear(run.table);
	RETURN(.number = count);
	return count;
}

/* ---- Looking up ---- */

void read_lock(void)
{
	hantab_read_lock();
}

void read_unlock(void)
{
	hantab_read_unlock();
}

static model_value finish_get(const struct payload *found)
{
	model_value value = value_of(found);

	RETURN(.number = found != NULL, .values = { value });
	hantab_read_unlock();
	return value;
}

model_value get(hantab_handle handle)
{
	hantab_read_lock();
	CALL(GET, .handle = handle);
	return finish_get(hantab_get(run.table, handle));
}

model_value get_exported(hantab_handle handle)
{
	(hantab_read_lock)();
	CALL(GET, .handle = handle);
	return finish_get((hantab_get)(run.table, handle));
}

size_t get_two(hantab_handle first, hantab_handle second)
{
	hantab_handle handles[] = { first, second };
	void *found[2];
	size_t count;

	hantab_read_lock();
	CALL(GET_MANY, .number = 2, .handles = { first, second });
	count = hantab_get_many(run.table, handles, 2, found);
	RETURN(.number = count, .values = { value_of(found[0]), value_of(found[1]) });
	hantab_read_unlock();
	return count;
}

bool next(hantab_cursor *cursor)
{
	bool found;

	hantab_read_lock();
	CALL(NEXT, .handle = cursor->handle, .number = cursor->position >> 32);
	found = hantab_next(run.table, cursor);
	RETURN(.number = found, .handles = { cursor->handle },
	       .values = { value_of(cursor->value) });
	hantab_read_unlock();
	return found;
}

void scan_all(void)
{
	hantab_scan scan = { 0 };
	bool found;

	hantab_read_lock();
	do {
		CALL(NEXT, .handle = scan.handle);
		found = hantab_scan_next(run.table, &scan);
		RETURN(.number = found, .handles = { scan.handle },
		       .values = { value_of(scan.value) });
	} while (found);
	hantab_read_unlock();
}

size_t scan_range(uint64_t first, uint64_t end)
{
	hantab_scan scan = hantab_scan_range(first, end);
	size_t count = 0;
	bool found;

	hantab_read_lock();
	do {
		CALL(NEXT, .handle = scan.handle, .ranged = true, .first = first, .number = end);
		found = hantab_scan_next(run.table, &scan);
		RETURN(.number = found, .handles = { scan.handle },
		       .values = { value_of(scan.value) });
		count += found;
	} while (found);
	hantab_read_unlock();
	return count;
}

hantab_status status_of(hantab_handle handle)
{
	CALL(STATUS_OF, .handle = handle);
	return RETURN(.status = hantab_status_of(run.table, handle));
}

hantab_handle at(uint64_t index)
{
	hantab_handle handle;

	CALL(AT, .number = index);
	handle = hantab_at(run.table, index);
	RETURN(.handles = { handle });
	return handle;
}

hantab_handle latest(uint64_t index)
{
	hantab_handle handle;

	CALL(LATEST, .number = index);
	handle = hantab_latest(run.table, index);
	RETURN(.handles = { handle });
	return handle;
}

uint64_t count_entries(void)
{
	uint64_t count;

	CALL(COUNT);
	count = hantab_count(run.table);
	RETURN(.number = count);
	return count;
}

/* ---- Holding ---- */

hantab_status acquire(hantab_handle handle, hantab_ref *ref)
{
	hantab_status status;

	CALL(ACQUIRE, .handle = handle);
	status = hantab_acquire(run.table, handle, ref);
	return RETURN(.status = status, .handles = { ref->handle },
		      .values = { value_of(ref->value) });
}

/* Only an old pointer has holders of its own, and scenarios write to other values meanwhile. */
static model_value value_held_by(const hantab_ref *ref)
{
	return run.scenario->options.destructor && !stores_copies() ? value_of(ref->value) : 0;
}

hantab_status ref_copy(const hantab_ref *ref, hantab_ref *copy)
{
	hantab_status status;

	CALL(REF_COPY, .handle = ref->handle, .values = { value_held_by(ref) });
	status = hantab_ref_copy(ref, copy);
	return RETURN(.status = status, .handles = { copy->handle });
}

void release(hantab_ref *ref)
{
	const volatile struct payload *payload = ref->value;

	if (!ref->table)
		return;
	(void)payload->changes;
	release_beside_writer(ref);
}

void release_beside_writer(hantab_ref *ref)
{
	CALL(RELEASE, .handle = ref->handle, .values = { value_held_by(ref) });
	hantab_release(ref);
	RETURN(.status = HANTAB_OK);
}

hantab_status share(const hantab_ref *ref)
{
	CALL(SHARE, .handle = ref->handle);
	return RETURN(.status = hantab_share(ref));
}

void cancel(hantab_ref *ref)
{
	CALL(RELEASE, .handle = ref->handle, .prepared = true);
	hantab_release(ref);
	RETURN(.status = HANTAB_OK);
}

struct change {
	model_value wanted, found;
	void (*inside)(void);
};

static void apply_change(void *value, void *arg)
{
	struct payload *payload = value;
	struct change *change = arg;

	change->found = payload->value;
	if (change->inside)
		change->inside();
	payload->changes++;
	if (stores_copies())
		payload->value = change->wanted;
}

hantab_status modify(hantab_handle handle, model_value value, void (*inside)(void))
{
	struct change change = { value, 0, inside };
	hantab_status status;

	CALL(MODIFY, .handle = handle, .values = { value });
	status = hantab_modify(run.table, handle, apply_change, &change);
	return RETURN(.status = status, .values = { change.found });
}

static void apply_two_changes(void *const *values, void *changes)
{
	apply_change(values[0], changes);
	apply_change(values[1], (struct change *)changes + 1);
}

hantab_status modify_two(hantab_handle first, hantab_handle second, model_value value)
{
	struct change changes[] = { { value, 0, pause_here }, { value + 1, 0, NULL } };
	hantab_handle handles[] = { first, second };
	hantab_status status;

	CALL(MODIFY_MANY, .number = 2, .handles = { first, second },
	     .values = { value, value + 1 });
	status = hantab_modify_many(run.table, handles, 2, apply_two_changes, changes);
	return RETURN(.status = status, .number = changes[0].found != 0,
		      .values = { changes[0].found, changes[1].found });
}

hantab_status copy_out(hantab_handle handle)
{
	union out out = { 0 };
	hantab_status status;

	CALL(COPY_OUT, .handle = handle);
	status = hantab_copy_out(run.table, handle, &out, stored_size());
	return RETURN(.status = status, .values = { value_in(&out) });
}

hantab_status own(hantab_handle handle, hantab_key *key)
{
	hantab_status status;

	CALL(OWN, .handle = handle);
	status = hantab_own(run.table, handle, key);
	return RETURN(.status = status, .handles = { key->handle },
		      .values = { value_of(key->value) });
}

hantab_status key_remove(hantab_key *key)
{
	((struct payload *)key->value)->changes++;
	CALL(KEY_REMOVE, .handle = key->handle);
	return RETURN(.status = hantab_key_remove(key));
}

hantab_status key_take(hantab_key *key)
{
	union out out = { 0 };

	CALL(KEY_TAKE, .handle = key->handle);
	return finish_take(hantab_key_take(key, &out, stored_size()), &out);
}

/* ---- The table ---- */

hantab_status collect(void)
{
	CALL(COLLECT);
	return RETURN(.status = hantab_collect(run.table));
}

hantab_status wait_for_entry(hantab_handle handle, uint64_t timeout)
{
	CALL(WAIT, .handle = handle, .number = timeout);
	return RETURN(.status = hantab_wait(run.table, handle, timeout));
}

hantab_status wait_for_all(uint64_t timeout)
{
	CALL(WAIT_ALL, .number = timeout);
	return RETURN(.status = hantab_wait_all(run.table, timeout));
}

size_t poll_one(void)
{
	size_t count;

	CALL(POLL, .number = 1);
	count = hantab_poll(run.table, 1);
	RETURN(.number = count);
	return count;
}

hantab_status shrink(void)
{
	CALL(SHRINK);
	return RETURN(.status = hantab_shrink(run.table));
}

hantab_status destroy(void)
{
	hantab_status status;

	CALL(DESTROY);
	status = hantab_destroy(run.table);
	if (status == HANTAB_OK)
		run.table = NULL;
	return RETURN(.status = status);
}

void close_table(void)
{
	CALL(CLOSE);
	EXPECT(RETURN(.status = hantab_close(run.table)) == HANTAB_OK);
	run.table = NULL;
}

void pause_here(void)
{
	static _Atomic uint32_t passers;

	atomic_fetch_add_explicit(&passers, 1, memory_order_relaxed);
}
