/* A set of entries in a table, and the checks that the table kept them properly. */
#ifndef BENCH_POPULATION_H
#define BENCH_POPULATION_H

#include "workloads.h"

struct population {
	const struct trial *trial;
	struct batch all; /* every entry, in the order of their ids */
	uint64_t *destroyed;
	uint64_t *stale; /* beside the handles, after population_renew */
};

/* Allocates the objects, with ids from first_id. The table is set later. */
void population_init(struct population *population, const struct trial *trial, size_t count,
		     size_t first_id);
void population_insert(struct population *population, void *table);
/* Runs a loop on some of the entries, and checks its result. */
void population_run(const struct population *population, enum loop loop, size_t first,
		    size_t count);
/* Removes every entry and inserts it again, keeping the old handles. */
void population_renew(struct population *population);
void population_expect_removed(const struct population *population);
/* Checks that every handle resolves, removes them all, and checks that none resolves. */
void population_remove(struct population *population);
/* Once the table is drained. Checks the destructor calls, given how many entries were replaced. */
void population_free(struct population *population, uint64_t replaced);

#endif
