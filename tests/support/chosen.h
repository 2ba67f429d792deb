/* For tests of chosen handles, in the default layout with generations that start from 1. */
#ifndef TESTS_CHOSEN_H
#define TESTS_CHOSEN_H

#include "fixture.h"

#define CHOSEN(capacity, more_flags)                       \
	.first_generation = 1, .max_capacity = (capacity), \
	.flags = HANTAB_CHOSEN_HANDLES | (more_flags)

#define HANDLE(index, generation) ((generation)*ONE_GENERATION + (index))

/* Inserts values[number] in the fixture's pointer table. */
static inline hantab_status insert_at(hantab_handle handle, size_t number, uint64_t timeout_ns)
{
	void *pointer = &values[number];

	return hantab_insert_at(table, handle, &pointer, sizeof pointer, timeout_ns);
}

#endif
