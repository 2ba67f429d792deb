/* The main thread does the work. It is not pinned, so a thread that the library starts is not. */
#include "measures.h"

#include <hantab.h>
#include <semaphore.h>

#include "busy_reader.h"
#include "system.h"

/* Does the work once, and returns the nanoseconds that count. */
typedef uint64_t timed_step(const struct trial *trial, void *context);

static double mean_microseconds(const struct trial *trial, timed_step *step, void *context)
{
	struct busy_reader reader;
	uint64_t total = 0;
	uint64_t steps = 0;

	busy_reader_start(&reader, trial);
	do {
		total += step(trial, context);
		steps++;
	} while (total < trial->nanoseconds);
	busy_reader_stop(&reader);
	return (double)total / (double)(steps * NS_PER_US);
}

static uint64_t take_one(const struct trial *trial, void *table)
{
	hantab_handle handle;
	void *taken = NULL;

	trial_expect(trial, "insert", hantab_insert(table, &handle, &handle), HANTAB_OK);
	uint64_t start = nanoseconds(CLOCK_MONOTONIC);

	trial_expect(trial, "take", hantab_take(table, handle, &taken, sizeof taken), HANTAB_OK);
	trial_expect(trial, "the value taken", (uintptr_t)taken, (uintptr_t)&handle);
	return nanoseconds(CLOCK_MONOTONIC) - start;
}

struct sample measure_take(const struct trial *trial)
{
	void *table = trial_create_table(trial, 1);
	double mean = mean_microseconds(trial, take_one, table);

	trial_destroy_table(trial, table);
	return (struct sample){ .value = mean };
}

static void count_call(void *calls, hantab_handle handle, void *context)
{
	(void)handle;
	(void)context;
	++*(uint64_t *)calls;
}

static uint64_t live_once(const struct trial *trial, void *unused)
{
	hantab_options options = { .destructor = count_call };
	hantab_handle handle;
	hantab *table;
	uint64_t calls = 0;
	uint64_t start = nanoseconds(CLOCK_MONOTONIC);

	(void)unused;
	trial_expect(trial, "create", hantab_create(&options, &table), HANTAB_OK);
	trial_expect(trial, "insert", hantab_insert(table, &calls, &handle), HANTAB_OK);
	trial_expect(trial, "destroy", hantab_destroy(table), HANTAB_OK);
	trial_expect(trial, "destructor calls", calls, 1);
	return nanoseconds(CLOCK_MONOTONIC) - start;
}

struct sample measure_table_life(const struct trial *trial)
{
	return (struct sample){ .value = mean_microseconds(trial, live_once, NULL) };
}

struct chain {
	const struct trial *trial;
	hantab *table;
	hantab_handle *links;
	size_t destroyed;
	sem_t ended;
};

static void remove_link(const struct chain *chain, size_t at)
{
	trial_expect(chain->trial, "remove", hantab_remove(chain->table, chain->links[at]),
		     HANTAB_OK);
}

static void remove_next_link(void *value, hantab_handle handle, void *context)
{
	struct chain *chain = context;

	(void)value;
	trial_expect(chain->trial, "the link destroyed", handle, chain->links[chain->destroyed]);
	if (++chain->destroyed < chain->trial->entries)
		remove_link(chain, chain->destroyed);
	else
		sem_post(&chain->ended);
}

static uint64_t run_chain(const struct trial *trial, void *context)
{
	struct chain *chain = context;

	chain->destroyed = 0;
	for (size_t i = 0; i < trial->entries; i++)
		trial_expect(trial, "insert", hantab_insert(chain->table, chain, &chain->links[i]),
			     HANTAB_OK);
	uint64_t start = nanoseconds(CLOCK_MONOTONIC);

	remove_link(chain, 0);
	while (sem_wait(&chain->ended) != 0)
		continue;
	return nanoseconds(CLOCK_MONOTONIC) - start;
}

struct sample measure_chain(const struct trial *trial)
{
	struct chain chain = { .trial = trial,
			       .links = allocate_lines(trial->entries, sizeof(hantab_handle)) };
	hantab_options options = { .destructor = remove_next_link, .context = &chain };

	sem_init(&chain.ended, 0, 0);
	trial_expect(trial, "create", hantab_create(&options, &chain.table), HANTAB_OK);
	double mean = mean_microseconds(trial, run_chain, &chain);

	trial_expect(trial, "destroy", hantab_destroy(chain.table), HANTAB_OK);
	sem_destroy(&chain.ended);
	free(chain.links);
	return (struct sample){ .value = mean / (double)trial->entries };
}
