/*
 * Random sequences of calls, each judged by the model. MODEL_SEED sets the first seed and
 * MODEL_RUNS how many follow; a failure prints its seed and its last calls.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "../../src/core/invariants.h"
#include "../common/callbacks.h"
#include "../support/fixture.h"
#include "generate.h"
#include "setting.h"

enum {
	DEFAULT_RUNS = 1500,
	CALLS_PER_RUN = 300,
	CALLS_AFTER_CLOSE = 20,
	CALLS_SHOWN = 30,
	MOST_DESTRUCTIONS = 2 * (MODEL_SLOTS + MODEL_REPLACED)
};

struct destruction {
	hantab_handle handle;
	model_value value;
	bool inside_call;
};

struct run {
	uint64_t seed;
	hantab_options options;
	struct subject subject;
	struct generator generator;
	struct model model;
	hantab_key keys[MODEL_SLOTS]; /* each slot's latest, as the generator overwrites its own */
	pthread_t thread;
	size_t inside_count; /* destructors run by the current call */
	size_t steps;
	atomic_size_t blocks; /* if the table has our allocator */
	struct model_call calls[CALLS_SHOWN];
	struct model_result results[CALLS_SHOWN];
	pthread_mutex_t lock;
	size_t unjudged_count;
	struct destruction unjudged[MOST_DESTRUCTIONS];
};

static bool has_succeeded[MODEL_OPERATION_COUNT];

static void note_destruction(void *value, hantab_handle handle, void *context)
{
	struct run *run = context;
	bool inside_call = pthread_equal(pthread_self(), run->thread);

	if (inside_call)
		run->inside_count++;
	pthread_mutex_lock(&run->lock);
	expect(run->unjudged_count < MOST_DESTRUCTIONS);
	if (run->unjudged_count < MOST_DESTRUCTIONS)
		run->unjudged[run->unjudged_count++] =
			(struct destruction){ handle, value_at(&run->subject, value), inside_call };
	pthread_mutex_unlock(&run->lock);
}

static void *allocate_block(size_t size, size_t align, void *context)
{
	struct run *run = context;
	void *block;

	if (posix_memalign(&block, align > sizeof block ? align : sizeof block, size) != 0)
		return NULL;
	run->blocks++;
	return block;
}

static void free_block(void *block, size_t size, void *context)
{
	struct run *run = context;

	(void)size;
	run->blocks--;
	free(block);
}

static void print_history(const struct run *run)
{
	const hantab_options *options = &run->options;

	fprintf(stderr,
		"value %zu/%zu, capacity %" PRIu32 ", bits %" PRIu32 "+%" PRIu32 "+%" PRIu32
		", flags %" PRIu32 ", reuse %d, destructor %d, heapless %d\n",
		options->value_size, options->value_align, run->model.max_capacity,
		options->index_bits, options->generation_bits, options->tag_bits, options->flags,
		(int)options->reuse, run->model.has_destructor, run->model.heapless);
	for (size_t i = run->steps > CALLS_SHOWN ? run->steps - CALLS_SHOWN : 0; i < run->steps;
	     i++) {
		const struct model_call *call = &run->calls[i % CALLS_SHOWN];
		const struct model_result *result = &run->results[i % CALLS_SHOWN];

		fprintf(stderr,
			"%s(handle %#" PRIx64 ", number %" PRIu64 ", value %" PRIu32
			"%s%s) = status %d, handle %#" PRIx64 ", number %" PRIu64 ", value %" PRIu32
			"\n",
			model_name(call->operation), call->handle, call->number, call->values[0],
			call->malformed ? ", malformed" : "",
			call->in_section ? ", in a section" : "", (int)result->status,
			result->handles[0], result->number, result->values[0]);
	}
}

static void fail_if_broken(const struct run *run, const char *rule)
{
	if (!rule)
		return;
	print_history(run);
	ck_abort_msg("MODEL_SEED=%" PRIu64 ", call %zu: %s", run->seed, run->steps, rule);
}

/* Keeps those that the model does not allow yet, and returns why. */
static const char *judge_destructions(struct run *run, const struct model_call *call)
{
	const char *broken = NULL;
	size_t kept = 0;

	for (size_t i = 0; i < run->unjudged_count; i++) {
		struct destruction seen = run->unjudged[i];
		const char *rule = model_destruct(&run->model, seen.handle, seen.value,
						  seen.inside_call ? call : NULL);

		if (rule) {
			broken = rule;
			run->unjudged[kept++] = seen;
		}
	}
	run->unjudged_count = kept;
	return broken;
}

static void step(struct run *run, const struct model_call *call, const struct holdings *holdings)
{
	struct model_result result;
	const char *broken;

	run->inside_count = 0;
	result = perform(&run->subject, call, holdings);
	run->calls[run->steps % CALLS_SHOWN] = *call;
	run->results[run->steps++ % CALLS_SHOWN] = result;
	has_succeeded[call->operation] |= result.status == HANTAB_OK;
	if (call->operation == MODEL_OWN && result.status == HANTAB_OK)
		run->keys[model_index(&run->model, call->handle)] = *holdings->key;

	/* A destructor that overlapped the call ran either before it took effect, or after. */
	pthread_mutex_lock(&run->lock);
	model_remove_earlier(&run->model, call);
	judge_destructions(run, call);
	broken = model_step(&run->model, call, &result);
	if (!broken)
		broken = judge_destructions(run, call);
	pthread_mutex_unlock(&run->lock);
	fail_if_broken(run, broken);
	fail_if_broken(run, model_judge_rest(&run->model));
	if (call->operation == MODEL_POLL && result.number != run->inside_count)
		fail_if_broken(run, "poll miscounted its destructors");
	if (!run->model.destroyed && !run->model.closed)
		fail_if_broken(run, hantab_broken_invariant(run->subject.table));
}

static void start(struct run *run)
{
	hantab_options *options = &run->options;

	*options = generate_options(&run->generator);
	options->context = run;
	options->report = ignore_report; /* the sequences misuse the table on purpose */
	if (random_below(&run->generator.random, 3) != 0)
		options->destructor = note_destruction;
	if (options->max_capacity && random_below(&run->generator.random, 4) == 0) {
		options->memory_size = HANTAB_MEMORY_SIZE(
			options->max_capacity, options->value_size, options->value_align);
		options->memory = malloc(options->memory_size);
		options->flags &= ~(uint32_t)(HANTAB_COLLECT_IN_INSERT | HANTAB_OWN_THREAD);
	} else if (random_below(&run->generator.random, 3) == 0) {
		options->allocate = allocate_block;
		options->deallocate = free_block;
	}
	run->subject = (struct subject){ .value_size = options->value_size,
					 .value_align = options->value_align };
	model_init(&run->model, options);
	if (hantab_create(options, &run->subject.table) != HANTAB_OK)
		fail_if_broken(run, "valid options were refused");
	if (!options->first_generation)
		run->model.first_generation =
			(uint32_t)hantab_stat(run->subject.table, HANTAB_STAT_FIRST_GENERATION);
}

static void step_at_random(struct run *run)
{
	struct holdings holdings;
	struct model_call call = generate_call(&run->generator, &run->model, &holdings);

	step(run, &call, &holdings);
}

/* Once the last reference or key has gone, even a leftover key must not be used. */
static void close_and_go_on(struct run *run)
{
	step(run, &(struct model_call){ .operation = MODEL_CLOSE }, &(struct holdings){ 0 });
	for (size_t i = 0; i < CALLS_AFTER_CLOSE && !model_is_finished(&run->model); i++)
		step_at_random(run);
	for (size_t i = 0; i < MODEL_SLOTS; i++) {
		hantab_key *key = &run->keys[i];

		if (run->model.slots[i].owned)
			step(run,
			     &(struct model_call){ .operation = MODEL_KEY_REMOVE,
						   .handle = key->handle },
			     &(struct holdings){ .key = key });
	}
}

static void finish(struct run *run)
{
	if (random_below(&run->generator.random, 2))
		close_and_go_on(run);
	for (size_t i = 0; i < HELD_REFS; i++) {
		hantab_ref *ref = &run->generator.refs[i];

		step(run,
		     &(struct model_call){ .operation = MODEL_RELEASE,
					   .handle = ref->handle,
					   .values = { (model_value)(uintptr_t)ref->value } },
		     &(struct holdings){ .ref = ref });
	}
	if (!run->model.closed)
		step(run, &(struct model_call){ .operation = MODEL_DESTROY },
		     &(struct holdings){ 0 });
	if (!model_is_finished(&run->model))
		fail_if_broken(run, "the table ended and left a value undestroyed");
	if (run->blocks > 0)
		fail_if_broken(run, "the table ended and was not freed");
	free(run->options.memory);
}

static void run_sequence(uint64_t seed)
{
	struct run run = { .seed = seed,
			   .generator.random = seed,
			   .thread = pthread_self(),
			   .lock = PTHREAD_MUTEX_INITIALIZER };

	start(&run);
	while (run.steps < CALLS_PER_RUN)
		step_at_random(&run);
	finish(&run);
}

START_TEST(random_calls_keep_the_contract)
{
	uint64_t seed = setting("MODEL_SEED", 1);
	uint64_t runs = setting("MODEL_RUNS", DEFAULT_RUNS);

	for (uint64_t i = 0; i < runs; i++)
		run_sequence(seed + i);
	for (enum model_operation i = 0; runs >= DEFAULT_RUNS && i < MODEL_OPERATION_COUNT; i++)
		ck_assert_msg(has_succeeded[i], "%s never succeeded", model_name(i));
}
END_TEST

int main(void)
{
	return run_suites(
		(Suite *const[]){ SUITE_OF("model", random_calls_keep_the_contract), NULL });
}
