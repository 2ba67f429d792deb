/*
 * Short histories from real threads on tiny tables. A seed fixes the table and what each thread
 * tries, though not the schedule. MODEL_SEED sets the first seed, and MODEL_RUNS how many follow.
 */
#include <inttypes.h>
#include <sched.h>

#include "../../src/core/invariants.h"
#include "checkers.h"
#include "generate.h"
#include "linearize.h"
#include "setting.h"

enum {
	DEFAULT_RUNS = 1200,
	MOST_THREADS = 4,
	MOST_SLOTS = 3,
	CALLS_PER_HISTORY = 12, /* leaves room for the destructors, and for the end */
	SPINS_BEFORE_YIELD = 20000
};

struct actor {
	struct generator generator;
	hantab_ref ref;
	bool prepared;
	hantab_key key;
	hantab_cursor cursor;
};

static struct {
	unsigned threads;
	uint64_t seed, last_seed;
	const char *broken;
	pthread_barrier_t barrier;
	atomic_uint arrivals;

	hantab_options options;
	char memory[HANTAB_MEMORY_SIZE(MOST_SLOTS, 16, 0)];
	struct subject subject;
	bool changes_copies;	 /* and so may read them only under the lock */
	atomic_bool has_had_key; /* actors drop their keys, which would leak a closed table */
	struct actor actors[MOST_THREADS];
	struct model start;
	struct history history;
	atomic_uint event_count, clock;
} trial;

static _Thread_local int current_call = ON_LIBRARY_THREAD;

static struct history_event *new_event(void)
{
	unsigned number = trial.event_count++;

	expect(number < HISTORY_EVENTS);
	return &trial.history.events[number % HISTORY_EVENTS];
}

static void record_destructor(void *value, hantab_handle handle, void *context)
{
	struct history_event *event = new_event();

	(void)context;
	*event = (struct history_event){ .is_destructor = true, .inside = current_call };
	event->start = trial.clock++;
	event->call.handle = handle;
	event->call.values[0] = value_at(&trial.subject, value);
	event->end = trial.clock++;
}

static void record_call(unsigned thread, struct model_call call)
{
	struct actor *actor = &trial.actors[thread];
	struct holdings holdings = { &actor->ref, &actor->ref, &actor->key, &actor->cursor };
	struct history_event *event = new_event();

	*event = (struct history_event){ .call = call, .thread = (int)thread };
	current_call = (int)(event - trial.history.events);
	event->start = trial.clock++;
	event->result = perform(&trial.subject, &call, &holdings);
	event->end = trial.clock++;
	if (call.operation == MODEL_OWN && event->result.status == HANTAB_OK)
		trial.has_had_key = true;
	current_call = ON_LIBRARY_THREAD;
}

/* ---- Choosing calls ---- */

/* Mostly the slot's handle at the start; else its next. */
static hantab_handle choose_handle(struct generator *generator)
{
	uint32_t index = random_below(&generator->random, trial.start.max_capacity);
	uint32_t uses = trial.start.slots[index].uses;

	return model_handle(&trial.start, index,
			    uses + (uses == 0 || random_below(&generator->random, 4) == 0));
}

static enum model_operation choose_operation(struct actor *actor)
{
	static const enum model_operation operations[] = {
		MODEL_INSERT,	MODEL_INSERT,  MODEL_INSERT,  MODEL_INSERT_MANY, MODEL_PREPARE,
		MODEL_REMOVE,	MODEL_REMOVE,  MODEL_REMOVE,  MODEL_TAKE,	 MODEL_DETACH,
		MODEL_CLEAR,	MODEL_REPLACE, MODEL_REPLACE, MODEL_GET,	 MODEL_GET,
		MODEL_GET_MANY, MODEL_NEXT,    MODEL_AT,      MODEL_STATUS_OF,	 MODEL_COUNT,
		MODEL_STAT,	MODEL_ACQUIRE, MODEL_ACQUIRE, MODEL_MODIFY,	 MODEL_COPY_OUT,
		MODEL_OWN,	MODEL_COLLECT, MODEL_POLL,    MODEL_SHRINK,	 MODEL_RESERVE,
		MODEL_WAIT,	MODEL_WAIT_ALL
	};
	static const enum model_operation with_key[] = { MODEL_KEY_MODIFY, MODEL_KEY_REMOVE,
							 MODEL_KEY_TAKE };
	struct generator *generator = &actor->generator;
	enum model_operation operation =
		operations[random_below(&generator->random, LENGTH(operations))];
	bool needs_ref = operation == MODEL_PREPARE || operation == MODEL_ACQUIRE;

	if (actor->ref.handle && random_below(&generator->random, 4) == 0)
		return MODEL_SHARE;
	if (actor->ref.handle && (needs_ref || random_below(&generator->random, 2)))
		return actor->prepared && !needs_ref ? MODEL_PUBLISH : MODEL_RELEASE;
	if (actor->key.handle && random_below(&generator->random, 2))
		return with_key[random_below(&generator->random, LENGTH(with_key))];
	return operation;
}

static enum model_operation adapt_to_copies(enum model_operation operation)
{
	switch (operation) {
	case MODEL_INSERT:
		return MODEL_INSERT_COPY;
	case MODEL_REPLACE:
	case MODEL_MODIFY:
		return trial.changes_copies ? MODEL_MODIFY : MODEL_GET;
	case MODEL_KEY_MODIFY:
		return trial.changes_copies ? operation : MODEL_CONTAINS;
	case MODEL_GET:
	case MODEL_GET_MANY:
	case MODEL_NEXT:
	case MODEL_ACQUIRE:
		return trial.changes_copies ? MODEL_COPY_OUT : operation;
	default:
		return operation;
	}
}

static struct model_call release_by(const struct actor *actor)
{
	return (struct model_call){ .operation = MODEL_RELEASE,
				    .handle = actor->ref.handle,
				    .prepared = actor->prepared,
				    .values = { (model_value)(uintptr_t)actor->ref.value } };
}

static struct model_call choose_call(struct actor *actor)
{
	struct generator *generator = &actor->generator;
	enum model_operation operation = choose_operation(actor);
	struct model_call call = { .operation = trial.start.stores_copies
							? adapt_to_copies(operation)
							: operation,
				   .handle = choose_handle(generator) };

	call.values[0] = ++generator->last_value;
	switch (call.operation) {
	case MODEL_INSERT_MANY:
		call.number = 2;
		call.values[1] = ++generator->last_value;
		break;
	case MODEL_GET_MANY:
		call.number = 2;
		call.handles[0] = choose_handle(generator);
		call.handles[1] = choose_handle(generator);
		break;
	case MODEL_AT:
	case MODEL_STAT:
	case MODEL_POLL:
	case MODEL_RESERVE:
		call.number = random_below(&generator->random, MOST_SLOTS);
		break;
	case MODEL_WAIT:
	case MODEL_WAIT_ALL:
		call.number = random_below(&generator->random, 2) * 50 * NS_PER_US;
		break;
	case MODEL_PREPARE:
	case MODEL_ACQUIRE:
		actor->prepared = call.operation == MODEL_PREPARE;
		break;
	case MODEL_PUBLISH:
	case MODEL_SHARE:
		call.handle = actor->ref.handle;
		call.prepared = actor->prepared;
		break;
	case MODEL_RELEASE:
		return release_by(actor);
	case MODEL_REPLACE:
		/* Half are conditional, on the value that the slot began with. */
		call.number = random_below(&generator->random, 2);
		call.values[1] =
			trial.start.slots[hantab_index(trial.subject.table, call.handle)].value;
		break;
	case MODEL_KEY_MODIFY:
	case MODEL_KEY_REMOVE:
	case MODEL_KEY_TAKE:
		call.handle = actor->key.handle;
		break;
	case MODEL_NEXT:
		call.handle = actor->cursor.handle;
		break;
	default:
		break;
	}
	return call;
}

/* ---- One history ---- */

static hantab_options choose_options(struct generator *generator)
{
	static const uint32_t flags[] = { 0, 0, HANTAB_NO_THREAD, HANTAB_MANUAL_COLLECT,
					  HANTAB_DESTROY_AT_ONCE };
	hantab_options options = { .first_generation = 1 };

	options.max_capacity = 1 + random_below(&generator->random, MOST_SLOTS);
	options.flags = flags[random_below(&generator->random, LENGTH(flags))];
	options.reuse = (hantab_reuse)(random_below(&generator->random, 5) % 3);
	options.value_size = random_below(&generator->random, 3) ? 0 : sizeof(uint64_t);
	options.destructor = random_below(&generator->random, 2) ? record_destructor : NULL;
	if (random_below(&generator->random, 4) == 0)
		options.index_bits = options.generation_bits = 2;
	if (random_below(&generator->random, 4) == 0) {
		options.memory = trial.memory;
		options.memory_size = sizeof trial.memory;
	}
	return options;
}

static const char *begin_history(void)
{
	struct generator generator = { .random = trial.seed };
	struct model_call fill = { .operation = MODEL_INSERT_MANY, .values = { 1, 2, 3 } };
	struct model_result filled;

	trial.options = choose_options(&generator);
	trial.changes_copies = random_below(&generator.random, 2);
	trial.subject.value_size = trial.options.value_size;
	trial.event_count = trial.arrivals = 0;
	trial.has_had_key = false;
	for (unsigned i = 0; i < MOST_THREADS; i++)
		trial.actors[i] =
			(struct actor){ .generator = { .random = next_random(&generator.random),
						       .last_value = 20 * (i + 1) } };
	if (hantab_create(&trial.options, &trial.subject.table) != HANTAB_OK)
		return "valid options were refused";
	model_init(&trial.start, &trial.options);
	fill.number = trial.options.max_capacity - random_below(&generator.random, 2);
	filled = perform(&trial.subject, &fill, &(struct holdings){ 0 });
	return model_step(&trial.start, &fill, &filled);
}

static void release_all(void)
{
	for (unsigned i = 0; i < trial.threads; i++) {
		if (trial.actors[i].ref.handle)
			record_call(i, release_by(&trial.actors[i]));
	}
}

static void end_table(void)
{
	bool closes = trial.seed % 2 && !trial.has_had_key;

	if (!closes)
		release_all();
	record_call(0, (struct model_call){ .operation = MODEL_COUNT });
	record_call(0, (struct model_call){ .operation = closes ? MODEL_CLOSE : MODEL_DESTROY });
	release_all();
}

static const char *end_history(void)
{
	const char *broken = hantab_broken_invariant(trial.subject.table);

	if (broken)
		return broken;
	end_table();
	if (trial.event_count > HISTORY_EVENTS)
		return "too many events";
	trial.history.count = trial.event_count;
	history_order_by_time(&trial.history);
	if (history_is_linearizable(&trial.start, &trial.history))
		return NULL;
	history_print(stderr, &trial.start, &trial.history);
	return "not linearizable";
}

/* Threads leave a barrier further apart than their calls are long, so they start in pairs. */
static void await_partner(void)
{
	unsigned pair_complete = (trial.arrivals++ | 1) + 1;

	for (unsigned spins = 0; trial.arrivals < pair_complete && trial.arrivals < trial.threads;
	     spins++) {
		if (spins > SPINS_BEFORE_YIELD)
			sched_yield();
	}
}

static void act(unsigned thread)
{
	for (;;) {
		pthread_barrier_wait(&trial.barrier);
		if (trial.broken || trial.seed > trial.last_seed)
			return;
		await_partner();
		for (unsigned i = 0; i < CALLS_PER_HISTORY / trial.threads; i++)
			record_call(thread, choose_call(&trial.actors[thread]));
		pthread_barrier_wait(&trial.barrier);
		if (thread != 0)
			continue;
		trial.broken = end_history();
		if (!trial.broken && ++trial.seed <= trial.last_seed)
			trial.broken = begin_history();
	}
}

static void check_histories_of(unsigned threads)
{
	/* Keeps the library's thread from being started anew for each table. */
	OPEN_TABLE(.destructor = count_destruction);
	trial.threads = threads;
	trial.seed = setting("MODEL_SEED", 1);
	trial.last_seed = trial.seed + setting("MODEL_RUNS", DEFAULT_RUNS) - 1;
	trial.broken = begin_history();
	pthread_barrier_init(&trial.barrier, NULL, threads);
	run_threads(threads, act);
	pthread_barrier_destroy(&trial.barrier);
	ck_assert_msg(!trial.broken,
		      "MODEL_SEED=%" PRIu64 " (capacity %" PRIu32 ", value %zu, flags %" PRIu32
		      ", reuse %d, destructor %d, heapless %d): %s",
		      trial.seed, trial.start.max_capacity, trial.options.value_size,
		      trial.options.flags, (int)trial.options.reuse, trial.start.has_destructor,
		      trial.start.heapless, trial.broken);
}

START_TEST(histories_of_two_threads_are_linearizable)
{
	check_histories_of(2);
}
END_TEST

START_TEST(histories_of_three_threads_are_linearizable)
{
	check_histories_of(3);
}
END_TEST

START_TEST(histories_of_four_threads_are_linearizable)
{
	check_histories_of(MOST_THREADS);
}
END_TEST

Suite *recorded_suite(void)
{
	return SUITE_OF("recorded", histories_of_two_threads_are_linearizable,
			histories_of_three_threads_are_linearizable,
			histories_of_four_threads_are_linearizable);
}
