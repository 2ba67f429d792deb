/* A set of entries in a table, and the checks that the table kept them properly. */
#ifndef BENCH_POPULATION_H
#define BENCH_POPULATION_H

#include "workloads.h"

struct population {
	const struct trial *trial;
	struct batch all; /* every entry, in the order of their ids */
	uint64_t *destroyed;
};

/* Allocates trial->entries objects, with ids from first_id. The table is set later. */
void population_init(struct population *population, const struct trial *trial, uint32_t first_id);
void population_insert(struct population *population, void *table);
/* Checks that every handle resolves, removes them all, and checks that none resolves. */
void population_remove(struct population *population);
/* Once the table is drained. Checks the destructor calls, given how many entries were replaced. */
void population_free(struct population *population, uint64_t replaced);

#endif
