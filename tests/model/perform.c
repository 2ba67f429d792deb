#include "perform.h"

#include <string.h>

#define NO_SUCH_VALUE UINT32_MAX

static size_t stored_size(const struct subject *subject)
{
	return subject->value_size ? subject->value_size : sizeof(void *);
}

static size_t given_size(const struct subject *subject, const struct model_call *call)
{
	return stored_size(subject) + call->malformed;
}

static void *pointer_for(model_value value)
{
	return (void *)(uintptr_t)value;
}

static unsigned char byte_of(model_value value, size_t offset)
{
	return (unsigned char)(value * (2 * offset + 1));
}

static void encode(const struct subject *subject, model_value value, unsigned char *bytes)
{
	void *pointer = pointer_for(value);

	if (!subject->value_size)
		memcpy(bytes, &pointer, sizeof pointer);
	for (size_t i = 0; i < subject->value_size; i++)
		bytes[i] = byte_of(value, i);
}

static model_value decode(const struct subject *subject, const unsigned char *bytes)
{
	void *pointer;

	for (size_t i = 0; i < subject->value_size; i++) {
		if (bytes[i] != byte_of(bytes[0], i))
			return NO_SUCH_VALUE;
	}
	if (subject->value_size)
		return bytes[0];
	memcpy(&pointer, bytes, sizeof pointer);
	return (model_value)(uintptr_t)pointer;
}

model_value value_at(const struct subject *subject, const void *value)
{
	if (!subject->value_size || !value)
		return (model_value)(uintptr_t)value;
	if (subject->value_align && (uintptr_t)value % subject->value_align != 0)
		return NO_SUCH_VALUE;
	return decode(subject, value);
}

struct change {
	const struct subject *subject;
	model_value wanted;
	model_value *found;
};

static void apply_change(void *value, void *arg)
{
	struct change *change = arg;

	*change->found = value_at(change->subject, value);
	if (change->subject->value_size)
		encode(change->subject, change->wanted, value);
}

struct changes {
	const struct subject *subject;
	const struct model_call *call;
	struct model_result *result;
};

static void apply_changes(void *const *values, void *arg)
{
	const struct changes *all = arg;

	all->result->number++;
	for (uint64_t i = 0; i < all->call->number; i++)
		apply_change(values[i], &(struct change){ all->subject, all->call->values[i],
							  &all->result->values[i] });
}

static void note_hold(const struct subject *subject, hantab_handle handle, const void *value,
		      struct model_result *result)
{
	result->handles[0] = handle;
	result->values[0] = value_at(subject, value);
}

static hantab_status insert(const struct subject *subject, const struct model_call *call,
			    hantab_handle *handles)
{
	unsigned char bytes[MODEL_BATCH * (LARGEST_VALUE + 1)] = { 0 };
	size_t count = call->operation == MODEL_INSERT_MANY ? (size_t)call->number : 1;
	size_t size = given_size(subject, call);

	for (size_t i = 0; i < count; i++) {
		encode(subject, call->values[i], bytes + i * size);
		handles[i] = UINT64_MAX; /* a failure must zero it */
	}
	if (call->operation == MODEL_INSERT)
		return hantab_insert(subject->table, pointer_for(call->values[0]), handles);
	if (call->operation == MODEL_INSERT_COPY)
		return hantab_insert_copy(subject->table, bytes, size, handles);
	return hantab_insert_many(subject->table, bytes, size, count, handles);
}

static hantab_status insert_at(const struct subject *subject, const struct model_call *call)
{
	unsigned char bytes[LARGEST_VALUE + 1] = { 0 };

	encode(subject, call->values[0], bytes);
	return hantab_insert_at(subject->table, call->handle, bytes, given_size(subject, call),
				call->number);
}

static hantab_status publish(const struct subject *subject, const struct model_call *call,
			     hantab_ref *ref)
{
	if (!subject->value_size)
		return hantab_publish(ref, pointer_for(call->values[0]));
	if (call->prepared)
		encode(subject, call->values[0], ref->value);
	return hantab_publish(ref, call->malformed ? ref : NULL);
}

static hantab_status read_out(const struct subject *subject, const struct model_call *call,
			      hantab_key *key, model_value *value)
{
	unsigned char bytes[LARGEST_VALUE + 1] = { 0 };
	size_t size = given_size(subject, call);
	hantab_status status;

	if (call->operation == MODEL_TAKE)
		status = hantab_take(subject->table, call->handle, bytes, size);
	else if (call->operation == MODEL_DETACH)
		status = hantab_detach(subject->table, call->handle, bytes, size);
	else if (call->operation == MODEL_COPY_OUT)
		status = hantab_copy_out(subject->table, call->handle, bytes, size);
	else
		status = hantab_key_take(key, bytes, size);
	*value = decode(subject, bytes);
	return status;
}

static void look_up(const struct subject *subject, const struct model_call *call,
		    hantab_cursor *cursor, struct model_result *result)
{
	void *found[MODEL_BATCH] = { 0 };

	if (call->ranged && !call->scans && !call->handle)
		*cursor = hantab_cursor_range(call->first, call->number);
	hantab_read_lock();
	if (call->operation == MODEL_GET) {
		found[0] = hantab_get(subject->table, call->handle);
		result->number = found[0] != NULL;
	} else if (call->operation == MODEL_GET_MANY) {
		result->number =
			hantab_get_many(subject->table, call->handles, (size_t)call->number, found);
	} else if (call->scans) {
		hantab_scan scan = hantab_scan_range(call->first, call->number);

		result->number = hantab_scan_next(subject->table, &scan);
		result->handles[0] = scan.handle;
		found[0] = scan.value;
	} else if (hantab_next(subject->table, cursor)) {
		result->number = 1;
		result->handles[0] = cursor->handle;
		found[0] = cursor->value;
	} else {
		*cursor = (hantab_cursor){ 0 };
	}
	for (size_t i = 0; i < MODEL_BATCH; i++)
		result->values[i] = value_at(subject, found[i]);
	hantab_read_unlock();
}

static hantab_status dispatch(const struct subject *subject, const struct model_call *call,
			      const struct holdings *holdings, struct model_result *result)
{
	struct change change = { subject, call->values[0], result->values };
	hantab_status status = HANTAB_OK;
	hantab *table = subject->table;

	switch (call->operation) {
	case MODEL_INSERT:
	case MODEL_INSERT_COPY:
	case MODEL_INSERT_MANY:
		return insert(subject, call, result->handles);
	case MODEL_PREPARE:
	case MODEL_ACQUIRE:
		status = call->operation == MODEL_PREPARE
				 ? hantab_prepare(table, holdings->new_ref)
				 : hantab_acquire(table, call->handle, holdings->new_ref);
		note_hold(subject, holdings->new_ref->handle, holdings->new_ref->value, result);
		break;
	case MODEL_PUBLISH:
		return publish(subject, call, holdings->ref);
	case MODEL_RESERVE:
		return hantab_reserve(table, call->number);
	case MODEL_REMOVE:
		return hantab_remove(table, call->handle);
	case MODEL_TAKE:
	case MODEL_DETACH:
	case MODEL_COPY_OUT:
	case MODEL_KEY_TAKE:
		return read_out(subject, call, holdings->key, result->values);
	case MODEL_REPLACE:
		if (call->number)
			return hantab_replace_if(table, call->handle, pointer_for(call->values[1]),
						 pointer_for(call->values[0]));
		return hantab_replace(table, call->handle, pointer_for(call->values[0]));
	case MODEL_CLEAR:
		result->number = hantab_clear(table);
		break;
	case MODEL_GET:
	case MODEL_GET_MANY:
	case MODEL_NEXT:
		look_up(subject, call, holdings->cursor, result);
		break;
	case MODEL_AT:
		result->handles[0] = hantab_at(table, call->number);
		break;
	case MODEL_INDEX:
		result->number = hantab_index(table, call->handle);
		break;
	case MODEL_CONTAINS:
		result->number = hantab_contains(table, call->handle);
		break;
	case MODEL_STATUS_OF:
		return hantab_status_of(table, call->handle);
	case MODEL_COUNT:
		result->number = hantab_count(table);
		break;
	case MODEL_STAT:
		result->number = hantab_stat(table, (hantab_statistic)call->number);
		break;
	case MODEL_REF_COPY:
		status = hantab_ref_copy(holdings->ref, holdings->new_ref);
		result->handles[0] = holdings->new_ref->handle;
		break;
	case MODEL_REF_READ:
		result->values[0] = value_at(subject, holdings->ref->value);
		break;
	case MODEL_RELEASE:
		hantab_release(holdings->ref);
		break;
	case MODEL_MODIFY:
		return hantab_modify(table, call->handle, apply_change, &change);
	case MODEL_OWN:
		status = hantab_own(table, call->handle, holdings->key);
		note_hold(subject, holdings->key->handle, holdings->key->value, result);
		break;
	case MODEL_KEY_MODIFY:
		return hantab_key_modify(holdings->key, apply_change, &change);
	case MODEL_KEY_REMOVE:
		return hantab_key_remove(holdings->key);
	case MODEL_COLLECT:
		return hantab_collect(table);
	case MODEL_SHRINK:
		return hantab_shrink(table);
	case MODEL_POLL:
		result->number = hantab_poll(table, (size_t)call->number);
		break;
	case MODEL_DESTROY:
		return hantab_destroy(table);
	case MODEL_WAIT:
		return hantab_wait(table, call->handle, call->number);
	case MODEL_WAIT_ALL:
		return hantab_wait_all(table, call->number);
	case MODEL_INSERT_AT:
		return insert_at(subject, call);
	case MODEL_PREPARE_AT:
		status = hantab_prepare_at(table, call->handle, holdings->new_ref, call->number);
		note_hold(subject, holdings->new_ref->handle, holdings->new_ref->value, result);
		break;
	case MODEL_SET_LATEST:
		return hantab_set_latest(table, call->handle, call->number);
	case MODEL_START_ISSUING:
		return hantab_start_issuing(table);
	case MODEL_LATEST:
		result->handles[0] = hantab_latest(table, call->number);
		break;
	case MODEL_TAG:
		result->number = hantab_tag(table, call->handle);
		break;
	case MODEL_MODIFY_MANY:
		return hantab_modify_many(table, call->handles, (size_t)call->number, apply_changes,
					  &(struct changes){ subject, call, result });
	case MODEL_SHARE:
		return hantab_share(holdings->ref);
	case MODEL_CLOSE:
		return hantab_close(table);
	case MODEL_OPERATION_COUNT:
		return HANTAB_EINVAL;
	}
	return status;
}

struct model_result perform(const struct subject *subject, const struct model_call *call,
			    const struct holdings *holdings)
{
	struct model_result result = { 0 };

	if (call->in_section)
		hantab_read_lock();
	result.status = dispatch(subject, call, holdings, &result);
	if (call->in_section)
		hantab_read_unlock();
	return result;
}
