#include "run.h"

#include "calls.h"
#include "history.h"
#include "hooks.h"
#include "memory.h"
#include "threads.h"

struct run run;
bool scenario_caches_slots;
enum grace_model scenario_grace;

static void set_up(const struct scenario *scenario)
{
	hantab_options options = scenario->options;

	options.first_generation = 1;
	scenario_caches_slots = scenario->caches_slots;
	scenario_grace = scenario->grace;
	run = (struct run){ .scenario = scenario };
	EXPECT(hantab_create(&options, &run.table) == HANTAB_OK);
	history_begin(&options);
	for (unsigned i = 0; i < scenario->entries; i++) {
		if (options.flags & HANTAB_CHOSEN_HANDLES)
			EXPECT(insert_at(HANDLE(i, 1), i + 1, 0) == HANTAB_OK);
		else
			EXPECT(insert(i + 1) == HANDLE(i, 1));
	}
	if (scenario->set_up)
		scenario->set_up();
	wait_until_quiet();
}

static void *run_racer(void *racer)
{
	(*(void (*const *)(void))racer)();
	return NULL;
}

static void race(const struct scenario *scenario)
{
	unsigned threads[MOST_RACERS];
	unsigned count = 1;

	is_racing = true;
	for (; count < MOST_RACERS && scenario->racers[count]; count++)
		threads[count] = thread_start(run_racer, (void *)&scenario->racers[count]);
	if (scenario->racers[0] && count > 1)
		threads_start_together();
	if (scenario->racers[0])
		scenario->racers[0]();
	wait_until_quiet();
	while (--count > 0)
		thread_join(threads[count]);
	is_racing = false;
}

/* Puts the table's final state in the history, for the model to judge. */
static void observe(void)
{
	hantab_handle issued[MOST_ISSUED];
	size_t count = history_issued(issued);

	for (size_t i = 0; i < count; i++) {
		if (run.scenario->options.flags & HANTAB_DESTROY_AT_ONCE)
			copy_out(issued[i]);
		else
			get(issued[i]);
	}
	EXPECT(hantab_stat(run.table, HANTAB_STAT_INSERTED) == run.inserted);
	EXPECT(hantab_stat(run.table, HANTAB_STAT_REMOVED) == run.inserted - count_entries());
	EXPECT(collect() == HANTAB_OK);
}

/* A slot that is lost shows here, and so does one that is on the free list while in use. */
static void fill(void)
{
	uint64_t capacity = run.scenario->options.max_capacity;
	hantab_handle handle;

	EXPECT(start_issuing() == HANTAB_OK);
	while (hantab_stat(run.table, HANTAB_STAT_UNCOLLECTED) > 0)
		EXPECT(collect() == HANTAB_OK);
	for (uint64_t used = count_entries() + hantab_stat(run.table, HANTAB_STAT_RETIRED);
	     used < capacity; used++)
		EXPECT(!history_has_issued(insert(LAST_VALUE)));
	EXPECT(try_insert(LAST_VALUE, &handle) == HANTAB_EFULL);
	EXPECT(hantab_stat(run.table, HANTAB_STAT_CAPACITY) <= capacity);
}

void run_execute(void)
{
	const struct scenario *scenario = run.scenario;

	set_up(scenario);
	race(scenario);
	explore_note_ending();
	if (scenario->check)
		scenario->check();
	if (run.table)
		observe();
	history_check();
	if (run.table) {
		fill();
		EXPECT(destroy() == HANTAB_OK);
	}
	EXPECT(run.destroyed == (scenario->options.destructor ? run.owed : 0));
	EXPECT(memory_blocks_in_use() == run.payloads);
}
