/* What libhantab's two kinds of table share. The file that includes it inserts and creates. */
#ifndef BENCH_LIBRARY_H
#define BENCH_LIBRARY_H

#include <hantab.h>

#include "../contender.h"

enum {
	GET_MANY_BATCH = 64
};

#define ONE_GENERATION (UINT64_C(1) << 32)
#define CHOSEN_OPTIONS \
	.flags = HANTAB_CHOSEN_HANDLES, .first_generation = 1, .max_capacity = UINT32_MAX

static uint64_t loop_get_many(const struct batch *shared)
{
	const struct batch batch = *shared;
	void *values[GET_MANY_BATCH];
	uint64_t sum = 0;

	hantab_read_lock();
	for (size_t start = 0; start < batch.count; start += GET_MANY_BATCH) {
		size_t left = batch.count - start;
		size_t count = left < GET_MANY_BATCH ? left : GET_MANY_BATCH;

		hantab_get_many(batch.table, &batch.handles[start], count, values);
		for (size_t i = 0; i < count; i++)
			sum += values[i] ? ((const struct object *)values[i])->id : 0;
	}
	hantab_read_unlock();
	return sum;
}

#define GET_MANY_LOOP loop_get_many
#include "loops.h"

OPERATION void section_begin(void *table)
{
	(void)table;
	hantab_read_lock();
}

OPERATION void section_end(void *table)
{
	(void)table;
	hantab_read_unlock();
}

OPERATION uint32_t read_in_section(void *table, uint64_t handle)
{
	const struct object *object = hantab_get(table, handle);

	return object ? object->id : 0;
}

OPERATION uint64_t walk(void *table)
{
	hantab_cursor cursor = { 0 };
	uint64_t sum = 0;

	hantab_read_lock();
	while (hantab_next(table, &cursor))
		sum += ((const struct object *)cursor.value)->id;
	hantab_read_unlock();
	return sum;
}

OPERATION uint32_t read_by_reference(void *table, uint64_t handle)
{
	hantab_ref ref;

	if (hantab_acquire(table, handle, &ref) != HANTAB_OK)
		return 0;
	uint32_t id = ((const struct object *)ref.value)->id;

	hantab_release(&ref);
	return id;
}

OPERATION bool erase(void *table, uint64_t handle, enum lifetime lifetime)
{
	(void)lifetime;
	return hantab_remove(table, handle) == HANTAB_OK;
}

static void count_object(void *value, hantab_handle handle, void *context)
{
	(void)handle;
	(void)context;
	object_count_destroyed(value);
}

static void destroy(void *table, enum lifetime lifetime)
{
	(void)lifetime;
	if (hantab_destroy(table) != HANTAB_OK)
		abort();
}

static void drain(void *table)
{
	if (hantab_collect(table) != HANTAB_OK)
		abort();
}

static void shrink(void *table)
{
	if (hantab_shrink(table) != HANTAB_OK)
		abort();
}

#define LIBRARY_CONTENDER \
	.is_library = true, .destroy = destroy, .drain = drain, .shrink = shrink, .loops = loops

TIMED_LOOP uint64_t loop_scan(const struct batch *batch)
{
	const hantab *table = batch->table;
	hantab_scan scan = { 0 };
	uint64_t sum = 0;

	hantab_read_lock();
	while (hantab_scan_next(table, &scan))
		sum += ((const struct object *)scan.value)->id;
	hantab_read_unlock();
	return sum;
}

static loop_function *const scanning_loops[LOOP_COUNT] = {
	[LOOP_INSERT] = loop_insert,
	[LOOP_REMOVE] = loop_remove,
	[LOOP_WALK] = loop_scan,
};

/* Sections reach no values there, so results are checked through references. */
static loop_function *const at_once_loops[LOOP_COUNT] = {
	[LOOP_INSERT] = loop_insert,
	[LOOP_REMOVE] = loop_remove,
	[LOOP_CHURN] = loop_churn,
	[LOOP_LOCKED_GET] = loop_acquire,
};

#define AT_ONCE_CONTENDER .is_library = true, .drain = drain, .loops = at_once_loops

#define SCANNING_CONTENDER                                                                     \
	.is_library = true, .only_in = "walk,walk-sparse", .destroy = destroy, .drain = drain, \
	.loops = scanning_loops

#endif
