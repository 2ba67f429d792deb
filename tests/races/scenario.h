/* A race to force: a tiny table, and what each thread does to it. */
#ifndef RACES_SCENARIO_H
#define RACES_SCENARIO_H

#include <hantab.h>

#include "explore.h"
#include "urcu.h"

enum {
	MOST_RACERS = 3
};

/* How many schedules a scenario has, and so how far the bounds can go. See main.c. */
enum extent {
	SMALL,
	STALE, /* small, and about several stale reads in a row */
	LARGE,
	DEEP, /* large, and about two stale reads */
	VAST,
	BRIEF /* vast, and about stale reads in a row more than about preemptions */
};

/*
 * Besides its own expectations, every execution must be free of data races, uses after free and
 * deadlocks, have a linearizable history, and leave a table that can be filled and destroyed with
 * no slot, value or block lost.
 */
struct scenario {
	const char *name;
	hantab_options options; /* generations start from 1, so that threads can guess handles */
	size_t entries;		/* inserted first: entry i has the value i + 1 */
	void (*set_up)(void);
	/* The first runs on the thread that set up, which has stripe 0. A third shares it. */
	void (*racers[MOST_RACERS])(void);
	void (*check)(void); /* once the racers have ended and the library's thread sleeps */
	/* Light fences order nothing without this, or a grace model other than liburcu's. */
	bool caches_slots; /* if the table is of a kind that can; else its stacks are explored */
	bool needs_audit;  /* of a control, to find its fault */
	enum grace_model grace;
	enum extent extent;
	const char *fault; /* of a control: part of the failure that must be found, and replay */
};

/* Each list ends with a null name. */
extern const struct scenario allocation_races[], at_once_races[], cache_races[], chosen_races[],
	close_races[], collector_races[], controls[], grace_races[], lookup_races[], modify_races[],
	prepare_races[], reclaim_races[], reference_races[], replace_races[], resize_races[],
	run_races[], share_races[], stripe_races[], teardown_races[], wait_races[];

#endif
