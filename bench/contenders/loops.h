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
/* Inside a section. NULL on a miss. */
OPERATION const struct object *get(void *table, uint64_t handle);
/* Takes a reference, reads the id, and drops the reference. 0 on a miss. */
OPERATION uint32_t read_by_reference(void *table, uint64_t handle);
OPERATION bool insert(void *table, struct object *object, enum lifetime lifetime, uint64_t *handle);
OPERATION bool erase(void *table, uint64_t handle, enum lifetime lifetime);

OPERATION uint32_t read_in_section(void *table, uint64_t handle)
{
	const struct object *object = get(table, handle);

	return object ? object->id : 0;
}

/* Each loop copies its batch, or a table's barriers would make it load the fields at each step. */

static uint64_t loop_get(const struct batch *shared)
{
	const struct batch batch = *shared;
	uint64_t sum = 0;

	section_begin(batch.table);
	for (size_t i = 0; i < batch.count; i++)
		sum += read_in_section(batch.table, batch.handles[i]);
	section_end(batch.table);
	return sum;
}

static uint64_t loop_locked_get(const struct batch *shared)
{
	const struct batch batch = *shared;
	uint64_t sum = 0;

	for (size_t i = 0; i < batch.count; i++) {
		section_begin(batch.table);
		sum += read_in_section(batch.table, batch.handles[i]);
		section_end(batch.table);
	}
	return sum;
}

static uint64_t loop_acquire(const struct batch *shared)
{
	const struct batch batch = *shared;
	uint64_t sum = 0;

	for (size_t i = 0; i < batch.count; i++)
		sum += read_by_reference(batch.table, batch.handles[i]);
	return sum;
}

static uint64_t loop_insert(const struct batch *shared)
{
	const struct batch batch = *shared;
	uint64_t done = 0;

	for (size_t i = 0; i < batch.count; i++)
		done += insert(batch.table, &batch.objects[i], batch.lifetime, &batch.handles[i]);
	return done;
}

static uint64_t loop_remove(const struct batch *shared)
{
	const struct batch batch = *shared;
	uint64_t done = 0;

	for (size_t i = 0; i < batch.count; i++)
		done += erase(batch.table, batch.handles[i], batch.lifetime);
	return done;
}

static uint64_t loop_churn(const struct batch *shared)
{
	const struct batch batch = *shared;
	uint64_t done = 0;

	for (size_t i = 0; i < batch.count; i++) {
		uint32_t at = batch.order[i];

		done += erase(batch.table, batch.handles[at], batch.lifetime) &&
			insert(batch.table, &batch.objects[at], batch.lifetime, &batch.handles[at]);
	}
	return done;
}

/* A contender that takes part defines this before it includes this file. */
#ifndef GET_MANY_LOOP
#define GET_MANY_LOOP NULL
#endif

/* In the order of enum loop, since C++ has no array designators. */
static loop_function *const loops[LOOP_COUNT] = {
	loop_get,    loop_locked_get, loop_acquire,  loop_insert,
	loop_remove, loop_churn,      GET_MANY_LOOP,
};

#endif
