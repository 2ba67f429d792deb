#ifndef SIMULATION_WORKLOADS_H
#define SIMULATION_WORKLOADS_H

#include <hantab.h>

struct lane;

/* The counts that are held to be flat. */
enum measure {
	MOVES = 1,
	LINES = 2,
	BUSIEST = 4,
	ALL_MEASURES = 7
};

struct workload {
	const char *name;
	bool (*operate)(struct lane *lane); /* false if it had nothing to do */
	hantab_options options;
	unsigned entries; /* that each thread inserts first */
	unsigned spare;	  /* free slots that each thread starts with */
	unsigned warm_up; /* in rounds */
	unsigned rounds;
	unsigned grows; /* the measures that are known to */
	const char *cause;
};

/* The first has a planted fault. The last has no name. */
extern const struct workload workloads[];

/* Returns where its threads count their operations. */
const uint64_t *workload_start(const struct workload *workload, unsigned processors);

#endif
