/* One execution of a scenario, from an empty process to the audit of what it left. */
#ifndef RACES_RUN_H
#define RACES_RUN_H

#include "scenario.h"

/* The harness's own books. They are not instrumented, so they neither race nor order anything. */
struct run {
	const struct scenario *scenario;
	hantab *table;	   /* null once destroyed or closed */
	unsigned payloads; /* allocated and not freed */
	unsigned owed;	   /* values that the table has been given and has not handed back */
	unsigned inserted;
	unsigned destroyed;
	bool signal; /* for scenarios */
};

extern struct run run;

/* Of run.scenario. */
void run_execute(void);

#endif
