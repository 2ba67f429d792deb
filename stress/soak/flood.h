/* What the floods share: a table with a slow destructor, the threads, and the judging. */
#ifndef SOAK_FLOOD_H
#define SOAK_FLOOD_H

#include "soak.h"

struct flooder;

/* Removes or replaces one value. */
typedef void step_function(struct flooder *flooder);

struct flooder {
	_Alignas(CACHE_LINE) _Atomic uint64_t steps;
	const struct flood *flood;
	step_function *step;
	unsigned number;
	pthread_t thread;
	hantab_ref ref; /* kept from one step to the next */
};

struct flood {
	const struct variant *variant;
	hantab *table;
	hantab_handle replaced;
	uint64_t other_values; /* those that the scenario inserted before the first step */
	struct flooder *flooders;
};

void flood_init(struct flood *flood, const struct variant *variant);
void flood_start(struct flood *flood, step_function *step);
uint64_t flood_steps(const struct flood *flood);
/* Lets it run for its time, shows the figures, and destroys the table. */
void flood_finish(struct flood *flood, const struct sizes *sizes);

#endif
