/* A depth-first search over the steps that may come next, which remembers its dead ends. */
#include "linearize.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
	DEAD_ENDS = 1024,
	/* Most searches end before remembering would pay for itself. */
	DEAD_ENDS_IGNORED = 16
};

/* What the calls that overlap one event allow it. */
struct leeway {
	bool overlaps;
	bool entry_is_held;
	bool during_collect;
	uint8_t in_transit;
	uint32_t count_error, statistic_error;
	uint32_t contended; /* a mask of slots */
};

/* Has no padding, because it is hashed. */
struct position {
	struct model model;
	uint32_t done;
	uint8_t steps[HISTORY_EVENTS];	 /* taken so far, of an unfinished call */
	uint8_t tallies[HISTORY_EVENTS]; /* entries that it has met, or holds */
};

struct search {
	const struct history *history;
	uint32_t all;
	uint32_t predecessors[HISTORY_EVENTS];
	struct leeway leeways[HISTORY_EVENTS];
	/* The attempt that finished the most events, and a rule that it then broke. */
	uint32_t best_done, stuck_at;
	const char *broken;
	uint64_t dead_end_count;
	uint64_t dead_ends[DEAD_ENDS];
};

static uint32_t bit(uint32_t number)
{
	return UINT32_C(1) << number;
}

/* ---- Histories ---- */

static struct history_event *append(struct history *history, struct history_event event)
{
	if (history->count == HISTORY_EVENTS)
		abort();
	history->events[history->count] = event;
	return &history->events[history->count++];
}

struct history_event *history_add_call(struct history *history, int thread,
				       const struct model_call *call,
				       const struct model_result *result)
{
	return append(history,
		      (struct history_event){ .call = *call, .result = *result, .thread = thread });
}

struct history_event *history_add_destructor(struct history *history, int inside,
					     hantab_handle handle, model_value value)
{
	return append(history,
		      (struct history_event){ .call = { .handle = handle, .values = { value } },
					      .is_destructor = true,
					      .inside = inside });
}

void history_order_by_time(struct history *history)
{
	for (uint32_t i = 0; i < history->count; i++) {
		history->events[i].predecessors = 0;
		for (uint32_t j = 0; j < history->count; j++) {
			if (history->events[j].end < history->events[i].start)
				history->events[i].predecessors |= bit(j);
		}
	}
}

/* ---- What overlapping calls allow ---- */

static bool holds_entry(enum model_operation operation)
{
	return operation == MODEL_MODIFY || operation == MODEL_KEY_MODIFY ||
	       operation == MODEL_COPY_OUT || operation == MODEL_REPLACE;
}

static uint32_t slot_bit(const struct model *model, hantab_handle handle)
{
	uint32_t index = model_index(model, handle);

	return handle && index < model->max_capacity ? bit(index) : 0;
}

static void allow_for_hold(struct leeway *leeway, const struct model *model,
			   const struct model_call *call, hantab_handle held)
{
	leeway->entry_is_held |= held == call->handle;
	leeway->contended |= slot_bit(model, held);
	leeway->in_transit++;
	leeway->statistic_error++;
}

static bool shares(const struct history *history, hantab_handle handle)
{
	for (uint32_t i = 0; i < history->count; i++) {
		const struct history_event *event = &history->events[i];

		if (event->call.operation == MODEL_SHARE && event->call.handle == handle)
			return true;
	}
	return false;
}

/* Even a call that failed may have held its entry, or claimed slots, for a while. */
static void allow_for_attempt(struct leeway *leeway, const struct model *model,
			      const struct model_call *call, const struct model_call *other)
{
	if (holds_entry(other->operation)) {
		bool has_spare = other->operation == MODEL_REPLACE && model->heapless;

		allow_for_hold(leeway, model, call, other->handle);
		leeway->in_transit += has_spare;
		leeway->statistic_error += has_spare;
	} else if (other->operation == MODEL_MODIFY_MANY) {
		for (uint64_t i = 0; i < other->number; i++)
			allow_for_hold(leeway, model, call, other->handles[i]);
	} else if (model_chooses(other->operation)) {
		leeway->during_collect |= other->number > 0;
		leeway->contended |= slot_bit(model, other->handle);
		leeway->in_transit++;
		leeway->count_error++;
		leeway->statistic_error++;
	} else if (other->operation == MODEL_INSERT_MANY) {
		leeway->in_transit += other->number;
	} else if ((other->operation == MODEL_WAIT || other->operation == MODEL_WAIT_ALL) &&
		   other->number > 0) {
		leeway->during_collect = true;
		leeway->in_transit += model->heapless && model->has_destructor;
	} else if (other->operation == MODEL_ACQUIRE) {
		leeway->entry_is_held |= other->handle == call->handle;
		leeway->contended |= slot_bit(model, other->handle);
		leeway->in_transit += model->at_once && model->heapless;
		leeway->statistic_error += model->at_once;
	}
}

static void allow_for_success(struct leeway *leeway, const struct model *model,
			      const struct history_event *other)
{
	switch (other->call.operation) {
	case MODEL_INSERT:
	case MODEL_INSERT_COPY:
	case MODEL_PREPARE:
		leeway->in_transit++;
		leeway->count_error += other->call.operation != MODEL_PREPARE;
		break;
	case MODEL_INSERT_MANY:
		leeway->count_error += other->call.number;
		break;
	case MODEL_PUBLISH:
		leeway->count_error++;
		break;
	case MODEL_REMOVE:
	case MODEL_TAKE:
	case MODEL_DETACH:
	case MODEL_KEY_REMOVE:
	case MODEL_KEY_TAKE:
	case MODEL_RELEASE:
		leeway->in_transit += other->call.handle != HANTAB_NONE;
		leeway->count_error += other->call.operation != MODEL_RELEASE;
		leeway->statistic_error++;
		leeway->contended |= slot_bit(model, other->call.handle);
		break;
	case MODEL_CLEAR:
	case MODEL_CLOSE:
		leeway->in_transit++;
		leeway->count_error += other->result.number;
		leeway->statistic_error += model->max_capacity;
		leeway->contended = UINT32_MAX;
		break;
	case MODEL_COLLECT:
		leeway->during_collect = true;
		leeway->in_transit += model->heapless && model->has_destructor;
		break;
	default:
		break;
	}
}

static void close_transitively(struct search *search)
{
	uint32_t count = search->history->count;

	for (uint32_t i = 0; i < count; i++)
		search->predecessors[i] = search->history->events[i].predecessors;
	for (uint32_t via = 0; via < count; via++) {
		for (uint32_t i = 0; i < count; i++) {
			if (search->predecessors[i] & bit(via))
				search->predecessors[i] |= search->predecessors[via];
		}
	}
}

static struct leeway leeway_of(const struct search *search, const struct model *model,
			       uint32_t number)
{
	const struct history_event *events = search->history->events;
	uint32_t others = search->all & ~search->predecessors[number] & ~bit(number);
	struct leeway leeway = { 0 };

	for (; others; others &= others - 1) {
		int i = __builtin_ctz(others);

		if (events[i].is_destructor || search->predecessors[i] & bit(number))
			continue;
		leeway.overlaps = true;
		leeway.count_error += shares(search->history, events[i].call.handle);
		allow_for_attempt(&leeway, model, &events[number].call, &events[i].call);
		if (events[i].result.status == HANTAB_OK)
			allow_for_success(&leeway, model, &events[i]);
	}
	return leeway;
}

/* ---- Steps ---- */

/* One event's next step. A step that breaks a rule may leave the model changed. */
struct step {
	struct model *model;
	const struct model_call *call;
	const struct model_result *result;
	const struct leeway *leeway;
	uint32_t number;
	uint8_t *tally;
	bool is_last;
};

static const char *judge(const struct step *step, const struct model_call *call,
			 const struct model_result *result)
{
	struct model *model = step->model;
	bool has_thread = model->has_thread;
	const char *broken;

	/* To another call, a collect frees slots unseen, just as the library's thread does. */
	model->has_thread |= step->leeway->during_collect && call->operation != MODEL_POLL;
	model->in_transit = step->leeway->in_transit;
	broken = model_step(model, call, result);
	model->in_transit = 0;
	model->has_thread = has_thread;
	return broken;
}

static const char *judge_roughly(const struct step *step, uint32_t error)
{
	const char *broken = judge(step, step->call, step->result);
	struct model_result exact = *step->result;

	for (uint32_t off = 1; broken && off <= error; off++) {
		exact.number = step->result->number + off;
		if (!judge(step, step->call, &exact))
			return NULL;
		exact.number = step->result->number - off;
		if (!judge(step, step->call, &exact))
			return NULL;
	}
	return step->result->number > INT32_MAX ? "the number has wrapped around" : broken;
}

static const char *judge_own(const struct step *step)
{
	uint32_t index = model_index(step->model, step->call->handle);
	struct model busy = *step->model;

	if (step->result->status != HANTAB_EBUSY || !step->leeway->entry_is_held ||
	    index >= busy.max_capacity)
		return judge(step, step->call, step->result);
	busy.slots[index].replaced = true;
	return model_step(&busy, step->call, step->result);
}

static const char *step_with_hold(struct step *step)
{
	step->is_last = step->number == 2;
	if (step->number == 1)
		return judge(step, step->call, step->result);
	if (step->number == 0)
		*step->tally = model_hold(step->model, step->call->handle);
	else if (*step->tally)
		model_let_go(step->model, step->call->handle);
	return *step->tally || step->result->status != HANTAB_OK ? NULL : "the entry is not live";
}

/* The handle that has this many of the others before it. */
static hantab_handle nth_by_index(const struct step *step, uint32_t rank)
{
	const hantab_handle *handles = step->call->handles;

	for (uint64_t i = 0; i < step->call->number; i++) {
		uint32_t before = 0;

		for (uint64_t j = 0; j < step->call->number; j++)
			before += model_index(step->model, handles[j]) <
				  model_index(step->model, handles[i]);
		if (before == rank)
			return handles[i];
	}
	return HANTAB_NONE;
}

/* It holds each entry, makes its change, and lets go of each. The tally says which it holds. */
static const char *step_of_modify_many(struct step *step)
{
	uint32_t count = (uint32_t)step->call->number;
	uint32_t rank = step->number < count ? step->number : 2 * count - step->number;

	step->is_last = step->number == 2 * count;
	if (step->number == count)
		return judge(step, step->call, step->result);
	if (step->number < count)
		*step->tally |= model_hold(step->model, nth_by_index(step, rank)) << rank;
	else if (*step->tally & bit(rank))
		model_let_go(step->model, nth_by_index(step, rank));
	return NULL;
}

static const char *judge_tally(struct step *step, uint64_t steps)
{
	step->is_last = step->number + 1 == steps;
	return step->is_last && *step->tally != step->result->number ? "wrong number" : NULL;
}

static const char *remove_if_keyless(struct step *step)
{
	const struct model_slot *slot = &step->model->slots[step->number];
	struct model_call remove = { .operation = MODEL_REMOVE };
	const char *broken = NULL;

	if (slot->phase == MODEL_PENDING || (slot->phase == MODEL_LIVE && !slot->owned)) {
		*step->tally += slot->phase == MODEL_LIVE;
		remove.handle = model_handle(step->model, step->number, slot->uses);
		broken = judge(step, &remove, &(struct model_result){ 0 });
	}
	return broken;
}

static const char *step_of_clear(struct step *step)
{
	const char *broken = remove_if_keyless(step);

	return broken ? broken : judge_tally(step, step->model->max_capacity);
}

static const char *step_of_close(struct step *step)
{
	step->is_last = step->number == step->model->max_capacity;
	return step->is_last ? judge(step, step->call, step->result) : remove_if_keyless(step);
}

static const char *step_of_get_many(struct step *step)
{
	hantab_handle handle = step->call->handles[step->number];
	uint32_t index = model_index(step->model, handle);
	const struct model_slot *slot = &step->model->slots[index % MODEL_SLOTS];
	bool is_live = slot->phase == MODEL_LIVE &&
		       model_handle(step->model, index % MODEL_SLOTS, slot->uses) == handle;

	if (step->result->values[step->number] !=
	    (is_live ? model_value_in_section(step->model, slot) : 0))
		return "wrong value";
	*step->tally += is_live;
	return judge_tally(step, step->call->number);
}

static const char *step_of_next(struct step *step)
{
	const struct model *model = step->model;
	hantab_handle found = step->result->handles[0];
	uint32_t index = model_start_of_walk(model, step->call) + step->number;
	const struct model_slot *slot;

	if (index >= model_end_of_walk(model, step->call))
		return step->result->number ? "wrong handle" : NULL;
	slot = &model->slots[index];
	step->is_last = step->result->number && model_index(model, found) == index;
	if (!step->is_last)
		return slot->phase == MODEL_LIVE ? "skipped a live entry" : NULL;
	if (slot->phase != MODEL_LIVE || model_handle(model, index, slot->uses) != found)
		return "wrong handle";
	return model_value_in_section(model, slot) == step->result->values[0] ? NULL
									      : "wrong value";
}

static const char *step_of_insert_many(struct step *step)
{
	struct model_call call = { .operation = MODEL_INSERT_MANY, .number = 1 };
	struct model_result result = { .handles = { step->result->handles[step->number] } };

	call.values[0] = step->call->values[step->number];
	call.malformed = step->call->malformed;
	step->is_last = step->number + 1 == step->call->number;
	return judge(step, &call, &result);
}

static const char *step_of_removing_earlier(struct step *step)
{
	step->is_last = false;
	model_remove_earlier(step->model, step->call);
	return NULL;
}

static const char *step_of_overlapped_call(struct step *step)
{
	const struct model_call *call = step->call;
	bool succeeded = step->result->status == HANTAB_OK;

	if (holds_entry(call->operation))
		return step_with_hold(step);
	switch (call->operation) {
	case MODEL_OWN:
		return judge_own(step);
	case MODEL_MODIFY_MANY:
		return step_of_modify_many(step);
	case MODEL_CLEAR:
		return step_of_clear(step);
	case MODEL_CLOSE:
		if (succeeded)
			return step_of_close(step);
		break;
	case MODEL_NEXT:
		return step_of_next(step);
	case MODEL_COUNT:
		return judge_roughly(step, step->leeway->count_error);
	case MODEL_STAT:
		return judge_roughly(step, step->leeway->statistic_error);
	case MODEL_GET_MANY:
		if (call->number > 1)
			return step_of_get_many(step);
		break;
	case MODEL_INSERT_MANY:
		if (succeeded && call->number > 1)
			return step_of_insert_many(step);
		break;
	case MODEL_WAIT_ALL:
		if (succeeded && step->leeway->contended)
			return model_collect_except(step->model, step->leeway->contended);
		break;
	case MODEL_COLLECT:
		if (succeeded && !call->in_section)
			return model_collect_except(step->model, step->leeway->contended);
		break;
	default:
		break;
	}
	return judge(step, call, step->result);
}

static const char *step_of_lone_call(const struct step *step)
{
	const char *broken = model_judge_rest(step->model);

	return broken ? broken : model_step(step->model, step->call, step->result);
}

static const char *advance(const struct search *search, struct position *position, uint32_t number)
{
	const struct history_event *events = search->history->events;
	const struct history_event *event = &events[number];
	struct step step = { .model = &position->model,
			     .call = &event->call,
			     .result = &event->result,
			     .leeway = &search->leeways[number],
			     .number = position->steps[number]++,
			     .tally = &position->tallies[number],
			     .is_last = true };
	const char *broken;

	if (event->is_destructor)
		broken = model_destruct(step.model, event->call.handle, event->call.values[0],
					event->inside < 0 ? NULL : &events[event->inside].call);
	else if (model_chooses(event->call.operation) && step.number <= step.leeway->overlaps)
		broken = step_of_removing_earlier(&step);
	else if (step.leeway->overlaps)
		broken = step_of_overlapped_call(&step);
	else
		broken = step_of_lone_call(&step);
	if (step.is_last) {
		position->done |= bit(number);
		position->steps[number] = position->tallies[number] = 0;
	}
	return broken;
}

/* ---- The search ---- */

/* If such a step is legal now, no order is lost by taking it now. */
static bool only_looks(const struct history_event *event)
{
	enum model_operation operation = event->call.operation;

	if (event->is_destructor || holds_entry(operation) || operation == MODEL_DESTROY)
		return false;
	if (operation == MODEL_WAIT || operation == MODEL_WAIT_ALL ||
	    operation == MODEL_MODIFY_MANY || model_chooses(operation))
		return false;
	return event->result.status != HANTAB_OK || operation == MODEL_GET ||
	       operation == MODEL_NEXT || operation == MODEL_AT || operation == MODEL_CONTAINS ||
	       operation == MODEL_STATUS_OF || operation == MODEL_COUNT || operation == MODEL_STAT;
}

/* A collision could only reject a legal history, never accept an illegal one. */
static uint64_t fingerprint(const struct position *position)
{
	uint64_t hash = 0;

	for (size_t offset = 0; offset < sizeof *position; offset += sizeof(uint32_t)) {
		uint32_t word;

		memcpy(&word, (const char *)position + offset, sizeof word);
		hash = (hash ^ hash >> 29 ^ word) * UINT64_C(0xd6e8feb86659fd93) + 1;
	}
	return hash ^ hash >> 32;
}

static bool is_dead_end(const struct search *search, const struct position *position)
{
	uint64_t hash;

	if (search->dead_end_count <= DEAD_ENDS_IGNORED)
		return false;
	hash = fingerprint(position);
	return search->dead_ends[hash % DEAD_ENDS] == hash;
}

static void note_dead_end(struct search *search, const struct position *position)
{
	uint64_t hash;

	if (search->dead_end_count++ < DEAD_ENDS_IGNORED)
		return;
	if (search->dead_end_count == DEAD_ENDS_IGNORED + 1)
		memset(search->dead_ends, 0, sizeof search->dead_ends);
	hash = fingerprint(position);
	search->dead_ends[hash % DEAD_ENDS] = hash;
}

static void note_broken(struct search *search, uint32_t done, uint32_t number, const char *rule)
{
	if (search->broken && __builtin_popcount(done) <= __builtin_popcount(search->best_done))
		return;
	search->best_done = done;
	search->stuck_at = number;
	search->broken = rule;
}

static bool can_finish(struct search *search, const struct position *position)
{
	if (position->done == search->all)
		return true;
	if (is_dead_end(search, position))
		return false;
	for (uint32_t left = search->all & ~position->done; left; left &= left - 1) {
		uint32_t number = (uint32_t)__builtin_ctz(left);
		struct position next;
		const char *broken;

		if (search->predecessors[number] & ~position->done)
			continue;
		next = *position;
		broken = advance(search, &next, number);
		if (broken)
			note_broken(search, position->done, number, broken);
		else if (can_finish(search, &next))
			return true;
		else if (only_looks(&search->history->events[number]))
			break;
	}
	note_dead_end(search, position);
	return false;
}

static bool find_order(struct search *search, const struct model *start,
		       const struct history *history)
{
	struct position position = { .model = *start };

	search->history = history;
	search->all = (uint32_t)((UINT64_C(1) << history->count) - 1);
	search->broken = NULL;
	search->dead_end_count = 0;
	close_transitively(search);
	for (uint32_t i = 0; i < history->count; i++)
		search->leeways[i] = leeway_of(search, start, i);
	position.model.dense = false;
	position.model.is_concurrent = true;
	return can_finish(search, &position);
}

bool history_is_linearizable(const struct model *start, const struct history *history)
{
	struct search search;

	return find_order(&search, start, history);
}

/* ---- Printing ---- */

static void print_fields(FILE *stream, uint64_t number, const hantab_handle *handles,
			 const model_value *values)
{
	if (number)
		fprintf(stream, " number %" PRIu64, number);
	for (size_t i = 0; i < MODEL_BATCH; i++) {
		if (handles[i])
			fprintf(stream, " handle %#" PRIx64, handles[i]);
		if (values[i])
			fprintf(stream, " value %" PRIu32, values[i]);
	}
}

static void print_events(FILE *stream, const char *label, uint32_t mask)
{
	if (mask)
		fputs(label, stream);
	for (; mask; mask &= mask - 1)
		fprintf(stream, " #%d", __builtin_ctz(mask));
}

static void print_event(FILE *stream, const struct history_event *event)
{
	static const char *const statuses[] = { "OK",	   "ESTALE",  "EUNKNOWN", "EPENDING",
						"EFULL",   "EAGAIN",  "ENOMEM",	  "EBUSY",
						"EOWNED",  "EDEADLK", "EINVAL",	  "ETIMEDOUT",
						"ECHANGED" };
	const struct model_result *result = &event->result;

	if (!event->is_destructor)
		fprintf(stream, "thread %d: %s", event->thread, model_name(event->call.operation));
	else if (event->inside < 0)
		fputs("library: destructor", stream);
	else
		fprintf(stream, "inside #%d: destructor", event->inside);
	if (event->call.handle)
		fprintf(stream, " %#" PRIx64, event->call.handle);
	print_fields(stream, event->call.number, event->call.handles, event->call.values);
	if (event->is_destructor)
		return;
	fprintf(stream, " -> %s",
		(unsigned)result->status <= HANTAB_ECHANGED ? statuses[result->status] : "?");
	print_fields(stream, result->number, result->handles, result->values);
}

void history_print(FILE *stream, const struct model *start, const struct history *history)
{
	struct search search;
	bool is_legal = find_order(&search, start, history);

	for (uint32_t i = 0; i < history->count; i++) {
		uint32_t direct = search.predecessors[i];

		for (uint32_t j = 0; j < history->count; j++) {
			if (search.predecessors[i] & bit(j))
				direct &= ~search.predecessors[j];
		}
		fprintf(stream, "#%-2" PRIu32 " ", i);
		print_event(stream, &history->events[i]);
		print_events(stream, "; after", direct);
		fputc('\n', stream);
	}
	if (is_legal || !search.broken)
		return;
	fprintf(stream, "No legal order. The longest attempt stuck at #%" PRIu32 " (%s)",
		search.stuck_at, search.broken);
	print_events(stream, " after", search.best_done);
	fputc('\n', stream);
}
