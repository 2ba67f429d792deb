/* Threads end values as fast as they can, and the backlog of those values must level off. */
#include "flood.h"

#include <stdlib.h>

enum {
	/* A table this large has run away, and is stopped before it takes the machine's memory. */
	RUNAWAY_BYTES = 1 << 30,
	SHORTEST_SLEEP = 200 * NS_PER_US
};

static const struct variant *running;
static atomic_bool over;

/* A long destructor blocks, and a short one computes. */
static void destroy_slowly(void *value, hantab_handle handle, void *context)
{
	uint64_t duration = running->destructor_nanoseconds;

	count_in_context(value, handle, context);
	if (running->holds_big_objects)
		free(value);
	if (over || duration == 0 ||
	    (running->slow_every && values_destroyed % running->slow_every))
		return;
	if (duration >= SHORTEST_SLEEP) {
		sleep_nanoseconds(duration);
		return;
	}
	uint64_t end = nanoseconds(CLOCK_MONOTONIC) + duration;

	while (nanoseconds(CLOCK_MONOTONIC) < end)
		continue;
}

void flood_init(struct flood *flood, const struct variant *variant)
{
	hantab_options options = variant->options;

	options.destructor = destroy_slowly;
	options.context = (void *)&values_destroyed;
	running = variant;
	*flood = (struct flood){ .variant = variant, .table = create_table(&options) };
	require_ok(hantab_reserve(flood->table, variant->earlier_entries));
}

static void *keep_flooding(void *arg)
{
	struct flooder *flooder = arg;

	for (; !over; flooder->steps++)
		flooder->step(flooder);
	hantab_release(&flooder->ref);
	return NULL;
}

void flood_start(struct flood *flood, step_function *step)
{
	flood->flooders = allocate_lines(flood->variant->flooders, sizeof *flood->flooders);
	for (unsigned i = 0; i < flood->variant->flooders; i++) {
		struct flooder *flooder = &flood->flooders[i];

		*flooder = (struct flooder){ .flood = flood, .step = step, .number = i };
		flooder->thread = start_small_thread(keep_flooding, flooder);
	}
}

uint64_t flood_steps(const struct flood *flood)
{
	uint64_t steps = 0;

	for (unsigned i = 0; i < flood->variant->flooders; i++)
		steps += flood->flooders[i].steps;
	return steps;
}

/* The mean, because a thread that is preempted inside a section makes the backlog jump. */
static double mean_backlog(const hantab *table, uint64_t duration, uint64_t *peak)
{
	uint64_t end = nanoseconds(CLOCK_MONOTONIC) + duration;
	unsigned samples = 0;
	double sum = 0;

	do {
		sleep_nanoseconds(NS_PER_MS);
		uint64_t backlog = hantab_stat(table, HANTAB_STAT_UNCOLLECTED);

		*peak = backlog > *peak ? backlog : *peak;
		sum += (double)backlog;
		samples++;
	} while (nanoseconds(CLOCK_MONOTONIC) < end && resident_bytes() < RUNAWAY_BYTES);
	return sum / samples;
}

/*
 * A backlog that grows steadily is three times as long in the second half as in the first. One that
 * is still below its level may grow, since a slow machine takes longer to get there. The limit on
 * the first half catches one that levels off, but far too high.
 */
static void show_levelling_off(const struct flood *flood, uint64_t duration)
{
	double level = flood->variant->level;
	uint64_t peak = 0;
	double first = mean_backlog(flood->table, duration / 2, &peak);
	double second = mean_backlog(flood->table, duration / 2, &peak);

	show_at_most("mean backlog in the first half", first, 10 * level);
	show_at_most("mean backlog in the second half", second,
		     1.5 * (first > level ? first : level));
	show("longest backlog", (double)peak);
}

void flood_finish(struct flood *flood, const struct sizes *sizes)
{
	show_levelling_off(flood, sizes->flood_milliseconds * NS_PER_MS);
	show("capacity at the end", capacity_of(flood->table));
	show_at_most("resident MiB at the end", (double)resident_bytes() / (1 << 20),
		     flood->variant->most_mebibytes);
	over = true;
	for (unsigned i = 0; i < flood->variant->flooders; i++)
		join_thread(flood->flooders[i].thread);
	show("values removed or replaced", (double)flood_steps(flood));
	require_ok(hantab_destroy(flood->table));
	require(values_destroyed == flood->other_values + flood_steps(flood));
	free(flood->flooders);
}
