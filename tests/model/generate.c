#include "generate.h"

#include "../common/length.h"

#define PICK(generator, choices) (choices)[random_below(&(generator)->random, LENGTH(choices))]

static bool one_in(struct generator *generator, uint32_t count)
{
	return random_below(&generator->random, count) == 0;
}

static void choose_layout(struct generator *generator, hantab_options *options)
{
	static const uint32_t layouts[][2] = { { 0, 0 },   { 0, 0 },   { 32, 32 }, { 24, 8 },
					       { 21, 32 }, { 20, 11 }, { 32, 1 },  { 32, 3 },
					       { 1, 1 },   { 1, 32 },  { 2, 2 },   { 3, 5 },
					       { 4, 3 },   { 8, 4 } };
	const uint32_t *layout = PICK(generator, layouts);
	uint64_t indexes = UINT64_C(1) << (layout[0] ? layout[0] : 32);
	uint64_t generations;

	options->index_bits = layout[0];
	options->generation_bits = layout[1];
	if (one_in(generator, 2))
		options->tag_bits =
			random_below(&generator->random, layout[1] ? 33 - layout[1] : 32);
	options->tag = random_below(&generator->random, UINT64_C(1) << options->tag_bits);
	generations = (UINT64_C(1) << (layout[1] ? layout[1] : 32 - options->tag_bits)) - 1;
	/* The last generation is a likely start, because the count then wraps at once. */
	if (!one_in(generator, 4))
		options->first_generation =
			one_in(generator, 2) ? generations
					     : 1 + random_below(&generator->random, generations);
	options->max_capacity =
		1 + random_below(&generator->random, indexes < MODEL_SLOTS ? indexes : MODEL_SLOTS);
	if (one_in(generator, 3))
		options->initial_capacity =
			random_below(&generator->random, options->max_capacity + 1);
	if (indexes <= MODEL_SLOTS && one_in(generator, 2))
		options->max_capacity = 0;
}

hantab_options generate_options(struct generator *generator)
{
	static const size_t sizes[] = { 1, 3, 4, 8, 12, 16, 33, LARGEST_VALUE };
	static const size_t alignments[] = { 0, 0, 1, 2, 8, 64 };
	static const hantab_reuse reuses[] = { HANTAB_REUSE_RETIRE, HANTAB_REUSE_RETIRE,
					       HANTAB_REUSE_RETIRE, HANTAB_REUSE_WRAP,
					       HANTAB_REUSE_WRAP,   HANTAB_REUSE_NEVER };
	hantab_options options = { .reuse = PICK(generator, reuses) };

	choose_layout(generator, &options);
	if (one_in(generator, 2)) {
		options.value_size = PICK(generator, sizes);
		options.value_align = PICK(generator, alignments);
	}
	options.flags |= one_in(generator, 3) ? HANTAB_MANUAL_COLLECT : 0;
	options.flags |= one_in(generator, 3) ? HANTAB_NO_THREAD : 0;
	options.flags |= one_in(generator, 5) ? HANTAB_DEBUG : 0;
	if (!(options.flags & HANTAB_NO_THREAD) && one_in(generator, 4))
		options.flags |= HANTAB_OWN_THREAD;
	if (!(options.flags & (HANTAB_NO_THREAD | HANTAB_MANUAL_COLLECT)) && one_in(generator, 2))
		options.flags |= HANTAB_COLLECT_IN_INSERT;
	if (options.first_generation && options.max_capacity && one_in(generator, 3))
		options.flags |= HANTAB_CHOSEN_HANDLES;
	if (one_in(generator, 4)) {
		options.flags &= HANTAB_NO_THREAD | HANTAB_DEBUG | HANTAB_CHOSEN_HANDLES;
		options.flags |= HANTAB_DESTROY_AT_ONCE;
	}
	return options;
}

/* Mostly a slot's latest handle; else an older one, its next, or one with a bit flipped. */
static hantab_handle choose_handle(struct generator *generator, const struct model *model)
{
	uint32_t index = random_below(&generator->random, model->max_capacity);
	uint32_t uses;

	for (int tries = 0; tries < 3 && model->slots[index].phase == MODEL_FREE; tries++)
		index = random_below(&generator->random, model->max_capacity);
	uses = model->slots[index].uses;
	if (uses == 0)
		return one_in(generator, 2) ? HANTAB_NONE : model_handle(model, index, 2);
	if (one_in(generator, 10))
		return model_handle(model, index,
				    1 + random_below(&generator->random, (uint64_t)uses + 1));
	if (one_in(generator, 12))
		return model_handle(model, index, uses) ^
		       UINT64_C(1) << random_below(&generator->random, 64);
	return model_handle(model, index, uses);
}

/* Mostly a slot's latest handle or one soon after; else its last, or one halfway round. */
static hantab_handle choose_later_handle(struct generator *generator, const struct model *model)
{
	uint32_t index = random_below(&generator->random, model->max_capacity);
	uint64_t use = model->slots[index].uses + random_below(&generator->random, 3);

	if (one_in(generator, 16))
		use = one_in(generator, 2) ? model_most_uses(model)
					   : use + model_most_uses(model) / 2;
	return model_handle(model, index, use ? use : 1);
}

/* Pointers never repeat, so that each run of the destructor has only one explanation. */
static model_value next_value(struct generator *generator, const struct model *model)
{
	generator->last_value++;
	return model->stores_copies ? generator->last_value % COPY_VALUES : generator->last_value;
}

static enum model_operation choose_operation(struct generator *generator, const struct model *model)
{
	static const enum model_operation frequent[] = {
		MODEL_INSERT,  MODEL_INSERT,  MODEL_INSERT,  MODEL_REMOVE,  MODEL_RELEASE,
		MODEL_RELEASE, MODEL_ACQUIRE, MODEL_PUBLISH, MODEL_REPLACE, MODEL_STAT
	};
	static const enum model_operation after_close[] = {
		MODEL_RELEASE, MODEL_RELEASE,	 MODEL_REF_COPY,   MODEL_REF_READ, MODEL_SHARE,
		MODEL_PUBLISH, MODEL_KEY_MODIFY, MODEL_KEY_REMOVE, MODEL_KEY_TAKE
	};
	enum model_operation operation = PICK(generator, frequent);

	if (model->closed)
		return PICK(generator, after_close);
	if (!one_in(generator, 3))
		return (enum model_operation)random_below(&generator->random,
							  MODEL_OPERATION_COUNT);
	if (operation == MODEL_INSERT && model->chosen)
		return MODEL_INSERT_AT;
	return operation == MODEL_INSERT && model->stores_copies ? MODEL_INSERT_COPY : operation;
}

/* Mostly in or just past the table; else one that would be if it were cut to 32 bits. */
static uint64_t choose_bound(struct generator *generator, const struct model *model)
{
	static const uint64_t far[] = { UINT32_MAX, UINT64_C(1) << 32, UINT64_C(1) << 63 };
	uint64_t bound = random_below(&generator->random, (uint64_t)model->max_capacity + 2);

	return one_in(generator, 6) ? bound + PICK(generator, far) : bound;
}

/* A scan must stay in one section, so it takes a single step, and leaves the cursor alone. */
static void choose_walk(struct generator *generator, const struct model *model,
			struct model_call *call)
{
	call->scans = one_in(generator, 4);
	call->handle = call->scans ? HANTAB_NONE : generator->cursor.handle;
	if (call->handle) {
		call->ranged = generator->cursor_has_range;
		call->number =
			call->ranged ? generator->range_end : generator->cursor.position >> 32;
		return;
	}
	call->ranged = call->scans || one_in(generator, 2);
	if (call->ranged) {
		call->first = choose_bound(generator, model);
		call->number = choose_bound(generator, model);
	}
	if (!call->scans) {
		generator->cursor_has_range = call->ranged;
		generator->range_end = call->number;
	}
}

/* These two return false if the call cannot be made now. */
static bool choose_holdings(struct generator *generator, const struct model *model,
			    struct model_call *call, struct holdings *holdings)
{
	uint32_t ref = random_below(&generator->random, HELD_REFS);
	uint32_t new_ref = (ref + 1 + random_below(&generator->random, HELD_REFS - 1)) % HELD_REFS;
	hantab_key *key = &PICK(generator, generator->keys);

	*holdings = (struct holdings){ &generator->refs[ref], &generator->refs[new_ref], key,
				       &generator->cursor };
	switch (call->operation) {
	case MODEL_REF_COPY:
	case MODEL_REF_READ:
	case MODEL_PUBLISH:
	case MODEL_SHARE:
	case MODEL_RELEASE:
		call->handle = holdings->ref->handle;
		call->prepared = call->handle && generator->prepared[ref];
		if (call->operation != MODEL_PUBLISH)
			call->values[0] = (model_value)(uintptr_t)holdings->ref->value;
		if (call->operation == MODEL_REF_READ)
			return model->stores_copies && call->handle && !call->prepared;
		if (call->operation != MODEL_REF_COPY)
			return true;
		break;
	case MODEL_PREPARE:
	case MODEL_PREPARE_AT:
	case MODEL_ACQUIRE:
		break;
	case MODEL_KEY_MODIFY:
	case MODEL_KEY_REMOVE:
	case MODEL_KEY_TAKE:
		if (!key->handle)
			*key = PICK(generator, generator->keys); /* soon a leftover copy */
		call->handle = key->handle;
		return true;
	case MODEL_NEXT:
		choose_walk(generator, model, call);
		return true;
	default:
		return true;
	}
	if (holdings->new_ref->handle)
		return false;
	generator->prepared[new_ref] = model_adds_entry(call->operation);
	return true;
}

static void choose_timeout(struct generator *generator, const struct model *model,
			   struct model_call *call)
{
	if (!one_in(generator, 3))
		call->number = model_wait_would_end(model, call) ? HANTAB_FOREVER : 1;
}

static bool choose_arguments(struct generator *generator, const struct model *model,
			     struct model_call *call)
{
	const struct model_slot *slot =
		&model->slots[random_below(&generator->random, model->max_capacity)];
	uint32_t index = (uint32_t)(slot - model->slots);

	switch (call->operation) {
	case MODEL_INSERT:
		if (one_in(generator, 8))
			call->values[0] = 0;
		return true;
	case MODEL_INSERT_MANY:
	case MODEL_GET_MANY:
	case MODEL_MODIFY_MANY:
		call->number = random_below(&generator->random, MODEL_BATCH + 1);
		call->malformed = call->operation == MODEL_INSERT_MANY && one_in(generator, 16);
		return true;
	case MODEL_INSERT_COPY:
	case MODEL_TAKE:
	case MODEL_DETACH:
	case MODEL_COPY_OUT:
	case MODEL_KEY_TAKE:
		call->malformed = one_in(generator, 16);
		return true;
	case MODEL_PUBLISH:
		call->malformed = model->stores_copies && one_in(generator, 16);
		return true;
	case MODEL_REPLACE:
		if (slot->phase == MODEL_LIVE && one_in(generator, 4)) {
			call->handle = model_handle(model, index, slot->uses);
			call->values[0] = slot->value;
		}
		call->number = one_in(generator, 3);
		if (call->number)
			call->values[1] =
				model->slots[model_index(model, call->handle) % MODEL_SLOTS].value +
				one_in(generator, 3);
		return model->replaced_count < MODEL_REPLACED;
	case MODEL_INDEX:
		call->handle = slot->uses ? model_handle(model, index, slot->uses) : HANTAB_NONE;
		return slot->uses > 0;
	case MODEL_AT:
	case MODEL_LATEST:
	case MODEL_RESERVE:
	case MODEL_POLL:
		call->number = random_below(&generator->random, model->max_capacity + 2);
		return true;
	case MODEL_STAT:
		call->number = random_below(&generator->random, HANTAB_STAT_PAUSED_NS + 2);
		return true;
	case MODEL_INSERT_AT:
	case MODEL_PREPARE_AT:
	case MODEL_SET_LATEST:
		if (model->chosen && !one_in(generator, 4))
			call->handle = choose_later_handle(generator, model);
		call->malformed = call->operation == MODEL_INSERT_AT && one_in(generator, 16);
		choose_timeout(generator, model, call);
		return model->chosen || one_in(generator, 4);
	case MODEL_WAIT:
	case MODEL_WAIT_ALL:
		choose_timeout(generator, model, call);
		return true;
	case MODEL_START_ISSUING:
		return one_in(generator, 4);
	case MODEL_CLEAR:
		return one_in(generator, 3);
	case MODEL_CLOSE:
		return call->in_section;
	case MODEL_DESTROY:
		/* Only where it must fail, so that the sequence goes on. */
		return call->in_section || slot->references > 0;
	default:
		return true;
	}
}

struct model_call generate_call(struct generator *generator, const struct model *model,
				struct holdings *holdings)
{
	struct model_call call;

	do {
		call = (struct model_call){ .operation = choose_operation(generator, model) };
		call.handle = choose_handle(generator, model);
		call.in_section = one_in(generator, 8);
		for (size_t i = 0; i < MODEL_BATCH; i++) {
			call.values[i] = next_value(generator, model);
			if (call.operation == MODEL_GET_MANY || call.operation == MODEL_MODIFY_MANY)
				call.handles[i] = choose_handle(generator, model);
		}
	} while (!choose_arguments(generator, model, &call) ||
		 !choose_holdings(generator, model, &call, holdings));
	return call;
}
