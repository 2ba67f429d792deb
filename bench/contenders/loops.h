/*
 * The timed loops, written once. A contender includes this file and defines the operations that
 * it declares, which the compiler then inlines as it would in a user's program.
 */
#ifndef BENCH_LOOPS_H
#define BENCH_LOOPS_H

#include "../contender.h"

#define OPERATION static inline __attribute__((always_inline))

OPERATION void section_begin(void *table);
OPERATION void section_end(void *table);
/* Inside a section. The id, or 0 on a miss. */
OPERATION uint32_t read_in_section(void *table, uint64_t handle);
/* Takes a reference, reads the id, and drops the reference. 0 on a miss. */
OPERATION uint32_t read_by_reference(void *table, uint64_t handle);
OPERATION bool insert(void *table, struct object *object, enum lifetime lifetime, uint64_t *handle);
OPERATION bool erase(void *table, uint64_t handle, enum lifetime lifetime);
/* The sum of every id. No other thread is using the table. */
OPERATION uint64_t walk(void *table);

OPERATION uint32_t read_in_own_section(void *table, uint64_t handle)
{
	section_begin(table);
	uint32_t id = read_in_section(table, handle);

	section_end(table);
	return id;
}

OPERATION bool reinsert(const struct batch *batch, uint32_t at)
{
	return erase(batch->table, batch->handles[at], batch->lifetime) &&
	       insert(batch->table, &batch->objects[at], batch->lifetime, &batch->handles[at]);
}

/* Each loop copies its batch, or a table's barriers would make it load the fields at each step. */

/* Aligned, or a short loop's time would depend on where the linker happens to put it. */
#define TIMED_LOOP static __attribute__((aligned(64)))

TIMED_LOOP uint64_t loop_get(const struct batch *shared)
{
	const struct batch batch = *shared;
	uint64_t sum = 0;

	section_begin(batch.table);
	for (size_t i = 0; i < batch.count; i++)
		sum += read_in_section(batch.table, batch.handles[i]);
	section_end(batch.table);
	return sum;
}

TIMED_LOOP uint64_t loop_locked_get(const struct batch *shared)
{
	const struct batch batch = *shared;
	uint64_t sum = 0;

	for (size_t i = 0; i < batch.count; i++)
		sum += read_in_own_section(batch.table, batch.handles[i]);
	return sum;
}

TIMED_LOOP uint64_t loop_acquire(const struct batch *shared)
{
	const struct batch batch = *shared;
	uint64_t sum = 0;

	for (size_t i = 0; i < batch.count; i++)
		sum += read_by_reference(batch.table, batch.handles[i]);
	return sum;
}

TIMED_LOOP uint64_t loop_insert(const struct batch *shared)
{
	const struct batch batch = *shared;
	uint64_t done = 0;

	for (size_t i = 0; i < batch.count; i++)
		done += insert(batch.table, &batch.objects[i], batch.lifetime, &batch.handles[i]);
	return done;
}

TIMED_LOOP uint64_t loop_remove(const struct batch *shared)
{
	const struct batch batch = *shared;
	uint64_t done = 0;

	for (size_t i = 0; i < batch.count; i++)
		done += erase(batch.table, batch.handles[i], batch.lifetime);
	return done;
}

TIMED_LOOP uint64_t loop_churn(const struct batch *shared)
{
	const struct batch batch = *shared;
	uint64_t done = 0;

	for (size_t i = 0; i < batch.count; i++)
		done += reinsert(&batch, batch.order[i]);
	return done;
}

TIMED_LOOP uint64_t loop_burst(const struct batch *shared)
{
	const struct batch batch = *shared;
	uint64_t removed = 0;
	uint64_t inserted = 0;

	for (size_t start = 0; start < batch.count; start += batch.burst_length) {
		const uint32_t *burst = &batch.order[start];

		for (size_t i = 0; i < batch.burst_length; i++)
			removed += erase(batch.table, batch.handles[burst[i]], batch.lifetime);
		for (size_t i = 0; i < batch.burst_length; i++)
			inserted += insert(batch.table, &batch.objects[burst[i]], batch.lifetime,
					   &batch.handles[burst[i]]);
	}
	return removed < inserted ? removed : inserted;
}

TIMED_LOOP uint64_t loop_mixed(const struct batch *shared)
{
	const struct batch batch = *shared;
	const uint64_t *lookup = batch.lookups;
	uint64_t sum = 0;

	for (size_t i = 0; i < batch.count; i++) {
		for (size_t read = 0; read < batch.reads_per_write; read++)
			sum += read_in_own_section(batch.table, *lookup++);
		sum += reinsert(&batch, batch.order[i]);
	}
	return sum;
}

TIMED_LOOP uint64_t loop_walk(const struct batch *batch)
{
	return walk(batch->table);
}

/* A contender that can replace a value defines this before it includes this file. */
#ifdef REPLACES
OPERATION bool replace(void *table, uint64_t handle, struct object *object);
/* Takes a reference, then drops references[at] and keeps the new one there. Returns its value. */
OPERATION struct object *renew_reference(void *table, uint64_t handle, void *references, size_t at);

OPERATION struct object *next_value(const struct batch *batch, uint32_t at)
{
	batch->holds_twin[at] = !batch->holds_twin[at];
	return &(batch->holds_twin[at] ? batch->twins : batch->objects)[at];
}

TIMED_LOOP uint64_t loop_replace(const struct batch *shared)
{
	const struct batch batch = *shared;
	uint64_t done = 0;

	for (size_t i = 0; i < batch.count; i++) {
		uint32_t at = batch.order[i];

		done += replace(batch.table, batch.handles[at], next_value(&batch, at));
	}
	return done;
}

TIMED_LOOP uint64_t loop_replace_held(const struct batch *shared)
{
	const struct batch batch = *shared;
	uint64_t done = 0;

	for (size_t i = 0; i < batch.count; i++) {
		uint32_t at = batch.order[i];
		uint64_t handle = batch.handles[at];
		struct object *value = next_value(&batch, at);

		done += replace(batch.table, handle, value) &&
			renew_reference(batch.table, handle, batch.references, at) == value;
	}
	return done;
}

#define REPLACE_LOOPS loop_replace, loop_replace_held
#else
#define REPLACE_LOOPS NULL, NULL
#endif

/* A contender that takes part defines this before it includes this file. */
#ifndef GET_MANY_LOOP
#define GET_MANY_LOOP NULL
#endif

/* In the order of enum loop, since C++ has no array designators. */
static loop_function *const loops[LOOP_COUNT] = {
	loop_get,      loop_locked_get, loop_acquire, loop_insert, loop_remove,	  loop_churn,
	GET_MANY_LOOP, loop_mixed,	loop_walk,    loop_burst,  REPLACE_LOOPS,
};

#endif
