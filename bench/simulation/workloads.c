/*
 * Instrumented, for the header's inline paths. Its own data is on stacks, in thread-locals or from
 * calloc, none of which is followed.
 */
#include "workloads.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "machine.h"

#define OWN_ENTRIES 64U
/* Few enough for the warm-up to bring them all into each cache. */
#define ENTRIES_LOOKED_UP 128U
#define COPY_SIZE 32U

/* What one thread works on. */
struct lane {
	struct run *run;
	hantab *table;
	unsigned number;
	unsigned done;
	hantab_handle handles[OWN_ENTRIES];
};

struct run {
	struct workload workload;
	unsigned processors;
	unsigned filled; /* lanes, and the next likewise */
	unsigned emptied;
	unsigned is_ready;
	uint64_t operations;
	struct lane lanes[MOST_PROCESSORS];
};

static void check(bool has_succeeded)
{
	if (!has_succeeded)
		fail("a call to the library has failed");
}

static hantab_handle *next_handle(struct lane *lane)
{
	return &lane->handles[lane->done % OWN_ENTRIES];
}

static bool insert(struct lane *lane)
{
	char bytes[COPY_SIZE] = { 0 };

	if (lane->run->workload.options.value_size)
		check(!hantab_insert_copy(lane->table, bytes, sizeof bytes, next_handle(lane)));
	else
		check(!hantab_insert(lane->table, lane, next_handle(lane)));
	return true;
}

/* All threads read the same entries. */
static bool look_up(struct lane *lane)
{
	unsigned entry = (lane->number + lane->done) % ENTRIES_LOOKED_UP;
	const struct lane *owner = &lane->run->lanes[entry / OWN_ENTRIES];

	hantab_read_lock();
	check(hantab_get(lane->table, owner->handles[entry % OWN_ENTRIES]) == owner);
	hantab_read_unlock();
	return true;
}

static bool look_up_and_count(struct lane *lane)
{
	static _Alignas(LINE) _Atomic unsigned planted;

	atomic_fetch_add_explicit(&planted, 1, memory_order_relaxed);
	return look_up(lane);
}

static bool acquire_and_release(struct lane *lane)
{
	hantab_ref ref;

	check(!hantab_acquire(lane->table, *next_handle(lane), &ref));
	hantab_release(&ref);
	return true;
}

static bool churn(struct lane *lane)
{
	check(!hantab_remove(lane->table, *next_handle(lane)));
	return insert(lane);
}

static bool replace(struct lane *lane)
{
	check(!hantab_replace(lane->table, *next_handle(lane), (char *)lane + lane->done % 3));
	return true;
}

/* Each odd thread removes what the one before it inserts, half a ring behind. */
static bool hand_off(struct lane *lane)
{
	const struct lane *producer = &lane->run->lanes[lane->number & ~1U];
	unsigned in_ring = producer->done - producer[1].done;

	if (lane == producer)
		return in_ring < OWN_ENTRIES && insert(lane);
	if (in_ring <= OWN_ENTRIES / 2)
		return false;
	check(!hantab_remove(lane->table, producer->handles[lane->done % OWN_ENTRIES]));
	return true;
}

static void destroy(void *value, hantab_handle handle, void *context)
{
	(void)value;
	(void)handle;
	(void)context;
}

/* Deferred work needs slots to wait in, and up to a millisecond, or 4,000 rounds, to repeat. */
#define BRIEF .entries = OWN_ENTRIES, .warm_up = 512, .rounds = 512
#define DEFERRED(slots) .entries = OWN_ENTRIES, .spare = (slots), .warm_up = (slots), .rounds = 4096
#define WITH_DESTRUCTOR(with) .options = { .destructor = destroy, .flags = (with) }
#define COPIES .options.value_size = COPY_SIZE

const struct workload workloads[] = {
	{ "planted counter", look_up_and_count, BRIEF, .grows = BUSIEST,
	  .cause = "every thread adds to it" },
	{ "lock, get, unlock", look_up, BRIEF },
	{ "acquire, release", acquire_and_release, BRIEF },
	{ "churn of pointers", churn, BRIEF },
	{ "churn of copies", churn, COPIES, DEFERRED(4096) },
	{ "churn, destroy at once", churn, WITH_DESTRUCTOR(HANTAB_DESTROY_AT_ONCE), BRIEF },
	{ "churn, collect in insert", churn, WITH_DESTRUCTOR(HANTAB_COLLECT_IN_INSERT),
	  DEFERRED(4096) },
	{ "churn, library's thread", churn, WITH_DESTRUCTOR(0), DEFERRED(8192) },
	{ "replace", replace, BRIEF },
	{ "replace, destructor", replace, WITH_DESTRUCTOR(0), DEFERRED(0), .grows = ALL_MEASURES,
	  .cause = "a table has one stack and count of old values, and one count of bytes" },
	{ "hand-off", hand_off, .spare = 256, .warm_up = 4096, .rounds = 1024, .grows = MOVES,
	  .cause = "with more than one pair, inserters compete for the removers' stacks" },
	{ "fill from empty", insert, .rounds = 4096, .grows = MOVES,
	  .cause =
		  "one thread links the new slots of all, and those that have run out steal meanwhile" },
	{ "copies, no spare slots", churn, COPIES, .entries = OWN_ENTRIES, .warm_up = 4096,
	  .rounds = 4096, .grows = ALL_MEASURES,
	  .cause =
		  "an insert that finds no free slot searches all stripes before the table grows" },
	{ 0 },
};

static struct run *the_run;

static void wait_for(const unsigned *count, unsigned goal)
{
	while (*count < goal)
		system_end_turn();
}

/* One thread after another, so that each gets neighbouring slots. */
static void prepare(struct run *run, struct lane *lane)
{
	hantab_handle *spare = calloc(run->workload.spare + 1, sizeof *spare);

	if (!spare)
		fail("out of memory");
	wait_for(&run->filled, lane->number);
	/* A thread's first section registers it, which is no part of any workload. */
	hantab_read_lock();
	hantab_read_unlock();
	if (lane->number == 0)
		check(!hantab_create(&run->workload.options, &lane->table));
	lane->table = run->lanes[0].table;
	for (unsigned i = 0; i < run->workload.spare; i++) {
		insert(lane);
		spare[i] = *next_handle(lane);
	}
	for (; lane->done < run->workload.entries; lane->done++)
		insert(lane);
	run->filled++;
	wait_for(&run->filled, run->processors);
	for (unsigned i = run->workload.spare; i > 0; i--)
		check(!hantab_remove(lane->table, spare[i - 1]));
	free(spare);
	if (++run->emptied == run->processors) {
		check(!hantab_collect(lane->table));
		run->is_ready = true;
	}
	wait_for(&run->is_ready, true);
}

static void *run_lane(void *number)
{
	struct run *run = the_run;
	struct lane *lane = &run->lanes[(uintptr_t)number];

	*lane = (struct lane){ .run = run, .number = (unsigned)(uintptr_t)number };
	prepare(run, lane);
	for (;;) {
		system_end_turn();
		if (run->workload.operate(lane)) {
			lane->done++;
			run->operations++;
		}
	}
	return NULL;
}

const uint64_t *workload_start(const struct workload *workload, unsigned processors)
{
	the_run = calloc(1, sizeof *the_run);
	if (!the_run)
		fail("out of memory");
	the_run->workload = *workload;
	the_run->processors = processors;
	system_start(processors, run_lane);
	while (!the_run->is_ready)
		system_run(1);
	return &the_run->operations;
}
