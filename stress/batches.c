/* Operations on many entries at once. */
#include "stress.h"

enum {
	MAX_INSERTS = 8,
	MAX_LOOKUPS = 80,
	MAX_RANGES = 5,
	STEPS_PER_SECTION = 100
};

void stress_insert_many(struct worker *worker)
{
	const struct round *round = worker->round;
	size_t count = 1 + random_below(&worker->random, MAX_INSERTS);
	size_t size = argument_size(round);
	struct record *records = spare_records(worker, count);
	union argument arguments[MAX_INSERTS];
	hantab_handle handles[MAX_INSERTS];

	if (!records)
		return;
	for (size_t i = 0; i < count; i++) {
		make_argument(round, (char *)arguments + i * size, &records[i]);
		handles[i] = UINT64_MAX;
	}

	hantab_status status = hantab_insert_many(round->table, arguments, size, count, handles);
	for (size_t i = 0; i < count; i++) {
		if (status == HANTAB_OK) {
			note_issued(worker, &records[i], handles[i]);
			post_entry(worker, &records[i]);
		} else {
			require(handles[i] == HANTAB_NONE, "all are inserted, or none");
			note_refused(worker, &records[i], status);
		}
	}
}

void stress_get_many(struct worker *worker)
{
	size_t count = random_below(&worker->random, MAX_LOOKUPS);
	hantab_handle handles[MAX_LOOKUPS] = { 0 };
	void *values[MAX_LOOKUPS];
	size_t found = 0;

	for (size_t i = 0; i < count; i++)
		handles[i] = pick_handle(worker);
	hantab_read_lock();
	size_t live = hantab_get_many(worker->round->table, handles, count, values);

	for (size_t i = 0; i < count; i++) {
		if (values[i]) {
			verify_in_section(worker, values[i], handles[i]);
			found++;
		}
	}
	hantab_read_unlock();
	require(live == found || destroys_at_once(worker->round),
		"get_many counts the live handles");
}

static void visit_entry(struct worker *worker, struct walk *walk, hantab_handle handle,
			const struct value *value)
{
	require(index_of(worker->round, handle) >= walk->lowest_index, "a walk goes in slot order");
	walk->lowest_index = index_of(worker->round, handle) + 1;
	verify_in_section(worker, value, handle);
	walk->entries++;
}

struct walk walk_table(struct worker *worker, hantab_handle sought)
{
	hantab_cursor cursor = { 0 };
	struct walk walk = { 0 };

	hantab_read_lock();
	while (hantab_next(worker->round->table, &cursor)) {
		visit_entry(worker, &walk, cursor.handle, cursor.value);
		walk.sightings += cursor.handle == sought;
		if (walk.entries % STEPS_PER_SECTION == 0) {
			hantab_read_unlock();
			hantab_read_lock();
		}
	}
	hantab_read_unlock();
	return walk;
}

struct walk scan_table(struct worker *worker, hantab_handle sought)
{
	hantab_scan scan = { 0 };
	struct walk walk = { 0 };

	hantab_read_lock();
	while (hantab_scan_next(worker->round->table, &scan)) {
		visit_entry(worker, &walk, scan.handle, scan.value);
		walk.sightings += scan.handle == sought;
	}
	hantab_read_unlock();
	return walk;
}

static void walk_range(struct worker *worker, struct walk *walk, uint64_t first, uint64_t end,
		       hantab_handle sought)
{
	const hantab *table = worker->round->table;
	hantab_cursor cursor = hantab_cursor_range(first, end);
	hantab_scan scan = hantab_scan_range(first, end);
	bool scans = random_below(&worker->random, 2);

	walk->lowest_index = first;
	hantab_read_lock();
	while (scans ? hantab_scan_next(table, &scan) : hantab_next(table, &cursor)) {
		hantab_handle handle = scans ? scan.handle : cursor.handle;

		require(index_of(worker->round, handle) < end, "a walk stays in its range");
		visit_entry(worker, walk, handle, scans ? scan.value : cursor.value);
		walk->sightings += handle == sought;
	}
	hantab_read_unlock();
}

/* Cuts at random, so some ranges are empty. The last may reach past the limit. */
struct walk walk_in_ranges(struct worker *worker, hantab_handle sought)
{
	uint64_t limit = hantab_stat(worker->round->table, HANTAB_STAT_INDEX_LIMIT);
	struct walk walk = { 0 };
	uint64_t first = 0;

	for (uint32_t cuts = random_below(&worker->random, MAX_RANGES); cuts > 0; cuts--) {
		uint64_t end = first + random_below(&worker->random, limit - first + 1);

		walk_range(worker, &walk, first, end, sought);
		first = end;
	}
	walk_range(worker, &walk, first, random_below(&worker->random, 2) ? limit : UINT64_MAX,
		   sought);
	return walk;
}

static void seek_marker(struct worker *worker, struct walk (*seek)(struct worker *, hantab_handle))
{
	struct record *marker = insert_entry(worker);
	struct walk walk = seek(worker, marker ? peek(&marker->handle) : HANTAB_NONE);

	if (marker && remove_private_entry(worker, marker))
		require(walk.sightings == 1, "a walk sees once what is live throughout");
}

void stress_walk(struct worker *worker)
{
	seek_marker(worker, walk_table);
}

void stress_scan(struct worker *worker)
{
	seek_marker(worker, scan_table);
}

void stress_ranges(struct worker *worker)
{
	seek_marker(worker, walk_in_ranges);
}

/* The audit compares the total with the entries that nobody else removed. */
void stress_clear(struct worker *worker)
{
	struct round *round = worker->round;
	struct record *marker = insert_entry(worker);

	poke(&round->sweeping, true);
	worker->totals.cleared += hantab_clear(round->table);
	require(!marker || !hantab_contains(round->table, peek(&marker->handle)),
		"clear removes what was there before it");
	require(!worker->key.handle || hantab_contains(round->table, worker->key.handle),
		"clear spares an owned entry");
}
