/* The exact checks, made once a round's threads have been joined. */
#include "stress.h"

#include <stdlib.h>

struct census {
	uint64_t live, cleared;
	uint64_t cleared_or_released;
	uint64_t *deaths; /* by index */
	size_t indexes;
};

static struct worker *auditor(const struct round *round)
{
	return &round->workers[round->threads];
}

static void for_each_record(struct round *round, void *result,
			    void (*visit)(struct round *, struct record *, void *))
{
	for (unsigned i = 0; i <= round->threads; i++)
		for (size_t j = 0; j < round->workers[i].totals.inserted; j++)
			visit(round, &round->workers[i].records[j], result);
}

/* Destructors may remove further entries, which need another collect. */
static void collect_everything(struct round *round)
{
	unsigned before;

	do {
		before = peek(&round->destructor_calls);
		collect(round);
	} while (peek(&round->destructor_calls) != before);
	require(hantab_stat(round->table, HANTAB_STAT_UNCOLLECTED) == 0, "collect leaves nothing");
}

static bool is_live(const struct round *round, const struct record *entry)
{
	if (peek(&entry->removes) || entry->cancelled || peek(&entry->shared))
		return false;
	return !round->clears || hantab_contains(round->table, peek(&entry->handle));
}

static bool is_due_a_destructor(const struct round *round, const struct record *record)
{
	return round->options.destructor && !record->cancelled && !peek(&record->handed_over);
}

static void audit_value(struct round *round, struct record *record, void *unused)
{
	hantab_handle handle = peek(&record->handle);
	bool current = false;

	(void)unused;
	if (is_live(round, record->entry)) {
		hantab_ref ref = { 0 };

		hantab_read_lock();
		if (destroys_at_once(round))
			require_status(hantab_acquire(round->table, handle, &ref), HANTAB_OK);
		const struct value *value =
			ref.table ? ref.value : hantab_get(round->table, handle);

		verify_value(auditor(round), value, handle);
		require(value->record->entry == record->entry, "an entry has one of its values");
		check_settled(value);
		current = value->record == record;
		hantab_release(&ref);
		hantab_read_unlock();
	} else if (!round->configuration->repeats) {
		require_status(hantab_status_of(round->table, handle), HANTAB_ESTALE);
	}
	if (is_due_a_destructor(round, record))
		require(peek(&record->destructions) == !current,
			"just the removed and replaced values are destroyed");
}

static void count_indexes(struct round *round, struct record *record, void *result)
{
	struct census *census = result;
	size_t index = (size_t)index_of(round, peek(&record->handle));

	if (index >= census->indexes)
		census->indexes = index + 1;
}

static void count_entry(struct round *round, struct record *record, void *result)
{
	struct census *census = result;

	if (record->entry != record)
		return;
	if (is_live(round, record)) {
		census->live++;
		return;
	}
	census->deaths[index_of(round, peek(&record->handle))]++;
	if (peek(&record->removes) || record->cancelled)
		return;
	census->cleared += !peek(&record->shared);
	census->cleared_or_released += peek(&record->shared);
}

static uint64_t count_retired(const struct round *round, const struct census *census)
{
	hantab_reuse reuse = round->options.reuse;
	uint64_t lives = reuse == HANTAB_REUSE_NEVER ? 1 : low_bits(round->format.generation_bits);
	uint64_t retired = 0;

	if (reuse == HANTAB_REUSE_WRAP)
		return 0;
	for (size_t i = 0; i < census->indexes; i++)
		retired += census->deaths[i] == lives;
	return retired;
}

/* No slot has leaked, and none is on a free list twice: the rest fit, and no more. */
static void audit_free_slots(struct round *round, uint64_t room)
{
	hantab_ref ref;

	if (room > round->steps - auditor(round)->totals.inserted)
		return;
	for (; room > 0; room--)
		require(insert_entry(auditor(round)), "every free slot can be used");
	require_status(hantab_prepare(round->table, &ref), HANTAB_EFULL);
}

static void audit_double_remove(struct round *round)
{
	struct record *record = insert_entry(auditor(round));
	unsigned before = peek(&round->reports);

	if (!record)
		return;
	for (int attempt = 0; attempt < 3; attempt++)
		remove_entry(auditor(round), record);
	require(peek(&round->reports) == before + 1, "a double remove is reported once");
}

/*
 * The statistic lies between zero and the uncollected, which would hide a count that has drifted.
 * So this looks while one of two uncollected values is referenced.
 */
static void audit_referenced(struct round *round)
{
	struct record *kept = insert_entry(auditor(round));
	struct record *other = insert_entry(auditor(round));
	hantab_ref ref;

	require(hantab_describe_references(round->table, NULL, 0) == 0, "no reference is left");
	if (!kept || !other)
		return;
	hantab_read_lock();
	require_status(hantab_acquire(round->table, peek(&kept->handle), &ref), HANTAB_OK);
	remove_entry(auditor(round), kept);
	remove_entry(auditor(round), other);
	require(hantab_stat(round->table, HANTAB_STAT_REFERENCED) == 1,
		"the statistic counts just what is referenced");
	hantab_release(&ref);
	hantab_read_unlock();
}

void audit_idle_table(struct round *round)
{
	hantab *table = round->table;
	struct census census = { .indexes = 1 };
	uint64_t cleared = 0;

	if (chooses_handles(round)) {
		collect_everything(round);
		end_choosing(round);
	}
	if (round->options.flags & HANTAB_DEBUG)
		audit_double_remove(round);
	collect_everything(round);
	audit_referenced(round);
	require_status(wait_for_all(round, HANTAB_FOREVER), HANTAB_OK);
	for_each_record(round, NULL, audit_value);
	for_each_record(round, &census, count_indexes);
	census.deaths = allocate_zeroed(census.indexes, sizeof *census.deaths);
	for_each_record(round, &census, count_entry);
	uint64_t retired = count_retired(round, &census);

	free(census.deaths);
	for (unsigned i = 0; i < round->threads; i++)
		cleared += round->workers[i].totals.cleared;
	require((cleared >= census.cleared &&
		 cleared <= census.cleared + census.cleared_or_released) ||
			(round->options.flags & HANTAB_CHOSEN_HANDLES),
		"clear counts what it removes");
	require(hantab_count(table) == census.live, "the count of an idle table is exact");
	require(hantab_stat(table, HANTAB_STAT_INSERTED) ==
			hantab_stat(table, HANTAB_STAT_REMOVED) + census.live,
		"the totals differ by the live entries");
	require(walk_table(auditor(round), HANTAB_NONE).entries == census.live,
		"a walk sees every live entry");
	require(walk_in_ranges(auditor(round), HANTAB_NONE).entries == census.live,
		"ranges together see every live entry");
	require(scan_table(auditor(round), HANTAB_NONE).entries == census.live,
		"a scan sees every live entry");
	require(hantab_stat(table, HANTAB_STAT_UNCOLLECTED) == 0, "wait_all leaves nothing");
	require(hantab_stat(table, HANTAB_STAT_RETIRED) == retired,
		"a slot retires just when its generations run out");
	uint64_t reserved = reserve_more(auditor(round));

	require(hantab_stat(table, HANTAB_STAT_CAPACITY) >= reserved, "reserve allocates");
	if (round->limit)
		audit_free_slots(round, round->limit - census.live - retired);
}

static int compare_handles(const void *left, const void *right)
{
	hantab_handle first = *(const hantab_handle *)left;
	hantab_handle second = *(const hantab_handle *)right;

	return (first > second) - (first < second);
}

static void close_record(struct round *round, struct record *record, void *result)
{
	hantab_handle **next = result;
	bool ended = peek(&record->destructions);

	if (is_due_a_destructor(round, record))
		require(ended, "every value is destroyed");
	require(!record->cancelled || !ended, "a cancelled entry has no destructor");
	if (!ended)
		free(record->value);
	auditor(round)->totals.destroyed++;
	if (record->entry == record)
		*(*next)++ = peek(&record->handle);
}

void audit_destroyed_table(struct round *round)
{
	hantab_handle *handles =
		allocate_zeroed((round->threads + 1) * round->steps, sizeof *handles);
	hantab_handle *end = handles;

	for_each_record(round, &end, close_record);
	size_t count = (size_t)(end - handles);

	qsort(handles, count, sizeof *handles, compare_handles);
	for (size_t i = 1; i < count && !round->configuration->repeats; i++)
		require(handles[i - 1] != handles[i], "no handle ever repeats");
	free(handles);
	require(peek(&round->allocated_bytes) == 0,
		"a table that ends returns every allocated byte");
}
