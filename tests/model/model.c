#include "model.h"

#include <string.h>

#define REQUIRE(condition, rule)     \
	do {                         \
		if (!(condition))    \
			return rule; \
	} while (0)

/* With so few bits of generation, a shrink may not skip even one. */
#define MOST_EXACT_BITS 20

/* ---- Handles ---- */

static uint64_t low_bits(uint32_t count)
{
	return (UINT64_C(1) << count) - 1;
}

uint32_t model_index(const struct model *model, hantab_handle handle)
{
	return (uint32_t)(handle & low_bits(model->index_bits));
}

static uint32_t generation_in(const struct model *model, hantab_handle handle)
{
	return (uint32_t)(handle >> model->index_bits & low_bits(model->generation_bits));
}

hantab_handle model_handle(const struct model *model, uint32_t index, uint64_t use)
{
	uint64_t generations = low_bits(model->generation_bits);
	uint64_t generation = (model->first_generation + use - 2) % generations + 1;

	return ((uint64_t)model->tag << model->generation_bits | generation) << model->index_bits |
	       index;
}

uint32_t model_most_uses(const struct model *model)
{
	return model->reuse == HANTAB_REUSE_NEVER ? 1 : (uint32_t)low_bits(model->generation_bits);
}

/* The first use on which a slot issues this handle, or zero if none ever does. */
static uint64_t use_of(const struct model *model, hantab_handle handle)
{
	uint64_t generations = low_bits(model->generation_bits);
	uint64_t use = (generations + generation_in(model, handle) - model->first_generation) %
			       generations +
		       1;
	uint32_t index = model_index(model, handle);

	if (index >= model->max_capacity || use > model_most_uses(model))
		return 0;
	return model_handle(model, index, use) == handle ? use : 0;
}

static hantab_handle handle_of(const struct model *model, const struct model_slot *slot)
{
	return model_handle(model, (uint32_t)(slot - model->slots), slot->uses);
}

/* The slot whose latest handle this is, in whatever phase. */
static struct model_slot *slot_of(struct model *model, hantab_handle handle)
{
	uint32_t index = model_index(model, handle);
	struct model_slot *slot = index < model->max_capacity ? &model->slots[index] : NULL;

	return slot && slot->uses > 0 && handle_of(model, slot) == handle ? slot : NULL;
}

static struct model_slot *live_slot(struct model *model, hantab_handle handle)
{
	struct model_slot *slot = slot_of(model, handle);

	return slot && slot->phase == MODEL_LIVE ? slot : NULL;
}

/* EUNKNOWN stands for a handle that was never issued, which may also get ESTALE. */
static hantab_status status_of(struct model *model, hantab_handle handle)
{
	const struct model_slot *slot = slot_of(model, handle);
	uint64_t use = use_of(model, handle);

	if (slot && slot->phase == MODEL_LIVE)
		return HANTAB_OK;
	if (slot && slot->phase == MODEL_PENDING)
		return HANTAB_EPENDING;
	return use > 0 && use <= model->slots[model_index(model, handle)].uses ? HANTAB_ESTALE
									       : HANTAB_EUNKNOWN;
}

/* ---- Slots ---- */

static const struct model_slot *end_of_slots(const struct model *model)
{
	return model->slots + model->max_capacity;
}

static bool is_spent(const struct model *model, const struct model_slot *slot)
{
	return model->reuse != HANTAB_REUSE_WRAP && slot->uses == model_most_uses(model);
}

static bool is_reclaimable(const struct model_slot *slot)
{
	return slot->phase == MODEL_DEAD && slot->references == 0 && !slot->owes_destructor;
}

/* The library's thread frees slots unseen, so a dead one may be free already. */
static bool may_be_free(const struct model *model, const struct model_slot *slot)
{
	return slot->phase == MODEL_FREE ||
	       ((model->has_thread || slot->perhaps_free) && is_reclaimable(slot));
}

static void free_slot(struct model_slot *slot)
{
	*slot = (struct model_slot){ .uses = slot->uses };
}

static bool is_replaced_in(const struct model *model, const struct model_replaced *old,
			   const struct model_slot *slot)
{
	return &model->slots[old->index] == slot && old->uses == slot->uses;
}

enum ending {
	DESTROYED,
	DETACHED,
	TAKEN
};

static void mark_dead(struct model *model, struct model_slot *slot, enum ending ending)
{
	bool published = slot->phase == MODEL_LIVE;
	bool has_readers = published && ending != TAKEN && !model->at_once;

	model->removed += published;
	slot->phase = MODEL_DEAD;
	slot->owned = slot->shared = false;
	slot->owes_destructor = published && ending == DESTROYED && model->has_destructor;
	slot->needs_grace = slot->owes_destructor || (has_readers && model->stores_copies);
	model->has_forgotten |= has_readers && !slot->needs_grace;
}

static void settle(struct model *model, struct model_slot *slot)
{
	if (slot->shared && slot->references == 0)
		mark_dead(model, slot, DESTROYED);
	slot->replaced &= slot->references > 0;
	for (uint32_t i = 0; i < model->replaced_count; i++) {
		struct model_replaced *old = &model->replaced[i];

		if (is_replaced_in(model, old, slot))
			old->unreferenced |= old->holders == 0;
	}
	if (slot->references == 0 && slot->phase == MODEL_DEAD && !slot->needs_grace)
		free_slot(slot);
}

static void count_holder(struct model *model, struct model_slot *slot, model_value value,
			 int change)
{
	uint16_t *holders = &slot->holders;

	for (uint32_t i = 0; i < model->replaced_count; i++) {
		struct model_replaced *old = &model->replaced[i];

		if (is_replaced_in(model, old, slot) && old->value == value)
			holders = &old->holders;
	}
	if (change > 0 || *holders > 0)
		*holders += change;
}

static void end_entry(struct model *model, struct model_slot *slot, enum ending ending)
{
	mark_dead(model, slot, ending);
	settle(model, slot);
}

struct census {
	uint32_t live, references;
	uint32_t kept;			       /* uncollected values that wait for a reference */
	uint32_t available, perhaps_available; /* free and not retired */
	uint32_t dead, surely_dead, returning; /* returning: dead, and not to be retired */
	uint32_t retired, perhaps_retired;
	uint32_t lent;	    /* of the available, to a heapless table's replaced values */
	uint32_t lingering; /* may be lent too, to count the holders of a later value */
	bool freed_available;
};

static struct census take_census(struct model *model)
{
	bool borrows = model->heapless && model->has_destructor;
	struct census census = { .lent = borrows ? model->replaced_count : 0 };

	for (struct model_slot *slot = model->slots; slot < end_of_slots(model); slot++) {
		bool spent = is_spent(model, slot);
		bool vacant = slot->phase == MODEL_FREE;
		bool dead = slot->phase == MODEL_DEAD;

		census.live += slot->phase == MODEL_LIVE;
		census.references += slot->references;
		census.kept += dead && slot->references > 0;
		census.available += vacant && !spent;
		census.perhaps_available += may_be_free(model, slot) && !spent;
		census.dead += dead;
		census.lingering += borrows && slot->replaced;
		census.surely_dead += dead && !may_be_free(model, slot);
		census.returning += dead && !spent;
		census.retired += vacant && spent;
		census.perhaps_retired += may_be_free(model, slot) && spent;
		census.freed_available |= vacant && !spent && slot->uses > 0;
	}
	for (uint32_t i = 0; i < model->replaced_count; i++) {
		census.kept += !model->replaced[i].unreferenced;
		census.lingering +=
			borrows && (model->replaced[i].follows_another || model->is_concurrent);
	}
	return census;
}

/* ---- Refusals that the state decides ---- */

static bool uses_key(enum model_operation operation)
{
	return operation == MODEL_KEY_MODIFY || operation == MODEL_KEY_REMOVE ||
	       operation == MODEL_KEY_TAKE;
}

bool model_adds_entry(enum model_operation operation)
{
	return operation == MODEL_INSERT || operation == MODEL_INSERT_COPY ||
	       operation == MODEL_INSERT_MANY || operation == MODEL_PREPARE ||
	       operation == MODEL_INSERT_AT || operation == MODEL_PREPARE_AT;
}

bool model_chooses(enum model_operation operation)
{
	return operation == MODEL_INSERT_AT || operation == MODEL_PREPARE_AT ||
	       operation == MODEL_SET_LATEST;
}

static bool repeats_a_handle(const struct model_call *call)
{
	for (uint64_t i = 0; i < call->number; i++) {
		for (uint64_t j = 0; j < i; j++) {
			if (call->handles[i] == call->handles[j])
				return true;
		}
	}
	return false;
}

static bool is_invalid(const struct model *model, const struct model_call *call)
{
	switch (call->operation) {
	case MODEL_INSERT:
		return model->stores_copies || model->chosen;
	case MODEL_INSERT_COPY:
		return !model->stores_copies || model->chosen;
	case MODEL_INSERT_MANY:
	case MODEL_PREPARE:
		return model->chosen;
	case MODEL_INSERT_AT:
	case MODEL_PREPARE_AT:
	case MODEL_SET_LATEST:
		return !model->chosen;
	case MODEL_REPLACE:
		return model->stores_copies;
	case MODEL_MODIFY_MANY:
		return repeats_a_handle(call);
	case MODEL_WAIT:
		return !model->stores_copies && !model->has_destructor && !model->at_once;
	case MODEL_PUBLISH:
		return !call->prepared;
	case MODEL_REF_COPY:
		return call->prepared || call->handle == HANTAB_NONE;
	case MODEL_SHARE:
		return call->handle == HANTAB_NONE;
	default:
		return uses_key(call->operation) && call->handle == HANTAB_NONE;
	}
}

static bool sleeps_for_values(const struct model_call *call)
{
	return (call->operation == MODEL_WAIT || call->operation == MODEL_WAIT_ALL ||
		model_chooses(call->operation)) &&
	       call->number > 0;
}

static bool waits(const struct model *model, const struct model_call *call)
{
	enum model_operation operation = call->operation;

	if (operation == MODEL_TAKE || operation == MODEL_KEY_TAKE)
		return !model->at_once;
	return operation == MODEL_CLOSE || operation == MODEL_COLLECT ||
	       operation == MODEL_SHRINK || operation == MODEL_DESTROY ||
	       operation == MODEL_START_ISSUING || sleeps_for_values(call);
}

static hantab_status refusal_of_change(struct model *model, const struct model_call *call)
{
	const struct model_slot *slot = live_slot(model, call->handle);
	enum model_operation operation = call->operation;

	if (uses_key(operation) && !(slot && slot->owned))
		return HANTAB_ESTALE;
	if (!slot)
		return status_of(model, call->handle);
	if (slot->owned && !uses_key(operation))
		return HANTAB_EOWNED;
	if (operation == MODEL_TAKE || operation == MODEL_KEY_TAKE || operation == MODEL_DETACH)
		return slot->references > 0 ? HANTAB_EBUSY : HANTAB_OK;
	if (operation == MODEL_REPLACE && call->number && slot->value != call->values[1])
		return HANTAB_ECHANGED;
	return operation == MODEL_OWN && (slot->replaced || slot->shared) ? HANTAB_EBUSY
									  : HANTAB_OK;
}

/* OK if the call must succeed, room permitting. */
static hantab_status refusal(struct model *model, const struct model_call *call)
{
	hantab_status status = status_of(model, call->handle);

	if (call->malformed || is_invalid(model, call))
		return HANTAB_EINVAL;
	if (call->in_section && waits(model, call))
		return HANTAB_EDEADLK;
	switch (call->operation) {
	case MODEL_STATUS_OF:
	case MODEL_ACQUIRE:
	case MODEL_COPY_OUT:
		return status;
	case MODEL_PUBLISH:
		return status == HANTAB_EPENDING ? HANTAB_OK : HANTAB_ESTALE;
	case MODEL_REMOVE:
		return status == HANTAB_EPENDING ? HANTAB_OK : refusal_of_change(model, call);
	case MODEL_TAKE:
	case MODEL_DETACH:
	case MODEL_REPLACE:
	case MODEL_MODIFY:
	case MODEL_OWN:
	case MODEL_SHARE:
	case MODEL_KEY_MODIFY:
	case MODEL_KEY_REMOVE:
	case MODEL_KEY_TAKE:
		return refusal_of_change(model, call);
	case MODEL_WAIT:
		return status == HANTAB_OK || status == HANTAB_EPENDING ? HANTAB_EBUSY : HANTAB_OK;
	case MODEL_RESERVE:
		return call->number > model->max_capacity ? HANTAB_EFULL : HANTAB_OK;
	default:
		return HANTAB_OK;
	}
}

static bool is_refused_with(hantab_status refused, hantab_status status)
{
	return status == refused || (refused == HANTAB_EUNKNOWN && status == HANTAB_ESTALE);
}

static const char *missed_refusal(hantab_status status)
{
	static const char *const rules[] = {
		[HANTAB_ESTALE] = "expected ESTALE",
		[HANTAB_EUNKNOWN] = "expected EUNKNOWN or ESTALE",
		[HANTAB_EPENDING] = "expected EPENDING",
		[HANTAB_EFULL] = "expected EFULL",
		[HANTAB_EBUSY] = "expected EBUSY",
		[HANTAB_EOWNED] = "expected EOWNED",
		[HANTAB_EDEADLK] = "expected EDEADLK",
		[HANTAB_EINVAL] = "expected EINVAL",
		[HANTAB_ECHANGED] = "expected ECHANGED",
	};

	return rules[status];
}

/* ---- Calls that need room ---- */

static const char *judge_room(struct model *model, uint64_t wanted, hantab_status status)
{
	struct census census = take_census(model);

	if (status == HANTAB_OK) {
		REQUIRE(census.perhaps_available >= wanted + census.lent,
			"found room in a full table");
		return NULL;
	}
	REQUIRE(census.available < wanted + census.lent + census.lingering + model->in_transit,
		"failed although there was room");
	if (model->in_transit > 0 && (status == HANTAB_EFULL || status == HANTAB_EAGAIN))
		return NULL;
	if (status == HANTAB_EFULL) {
		REQUIRE(census.available + census.returning < wanted,
			"EFULL with slots on their way back");
		return NULL;
	}
	REQUIRE(status == HANTAB_EAGAIN, "wrong status for a full table");
	REQUIRE(census.available + census.dead + model->unsettled >= wanted,
		"EAGAIN with too little to collect");
	return NULL;
}

/* Gives a free slot the handle that is this far ahead of its latest. */
static void occupy(struct model *model, struct model_slot *slot, uint64_t ahead,
		   enum model_phase phase, model_value value)
{
	uint32_t index = (uint32_t)(slot - model->slots);
	uint64_t uses = slot->uses + ahead;

	if (uses > UINT32_MAX)
		uses -= model_most_uses(model);
	model->unsettled += slot->phase == MODEL_DEAD;
	if (model->least_capacity <= index)
		model->least_capacity = index + 1;
	*slot = (struct model_slot){ .uses = (uint32_t)uses,
				     .value = value,
				     .references = phase == MODEL_PENDING,
				     .phase = phase };
}

/* The most uses that a slot may have been given with no entry: by a shrink, or as a head start. */
static uint64_t most_skipped(const struct model *model, const struct model_slot *slot)
{
	bool may_skip = model->has_head_starts && (slot->uses == 0 || model->floor > 0);

	return (uint64_t)model->floor + (may_skip ? model_most_uses(model) / 64 : 0);
}

static const char *issue(struct model *model, hantab_handle handle, model_value value,
			 bool prepared)
{
	uint32_t index = model_index(model, handle);
	struct model_slot *slot;

	REQUIRE(index < model->max_capacity, "index beyond max_capacity");
	REQUIRE(generation_in(model, handle) != 0, "issued generation 0");
	slot = &model->slots[index];
	REQUIRE(may_be_free(model, slot), "issued a slot that is in use");
	REQUIRE(!is_spent(model, slot), "issued a retired slot");
	REQUIRE(slot->uses > 0 || model->floor > 0 || !model->dense ||
			!take_census(model).freed_available,
		"took a new slot before a freed one");
	if (use_of(model, handle) > slot->uses &&
	    use_of(model, handle) - 1 <= most_skipped(model, slot))
		slot->uses = use_of(model, handle) - 1;
	REQUIRE(handle == model_handle(model, index, (uint64_t)slot->uses + 1),
		"not the slot's next handle");
	occupy(model, slot, 1, prepared ? MODEL_PENDING : MODEL_LIVE, value);
	return NULL;
}

static const char *insert(struct model *model, const struct model_call *call,
			  const struct model_result *result)
{
	uint64_t count = call->operation == MODEL_INSERT_MANY ? call->number : 1;
	bool prepared = call->operation == MODEL_PREPARE;
	const char *broken = judge_room(model, count, result->status);

	REQUIRE(result->values[0] == 0, "prepared storage is not zeroed");
	for (uint64_t i = 0; !broken && result->status == HANTAB_OK && i < count; i++)
		broken = issue(model, result->handles[i], prepared ? 0 : call->values[i], prepared);
	return broken;
}

static const char *replace(struct model *model, struct model_slot *slot, model_value value,
			   hantab_status status)
{
	bool keeps_old = model->has_destructor && value != slot->value;

	if (keeps_old && model->heapless && model->chosen)
		return status == HANTAB_EINVAL ? NULL
					       : "took a spare slot while handles are chosen";
	if (keeps_old && model->heapless) {
		const char *broken = judge_room(model, 1, status);

		if (broken || status != HANTAB_OK)
			return broken;
		model->dense = false; /* which slot was lent cannot be seen */
	}
	REQUIRE(status == HANTAB_OK, "failed with no reason to");
	if (keeps_old) {
		REQUIRE(model->replaced_count < MODEL_REPLACED,
			"too many replaced values for the model");
		model->replaced[model->replaced_count++] =
			(struct model_replaced){ .index = (uint32_t)(slot - model->slots),
						 .uses = slot->uses,
						 .value = slot->value,
						 .follows_another = slot->replaced,
						 .holders = slot->holders };
		slot->holders = 0;
	}
	model->has_forgotten |= !model->has_destructor && !model->at_once && value != slot->value;
	slot->replaced |= value != slot->value;
	slot->value = value;
	settle(model, slot);
	return NULL;
}

/* ---- Chosen handles ---- */

/* How many uses the handle is ahead of its slot's latest. Negative if it is behind. */
static int64_t distance_ahead(const struct model *model, hantab_handle handle)
{
	int64_t uses = model->slots[model_index(model, handle)].uses;
	int64_t ahead = (int64_t)use_of(model, handle) - uses;
	int64_t cycle = model_most_uses(model);

	if (model->reuse != HANTAB_REUSE_WRAP || uses == 0)
		return ahead;
	ahead = (ahead % cycle + cycle) % cycle;
	return ahead <= cycle / 2 ? ahead : ahead - cycle;
}

static hantab_status refusal_of_choice(const struct model *model, hantab_handle handle)
{
	const struct model_slot *slot;
	int64_t ahead;

	if (use_of(model, handle) == 0)
		return HANTAB_EUNKNOWN;
	slot = &model->slots[model_index(model, handle)];
	ahead = distance_ahead(model, handle);
	if (ahead < 0)
		return HANTAB_ESTALE;
	if (ahead == 0 && (slot->phase == MODEL_LIVE || slot->phase == MODEL_PENDING))
		return HANTAB_EBUSY;
	return slot->owned ? HANTAB_EOWNED : HANTAB_OK;
}

void model_remove_earlier(struct model *model, const struct model_call *call)
{
	struct model_slot *slot = &model->slots[model_index(model, call->handle) % MODEL_SLOTS];

	if (model_chooses(call->operation) && refusal(model, call) == HANTAB_OK &&
	    refusal_of_choice(model, call->handle) == HANTAB_OK &&
	    (slot->phase == MODEL_LIVE || slot->phase == MODEL_PENDING))
		end_entry(model, slot, DESTROYED);
}

/* A call that sleeps may reclaim any slot meanwhile. */
static void allow_for_sleep(struct model *model, const struct model_call *call)
{
	for (struct model_slot *slot = model->slots; slot < end_of_slots(model); slot++)
		slot->perhaps_free |= call->number > 0 && is_reclaimable(slot);
}

static const char *choose(struct model *model, const struct model_call *call,
			  const struct model_result *result)
{
	hantab_status refused = refusal_of_choice(model, call->handle);
	struct model_slot *slot = &model->slots[model_index(model, call->handle) % MODEL_SLOTS];
	enum model_phase phase = call->operation == MODEL_INSERT_AT    ? MODEL_LIVE
				 : call->operation == MODEL_PREPARE_AT ? MODEL_PENDING
								       : MODEL_FREE;

	if (refused != HANTAB_OK)
		return result->status == refused ? NULL : missed_refusal(refused);
	model_remove_earlier(model, call);
	allow_for_sleep(model, call);
	if (result->status == HANTAB_ETIMEDOUT) {
		REQUIRE(call->number != HANTAB_FOREVER, "timed out with no timeout");
		return slot->phase == MODEL_DEAD || model->in_transit ? NULL
								      : "timed out on a free slot";
	}
	REQUIRE(result->status == HANTAB_OK, "failed with no reason to");
	REQUIRE(may_be_free(model, slot), "took a slot that is in use");
	REQUIRE(result->handles[0] == (phase == MODEL_PENDING ? call->handle : HANTAB_NONE),
		"wrong handle");
	REQUIRE(result->values[0] == 0, "prepared storage is not zeroed");
	occupy(model, slot, (uint64_t)distance_ahead(model, call->handle), phase,
	       phase == MODEL_LIVE ? call->values[0] : 0);
	return NULL;
}

static const char *judge_latest(const struct model *model, uint64_t index, hantab_handle seen)
{
	const struct model_slot *slot = &model->slots[index % MODEL_SLOTS];

	if (seen ==
	    (index < model->max_capacity && slot->uses ? handle_of(model, slot) : HANTAB_NONE))
		return NULL;
	REQUIRE(model_index(model, seen) == index && use_of(model, seen) > slot->uses &&
			model->floor > 0 && use_of(model, seen) <= most_skipped(model, slot),
		"wrong handle");
	return NULL;
}

/* ---- Reclamation ---- */

const char *model_collect_except(struct model *model, uint32_t contended)
{
	for (uint32_t i = 0; i < model->replaced_count; i++) {
		const struct model_replaced *old = &model->replaced[i];

		REQUIRE(contended >> old->index & 1 || !old->unreferenced,
			"left a replaced value undestroyed");
	}
	for (struct model_slot *slot = model->slots; slot < end_of_slots(model); slot++) {
		if (contended >> (slot - model->slots) & 1) {
			slot->perhaps_free = is_reclaimable(slot);
			continue;
		}
		REQUIRE(!slot->owes_destructor || slot->references > 0,
			"left a removed value undestroyed");
		if (is_reclaimable(slot))
			free_slot(slot);
	}
	if (!contended)
		model->unsettled = 0;
	return NULL;
}

static bool is_collected_by_hand(const struct model *model)
{
	return !model->has_thread || (model->manual && model->has_destructor);
}

bool model_wait_would_end(const struct model *model, const struct model_call *call)
{
	struct model copy = *model;
	const struct model_slot *slot = slot_of(&copy, call->handle);
	struct census census = take_census(&copy);

	if (model_chooses(call->operation))
		return refusal_of_choice(model, call->handle) != HANTAB_OK ||
		       model->slots[model_index(model, call->handle)].references == 0;
	if (call->operation == MODEL_WAIT)
		return !slot || slot->phase != MODEL_DEAD || slot->references == 0;
	return census.kept == 0;
}

/* What must hold of a slot when a wait for it gets OK. */
static const char *finish_waiting(struct model *model, struct model_slot *slot)
{
	if (slot->phase != MODEL_DEAD)
		return NULL;
	REQUIRE(may_be_free(model, slot), "a wait ended before its value did");
	free_slot(slot);
	model->unsettled += model->has_thread;
	return NULL;
}

static const char *judge_wait(struct model *model, const struct model_call *call,
			      hantab_status status)
{
	struct model_slot *slot = slot_of(model, call->handle);
	struct census census = take_census(model);
	const char *broken = NULL;

	if (call->operation == MODEL_WAIT && status == HANTAB_EUNKNOWN)
		return status_of(model, call->handle) == status ? NULL
								: "an issued handle is unknown";
	allow_for_sleep(model, call);
	if (status == HANTAB_ETIMEDOUT) {
		bool is_left = call->operation == MODEL_WAIT
				       ? slot && slot->phase == MODEL_DEAD
				       : census.dead + model->replaced_count + model->unsettled > 0;

		REQUIRE(call->number != HANTAB_FOREVER, "timed out with no timeout");
		/* Readers may still see a value that had no destructor. */
		is_left |= call->operation == MODEL_WAIT_ALL && model->has_forgotten &&
			   (call->in_section || model->is_concurrent || model->has_thread);
		return is_left || model->in_transit ? NULL : "timed out with nothing to wait for";
	}
	REQUIRE(status == HANTAB_OK, "failed with no reason to");
	/* Only a wait that may sleep also sees the slot onto the free list. */
	if (call->operation == MODEL_WAIT && call->number == 0 && slot && slot->phase == MODEL_DEAD)
		return may_be_free(model, slot) ? NULL : "a wait ended before its value did";
	if (call->operation == MODEL_WAIT)
		return slot ? finish_waiting(model, slot) : NULL;
	REQUIRE(model->replaced_count == 0, "a wait ended before a replaced value did");
	for (slot = model->slots; !broken && slot < end_of_slots(model); slot++)
		broken = finish_waiting(model, slot);
	model->unsettled = 0;
	return broken;
}

/* The slots share one page, which can go only if none is in use. */
static void shrink(struct model *model)
{
	for (struct model_slot *slot = model->slots; slot < end_of_slots(model); slot++) {
		if (!may_be_free(model, slot))
			return;
	}
	if (model->heapless)
		return;
	model->least_capacity = 0;
	/* The page will come back in the order of its indexes, used or not. */
	for (uint32_t i = 1; i < model->max_capacity; i++)
		model->dense &= model->slots[i - 1].uses > 0 || model->slots[i].uses == 0;
	if (model->chosen || model->reuse != HANTAB_REUSE_RETIRE ||
	    model->generation_bits <= MOST_EXACT_BITS)
		return;
	for (struct model_slot *slot = model->slots; slot < end_of_slots(model); slot++)
		model->floor = slot->uses > model->floor ? slot->uses : model->floor;
}

/* A page of retired slots that has been given back never returns. */
static bool may_be_gone_for_good(struct model *model)
{
	return model->least_capacity == 0 &&
	       take_census(model).perhaps_retired == model->max_capacity;
}

static const char *destroy(struct model *model, hantab_status status)
{
	if (take_census(model).references > 0) {
		REQUIRE(status == HANTAB_EBUSY, "not EBUSY while references are held");
		return model_collect_except(model, 0);
	}
	REQUIRE(status == HANTAB_OK, "failed with no reason to");
	for (struct model_slot *slot = model->slots; slot < end_of_slots(model); slot++) {
		if (slot->phase == MODEL_LIVE)
			end_entry(model, slot, DESTROYED);
	}
	model->destroyed = true;
	return NULL;
}

static bool destroys_in_calls(const struct model *model)
{
	return model->at_once || model->closed;
}

/* Can it end an entry, or drop a hold? An acquire may move its hold on from a replaced value. */
static bool lets_go(enum model_operation operation)
{
	switch (operation) {
	case MODEL_REMOVE:
	case MODEL_CLEAR:
	case MODEL_REPLACE:
	case MODEL_PUBLISH:
	case MODEL_ACQUIRE:
	case MODEL_RELEASE:
	case MODEL_MODIFY:
	case MODEL_MODIFY_MANY:
	case MODEL_COPY_OUT:
	case MODEL_DESTROY:
		return true;
	default:
		return uses_key(operation) || model_chooses(operation);
	}
}

static bool may_run_destructors(const struct model *model, const struct model_call *inside)
{
	if (inside && inside->operation == MODEL_CLOSE)
		return !inside->in_section;
	if (destroys_in_calls(model))
		return inside && lets_go(inside->operation);
	if (!inside)
		return model->has_thread && !model->manual;
	if (inside->in_section)
		return false;
	if (model_adds_entry(inside->operation) && model->collects_in_insert)
		return true;
	return inside->operation == MODEL_COLLECT || inside->operation == MODEL_DESTROY ||
	       (inside->operation == MODEL_POLL && model->has_thread) ||
	       (sleeps_for_values(inside) && is_collected_by_hand(model));
}

const char *model_destruct(struct model *model, hantab_handle handle, model_value value,
			   const struct model_call *inside)
{
	struct model_slot *slot = slot_of(model, handle);

	REQUIRE(may_run_destructors(model, inside), "a destructor ran where none may");
	for (uint32_t i = 0; i < model->replaced_count; i++) {
		struct model_replaced *old = &model->replaced[i];

		if (model_handle(model, old->index, old->uses) != handle || old->value != value ||
		    !old->unreferenced)
			continue;
		model->replaced_count--;
		memmove(old, old + 1, (model->replaced_count - i) * sizeof *old);
		model->replaced[model->replaced_count] = (struct model_replaced){ 0 };
		model->unsettled += !destroys_in_calls(model);
		return NULL;
	}
	REQUIRE(slot && slot->owes_destructor && slot->value == value,
		"destroyed a value that is not due");
	REQUIRE(slot->references == 0, "destroyed a referenced value");
	slot->owes_destructor = false;
	if (destroys_in_calls(model))
		free_slot(slot);
	return NULL;
}

const char *model_judge_rest(const struct model *model)
{
	struct model copy;

	if (!destroys_in_calls(model))
		return NULL;
	copy = *model;
	return model_collect_except(&copy, 0);
}

bool model_is_finished(const struct model *model)
{
	for (uint32_t i = 0; i < model->max_capacity; i++) {
		const struct model_slot *slot = &model->slots[i];

		if (slot->owes_destructor || slot->references > 0 || slot->owned)
			return false;
	}
	return (model->destroyed || model->closed) && model->replaced_count == 0;
}

/* ---- Calls with one right answer ---- */

static void report(const struct model *model, const struct model_slot *slot,
		   struct model_result *answer)
{
	answer->handles[0] = handle_of(model, slot);
	answer->values[0] = slot->value;
}

model_value model_value_in_section(const struct model *model, const struct model_slot *slot)
{
	return model->at_once ? 0 : slot->value;
}

static uint32_t bound_in_table(const struct model *model, uint64_t bound)
{
	return bound < model->max_capacity ? (uint32_t)bound : model->max_capacity;
}

uint32_t model_start_of_walk(const struct model *model, const struct model_call *call)
{
	return call->handle ? model_index(model, call->handle) + 1
			    : bound_in_table(model, call->first);
}

uint32_t model_end_of_walk(const struct model *model, const struct model_call *call)
{
	return call->number || call->ranged ? bound_in_table(model, call->number)
					    : model->max_capacity;
}

static void walk(struct model *model, const struct model_call *call, struct model_result *answer)
{
	uint32_t first = model_start_of_walk(model, call);

	for (uint32_t i = first; i < model_end_of_walk(model, call); i++) {
		if (model->slots[i].phase == MODEL_LIVE) {
			answer->handles[0] = handle_of(model, &model->slots[i]);
			answer->values[0] = model_value_in_section(model, &model->slots[i]);
			answer->number = 1;
			return;
		}
	}
}

static uint64_t clear(struct model *model)
{
	uint64_t count = 0;

	for (struct model_slot *slot = model->slots; slot < end_of_slots(model); slot++) {
		if (slot->phase == MODEL_PENDING || (slot->phase == MODEL_LIVE && !slot->owned)) {
			count += slot->phase == MODEL_LIVE;
			end_entry(model, slot, DESTROYED);
		}
	}
	return count;
}

/* False if the call is about one entry instead. */
static bool answer_for_table(struct model *model, const struct model_call *call,
			     struct model_result *answer)
{
	const struct model_slot *slot = live_slot(model, call->handle);

	switch (call->operation) {
	case MODEL_GET:
		answer->values[0] = slot ? model_value_in_section(model, slot) : 0;
		answer->number =
			slot && !model->at_once && (model->stores_copies || slot->value != 0);
		return true;
	case MODEL_GET_MANY:
		for (uint64_t i = 0; i < call->number; i++) {
			slot = live_slot(model, call->handles[i]);
			answer->values[i] = slot ? model_value_in_section(model, slot) : 0;
			answer->number += slot != NULL;
		}
		return true;
	case MODEL_NEXT:
		walk(model, call, answer);
		return true;
	case MODEL_AT:
		if (call->number < model->max_capacity &&
		    model->slots[call->number].phase == MODEL_LIVE)
			answer->handles[0] = handle_of(model, &model->slots[call->number]);
		return true;
	case MODEL_INDEX:
		answer->number = model_index(model, call->handle);
		return true;
	case MODEL_TAG:
		answer->number = call->handle >> model->index_bits >> model->generation_bits &
				 low_bits(model->tag_bits);
		return true;
	case MODEL_START_ISSUING:
		model->chosen = false;
		return true;
	case MODEL_CONTAINS:
		answer->number = slot != NULL;
		return true;
	case MODEL_COUNT:
		answer->number = take_census(model).live;
		return true;
	case MODEL_CLEAR:
		answer->number = clear(model);
		return true;
	case MODEL_CLOSE:
		clear(model);
		model->closed = true;
		return true;
	case MODEL_RESERVE:
		if (model->least_capacity < call->number)
			model->least_capacity = (uint32_t)call->number;
		return true;
	case MODEL_RELEASE:
		return call->handle == HANTAB_NONE;
	default:
		return false;
	}
}

static void answer_for_entry(struct model *model, struct model_slot *slot,
			     const struct model_call *call, struct model_result *answer)
{
	switch (call->operation) {
	case MODEL_REMOVE:
	case MODEL_KEY_REMOVE:
		end_entry(model, slot, DESTROYED);
		break;
	case MODEL_TAKE:
	case MODEL_KEY_TAKE:
	case MODEL_DETACH:
		answer->values[0] = slot->value;
		end_entry(model, slot, call->operation == MODEL_DETACH ? DETACHED : TAKEN);
		break;
	case MODEL_ACQUIRE:
		report(model, slot, answer);
		slot->references++;
		count_holder(model, slot, slot->value, 1);
		break;
	case MODEL_REF_COPY:
		answer->handles[0] = call->handle;
		slot->references++;
		count_holder(model, slot, call->values[0], 1);
		break;
	case MODEL_PUBLISH:
		slot->phase = MODEL_LIVE;
		slot->value = call->values[0];
		slot->references--;
		break;
	case MODEL_RELEASE:
		if (slot->phase == MODEL_PENDING)
			end_entry(model, slot, DESTROYED);
		slot->references--;
		count_holder(model, slot, call->values[0], -1);
		settle(model, slot);
		break;
	case MODEL_MODIFY:
	case MODEL_KEY_MODIFY:
		answer->values[0] = slot->value;
		if (model->stores_copies)
			slot->value = call->values[0];
		break;
	case MODEL_COPY_OUT:
	case MODEL_REF_READ:
		answer->values[0] = slot->value;
		break;
	case MODEL_OWN:
		report(model, slot, answer);
		slot->owned = true;
		break;
	case MODEL_SHARE:
		slot->shared = true;
		break;
	default:
		break;
	}
}

static const char *judge_answer(struct model *model, const struct model_call *call,
				const struct model_result *result)
{
	struct model_slot *slot = slot_of(model, call->handle);
	struct model_result answer = { 0 };

	if (!answer_for_table(model, call, &answer)) {
		REQUIRE(slot && slot->phase != MODEL_FREE, "the entry is gone");
		answer_for_entry(model, slot, call, &answer);
	}
	REQUIRE(result->number == answer.number, "wrong number");
	REQUIRE(memcmp(result->handles, answer.handles, sizeof answer.handles) == 0,
		"wrong handle");
	REQUIRE(memcmp(result->values, answer.values, sizeof answer.values) == 0, "wrong value");
	return NULL;
}

/* It may get the status of any entry that cannot be had. */
static const char *modify_many(struct model *model, const struct model_call *call,
			       const struct model_result *result)
{
	bool can_have_all = true;

	for (uint64_t i = 0; i < call->number; i++) {
		struct model_call one = { .operation = MODEL_MODIFY, .handle = call->handles[i] };
		hantab_status refused = refusal(model, &one);

		if (refused != HANTAB_OK && is_refused_with(refused, result->status))
			return result->number == 0 ? NULL : "failed, yet ran the change";
		can_have_all &= refused == HANTAB_OK;
	}
	REQUIRE(can_have_all, "not the status of an entry that cannot be had");
	REQUIRE(result->status == HANTAB_OK, "failed with no reason to");
	REQUIRE(result->number == 1, "did not run the change once");
	for (uint64_t i = 0; i < call->number; i++) {
		struct model_slot *slot = live_slot(model, call->handles[i]);

		REQUIRE(result->values[i] == slot->value, "wrong value");
		if (model->stores_copies)
			slot->value = call->values[i];
	}
	return NULL;
}

/* ---- Judgement ---- */

static uint32_t least_index_limit(const struct model *model)
{
	uint32_t limit = model->max_capacity;

	while (limit > 0 && model->slots[limit - 1].uses == 0)
		limit--;
	return limit;
}

static bool is_plausible_statistic(struct model *model, uint64_t which, uint64_t seen)
{
	struct census census = take_census(model);

	switch (which) {
	case HANTAB_STAT_CAPACITY:
		return seen >= model->least_capacity && seen <= model->max_capacity;
	case HANTAB_STAT_UNCOLLECTED:
		return seen >= census.surely_dead + model->replaced_count &&
		       seen <= census.dead + model->replaced_count + model->unsettled;
	case HANTAB_STAT_RETIRED:
		return seen >= census.retired && seen <= census.perhaps_retired;
	case HANTAB_STAT_REFERENCED:
		return seen == census.kept;
	case HANTAB_STAT_BYTES:
		return model->heapless || seen > 0;
	case HANTAB_STAT_INDEX_LIMIT:
		return seen >= least_index_limit(model) && seen <= model->max_capacity;
	case HANTAB_STAT_FIRST_GENERATION:
		return seen > 0 && seen == model->first_generation;
	case HANTAB_STAT_INSERTED:
		return seen == model->removed + census.live;
	case HANTAB_STAT_REMOVED:
		return seen == model->removed;
	case HANTAB_STAT_PAUSED_NS:
		return seen == 0 || model->has_thread;
	default:
		return seen == 0;
	}
}

static const char *judge(struct model *model, const struct model_call *call,
			 const struct model_result *result)
{
	hantab_status refused = refusal(model, call);

	REQUIRE(!model->destroyed, "the table is gone");
	for (size_t i = 0; i < MODEL_BATCH; i++)
		REQUIRE(result->status == HANTAB_OK || result->handles[i] == HANTAB_NONE,
			"failed, yet returned a handle");
	if (refused != HANTAB_OK) {
		REQUIRE(is_refused_with(refused, result->status), missed_refusal(refused));
		return NULL;
	}
	if (call->operation == MODEL_RESERVE && call->number > 0 &&
	    result->status == HANTAB_EFULL && may_be_gone_for_good(model))
		return NULL;
	switch (call->operation) {
	case MODEL_INSERT:
	case MODEL_INSERT_COPY:
	case MODEL_INSERT_MANY:
	case MODEL_PREPARE:
		return insert(model, call, result);
	case MODEL_REPLACE:
		return replace(model, slot_of(model, call->handle), call->values[0],
			       result->status);
	case MODEL_WAIT:
	case MODEL_WAIT_ALL:
		return judge_wait(model, call, result->status);
	case MODEL_INSERT_AT:
	case MODEL_PREPARE_AT:
	case MODEL_SET_LATEST:
		return choose(model, call, result);
	case MODEL_MODIFY_MANY:
		return modify_many(model, call, result);
	case MODEL_DESTROY:
		return destroy(model, result->status);
	default:
		REQUIRE(result->status == HANTAB_OK, "failed with no reason to");
	}
	switch (call->operation) {
	case MODEL_COLLECT:
		return model_collect_except(model, 0);
	case MODEL_SHRINK:
		shrink(model);
		return NULL;
	case MODEL_POLL:
		REQUIRE(result->number <= (may_run_destructors(model, call) ? call->number : 0),
			"ran too many destructors");
		return NULL;
	case MODEL_LATEST:
		return judge_latest(model, call->number, result->handles[0]);
	case MODEL_STAT:
		return is_plausible_statistic(model, call->number, result->number)
			       ? NULL
			       : "wrong statistic";
	default:
		return judge_answer(model, call, result);
	}
}

const char *model_step(struct model *model, const struct model_call *call,
		       const struct model_result *result)
{
	struct model next = *model;
	const char *broken = judge(&next, call, result);

	if (!broken)
		*model = next;
	return broken;
}

bool model_hold(struct model *model, hantab_handle handle)
{
	struct model_slot *slot = live_slot(model, handle);

	if (slot)
		slot->references++;
	return slot != NULL;
}

void model_let_go(struct model *model, hantab_handle handle)
{
	struct model_slot *slot = &model->slots[model_index(model, handle)];

	slot->references--;
	settle(model, slot);
}

void model_init(struct model *model, const hantab_options *options)
{
	*model = (struct model){
		.max_capacity = (uint32_t)options->max_capacity,
		.index_bits = options->index_bits ? options->index_bits : 32,
		.generation_bits =
			options->index_bits ? options->generation_bits : 32 - options->tag_bits,
		.tag_bits = options->tag_bits,
		.tag = options->tag,
		.first_generation = (uint32_t)options->first_generation,
		.reuse = options->reuse,
		.has_head_starts =
			(!options->first_generation || options->flags & HANTAB_CHOSEN_HANDLES) &&
			(!options->index_bits ||
			 options->index_bits + options->generation_bits + options->tag_bits > 53),
		.stores_copies = options->value_size != 0,
		.has_destructor = options->destructor != NULL,
		.has_thread = !options->memory &&
			      !(options->flags & (HANTAB_NO_THREAD | HANTAB_DESTROY_AT_ONCE)),
		.at_once = options->flags & HANTAB_DESTROY_AT_ONCE,
		.manual = options->flags & HANTAB_MANUAL_COLLECT,
		.heapless = options->memory != NULL,
		.collects_in_insert = options->flags & HANTAB_COLLECT_IN_INSERT,
		.chosen = options->flags & HANTAB_CHOSEN_HANDLES,
		.dense = options->reuse != HANTAB_REUSE_WRAP,
	};
	if (model->max_capacity == 0)
		model->max_capacity = (uint32_t)low_bits(model->index_bits) + 1;
	model->least_capacity =
		model->heapless ? model->max_capacity : (uint32_t)options->initial_capacity;
}

const char *model_name(enum model_operation operation)
{
#define X(name) #name,
	static const char *const names[] = { MODEL_OPERATIONS(X) };
#undef X

	return names[operation];
}
