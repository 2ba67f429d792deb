#include "history.h"

#include <inttypes.h>

#include "explore.h"
#include "states.h"
#include "threads.h"
#include "trace.h"

#define VERDICTS_KEPT 65536

struct timing {
	uint32_t start, end; /* real time; the end is zero until it comes */
	uint32_t clock;	     /* of its thread, at the end */
	uint32_t happened_after;
	int outer;
};

static struct model start;
static struct history history;
static struct timing timings[HISTORY_EVENTS];
static int open_calls[MOST_THREADS];
static bool is_recording;

/* Most executions repeat an earlier one's history. These are the hashes of some that passed. */
static uint64_t passed[VERDICTS_KEPT];

void history_begin(const hantab_options *options)
{
	model_init(&start, options);
	start.dense = false;
	history.count = 0;
	for (unsigned thread = 0; thread < MOST_THREADS; thread++)
		open_calls[thread] = ON_LIBRARY_THREAD;
	is_recording = true;
}

void history_discard(void)
{
	if (is_racing)
		fail("a history is discarded during the race");
	history.count = 0;
	is_recording = false;
}

static struct timing *time_next_event(void)
{
	struct timing *timing = &timings[history.count];

	if (history.count == HISTORY_EVENTS)
		fail("too many calls for one history");
	*timing = (struct timing){ .outer = open_calls[thread_self] };
	for (uint32_t i = 0; i < history.count; i++) {
		if (timings[i].end &&
		    (!is_racing || clock_has_seen(history.events[i].thread, timings[i].clock)))
			timing->happened_after |= UINT32_C(1) << i;
	}
	explore_note_start(&timing->start);
	return timing;
}

static void note_end(struct timing *timing)
{
	timing->end = explore_note_end();
	timing->clock = clock_tick();
}

void history_call(struct model_call call)
{
	trace(NULL, "%s %" PRIx64, model_name(call.operation), call.handle);
	if (!is_recording)
		return;
	time_next_event();
	open_calls[thread_self] = (int)history.count;
	history_add_call(&history, (int)thread_self, &call, &(struct model_result){ 0 });
}

hantab_status history_return(struct model_result result)
{
	int event = open_calls[thread_self];

	trace(NULL, "  returns status %d, handle %" PRIx64 ", value %" PRIu32, result.status,
	      result.handles[0], result.values[0]);
	if (is_recording) {
		history.events[event].result = result;
		note_end(&timings[event]);
		open_calls[thread_self] = timings[event].outer;
	}
	return result.status;
}

void history_destruct(hantab_handle handle, model_value value)
{
	trace(NULL, "destructor %" PRIx64 ", value %" PRIu32, handle, value);
	if (!is_recording)
		return;
	note_end(time_next_event());
	history_add_destructor(&history, open_calls[thread_self], handle, value)->thread =
		(int)thread_self;
}

static uint64_t hash_event(uint64_t hash, const struct history_event *event)
{
	const struct model_call *call = &event->call;
	const struct model_result *result = &event->result;

	hash = mix(hash, call->operation << 16 | result->status << 8 | event->is_destructor);
	hash = mix(hash, call->handle);
	hash = mix(mix(hash, call->number), result->number);
	hash = mix(mix(hash, call->first), call->ranged);
	for (size_t i = 0; i < MODEL_BATCH; i++) {
		hash = mix(mix(hash, call->handles[i]), result->handles[i]);
		hash = mix(hash, (uint64_t)call->values[i] << 32 | result->values[i]);
	}
	return hash;
}

static void order_events(void)
{
	for (uint32_t i = 0; i < history.count; i++) {
		history.events[i].start = timings[i].start;
		history.events[i].end = timings[i].end;
		history.events[i].predecessors = timings[i].happened_after;
	}
	if (!explore_has_read_stale())
		history_order_by_time(&history);
}

void history_check(void)
{
	uint64_t hash = 1;

	explore_start_over_if_due();
	is_recording = false;
	order_events();
	for (size_t i = 0; i < offsetof(struct model, slots); i++)
		hash = mix(hash, ((const unsigned char *)&start)[i]);
	for (uint32_t i = 0; i < history.count; i++) {
		const struct history_event *event = &history.events[i];

		hash = mix(mix(hash, event->predecessors), (uint32_t)event->inside);
		hash = hash_event(hash, event);
	}
	if (passed[hash % VERDICTS_KEPT] == hash)
		return;
	if (!history_is_linearizable(&start, &history)) {
		if (is_tracing)
			history_print(stdout, &start, &history);
		fail("the history is not linearizable");
	}
	passed[hash % VERDICTS_KEPT] = hash;
}

uint64_t history_mix_state(uint64_t hash)
{
	uint64_t threads[MOST_THREADS] = { 0 };

	order_events();
	for (uint32_t i = 0; i < history.count; i++) {
		const struct history_event *event = &history.events[i];
		uint64_t predecessors = 0; /* a byte for each thread */

		for (uint32_t j = 0; j < history.count; j++)
			predecessors += (uint64_t)(event->predecessors >> j & 1)
					<< 8 * history.events[j].thread;
		threads[event->thread] =
			hash_event(mix(threads[event->thread], predecessors), event);
	}
	return mix_bytes(hash, threads, sizeof threads);
}

size_t history_issued(hantab_handle handles[MOST_ISSUED])
{
	size_t count = 0;

	for (uint32_t i = 0; i < history.count; i++) {
		const struct history_event *event = &history.events[i];
		enum model_operation operation = event->call.operation;
		bool issues = model_adds_entry(operation) && !model_chooses(operation);

		if (model_chooses(operation) && event->result.status == HANTAB_OK &&
		    count < MOST_ISSUED)
			handles[count++] = event->call.handle;
		for (size_t j = 0; issues && j < MODEL_BATCH && count < MOST_ISSUED; j++) {
			if (event->result.handles[j])
				handles[count++] = event->result.handles[j];
		}
	}
	return count;
}

bool history_has_issued(hantab_handle handle)
{
	hantab_handle issued[MOST_ISSUED];

	for (size_t i = history_issued(issued); i > 0; i--) {
		if (issued[i - 1] == handle)
			return true;
	}
	return false;
}
