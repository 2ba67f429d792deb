/*
 * Runs a program through every schedule within some bounds.
 *
 * A thread is preempted only before a step that is contended: one that, in some execution so far,
 * conflicted with another thread's step without happening before or after it. Any other step
 * commutes with what could come between. The search starts over whenever it finds a new contended
 * step, so the pass that completes has been preempted at all of them.
 *
 * An execution is pruned at a state that the search has been through: see states.h.
 */
#ifndef RACES_EXPLORE_H
#define RACES_EXPLORE_H

#include "checker.h"

struct bounds {
	unsigned preemptions;
	unsigned stale_reads; /* in one execution */
};

struct outcome {
	uint64_t executions;  /* of the last pass, with those that were pruned */
	uint64_t endings;     /* of an audit */
	const char *failure;  /* null if there was none */
	const char *schedule; /* for explore_replay; null if the failure is of no one schedule */
};

/* Once, before anything else has run. */
void explore_init(void);
struct outcome explore(void (*program)(void), struct bounds bounds);
/* Explores with and without pruning. Also fails unless the race ends in as many ways in both. */
struct outcome explore_audit(void (*program)(void), struct bounds bounds);
/* The failure is also set if the schedule is malformed. */
struct outcome explore_replay(void (*program)(void), const char *schedule);

/* ---- Inside an execution ---- */

__attribute__((noreturn, format(printf, 1, 2))) void fail(const char *format, ...);

/* While this is false, in set-up and tear-down, nothing is preempted, stale or a data race. */
extern bool is_racing;

/* Comes before each step that another thread could see. */
void explore_step(bool is_contended);
/* How many stores behind a load is to be, given how many it could. */
unsigned explore_staleness(unsigned unseen);
bool explore_has_read_stale(void);

/*
 * Real time, for a call. Its start is put off until its first contended step, as though the thread
 * had been preempted just before the call, and so it must stay in place until the call has ended.
 */
void explore_note_start(uint32_t *start);
uint32_t explore_note_end(void);
/* Those times hold only if no step has turned out to be contended after all. This sees to that. */
void explore_start_over_if_due(void);

void explore_note_ending(void);

#endif
