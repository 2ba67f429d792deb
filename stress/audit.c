/* The exact checks, made once a round's threads have been joined. */
#include "stress.h"

#include <stdlib.h>

/* Destructors may remove further entries, which need another collect. */
static void collect_everything(struct round *round)
{
	unsigned before;

	do {
		before = peek(&round->destructor_calls);
		require_status(hantab_collect(round->table), HANTAB_OK);
	} while (peek(&round->destructor_calls) != before);
}

static bool audit_entry(struct worker *worker, struct record *record)
{
	const struct round *round = worker->round;
	hantab_handle handle = peek(&record->handle);
	bool live = peek(&record->removes) == 0;

	require_status(hantab_status_of(round->table, handle), live ? HANTAB_OK : HANTAB_ESTALE);
	if (round->options.destructor)
		require(peek(&record->destructions) == !live,
			"just the removed values are destroyed");
	if (live) {
		hantab_read_lock();
		verify_value(worker, hantab_get(round->table, handle), handle);
		hantab_read_unlock();
	}
	return live;
}

/* No slot has leaked, and none is on a free list twice: the rest fit, and no more. */
static void audit_free_slots(struct round *round, uint64_t live)
{
	struct worker *worker = &round->workers[round->threads];
	uint64_t room = round->options.max_capacity - live;
	hantab_handle handle;

	if (room > round->steps - worker->totals.inserted)
		return;
	for (; room > 0; room--)
		require(insert_entry(worker), "every free slot can be used");
	require_status(hantab_insert(round->table, NULL, &handle), HANTAB_EFULL);
}

void audit_idle_table(struct round *round)
{
	uint64_t live = 0;

	collect_everything(round);
	for (unsigned i = 0; i <= round->threads; i++) {
		struct worker *worker = &round->workers[i];

		for (size_t j = 0; j < worker->totals.inserted; j++)
			live += audit_entry(worker, &worker->records[j]);
	}
	require(hantab_count(round->table) == live, "the count of an idle table is exact");
	require(hantab_stat(round->table, HANTAB_STAT_UNCOLLECTED) == 0, "collect leaves nothing");
	require(hantab_stat(round->table, HANTAB_STAT_RETIRED) == 0, "no slot retires early");
	if (round->options.max_capacity)
		audit_free_slots(round, live);
}

static int compare_handles(const void *left, const void *right)
{
	hantab_handle first = *(const hantab_handle *)left;
	hantab_handle second = *(const hantab_handle *)right;

	return (first > second) - (first < second);
}

void audit_destroyed_table(struct round *round)
{
	hantab_handle *handles =
		allocate_zeroed((round->threads + 1) * round->steps, sizeof *handles);
	size_t count = 0;

	for (unsigned i = 0; i <= round->threads; i++) {
		struct worker *worker = &round->workers[i];

		for (size_t j = 0; j < worker->totals.inserted; j++) {
			struct record *record = &worker->records[j];

			if (round->options.destructor)
				require(peek(&record->destructions) == 1,
					"every value is destroyed");
			else
				free(record->value);
			worker->totals.destroyed++;
			handles[count++] = peek(&record->handle);
		}
	}
	qsort(handles, count, sizeof *handles, compare_handles);
	for (size_t i = 1; i < count; i++)
		require(handles[i - 1] != handles[i], "no handle ever repeats");
	free(handles);
}
