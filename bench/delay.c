#include "measures.h"

#include <hantab.h>
#include <semaphore.h>

#include "results.h"
#include "system.h"

/* Gaps of every length up to this, so that removes find the library's thread busy and asleep. */
enum {
	LONGEST_GAP_MICROSECONDS = 2000,
	GAP_STRIDE = 617
};

static void note_time(void *destroyed_at, hantab_handle handle, void *destroyed)
{
	(void)handle;
	*(uint64_t *)destroyed_at = nanoseconds(CLOCK_MONOTONIC);
	sem_post(destroyed);
}

static double time_one_remove(const struct trial *trial, hantab *table, sem_t *destroyed)
{
	uint64_t destroyed_at = 0;
	hantab_handle handle;

	trial_expect(trial, "insert", hantab_insert(table, &destroyed_at, &handle), HANTAB_OK);
	uint64_t removed_at = nanoseconds(CLOCK_MONOTONIC);

	trial_expect(trial, "remove", hantab_remove(table, handle), HANTAB_OK);
	while (sem_wait(destroyed) != 0)
		continue;
	return (double)(destroyed_at - removed_at) / 1000;
}

struct sample measure_delay(const struct trial *trial)
{
	unsigned count = (unsigned)trial->entries;
	double *delays = allocate_lines(count, sizeof *delays);
	sem_t destroyed;
	hantab_options options = { .destructor = note_time, .context = &destroyed };
	hantab *table;

	sem_init(&destroyed, 0, 0);
	trial_expect(trial, "create", hantab_create(&options, &table), HANTAB_OK);
	for (unsigned i = 0; i < count; i++) {
		sleep_nanoseconds(i * GAP_STRIDE % LONGEST_GAP_MICROSECONDS * NS_PER_US);
		delays[i] = time_one_remove(trial, table, &destroyed);
	}
	trial_expect(trial, "destroy", hantab_destroy(table), HANTAB_OK);
	sem_destroy(&destroyed);
	double delay = quantile_of(delays, count, trial->workload->percentile / 100.0);

	free(delays);
	return (struct sample){ .value = delay };
}
