/*
 * For tests that show that something does not happen. Each of these finds a point by which it would
 * have happened, however slow the machine.
 */
#ifndef TESTS_WAITS_H
#define TESTS_WAITS_H

#include "fixture.h"

/* ---- A call that should block ---- */

/* Start from zero. One thread brackets its call with begin_call and end_call. */
struct watched_call {
	_Atomic pid_t thread;
	atomic_bool has_returned;
};

void begin_call(struct watched_call *call);
void end_call(struct watched_call *call);
/*
 * Waits until that thread is asleep inside the call, with no other at work that could wake it.
 * Returns false if the call ends instead.
 */
bool wait_until_blocked(struct watched_call *call);

/* ---- The library's own work ---- */

/* Has some thread gone to sleep inside a grace period, with no other left at work? */
bool grace_period_is_stalled(void);
unsigned count_grace_periods_ended(void);

/* For after a remove, while some thread stays in a section: no destructor has run, nor will. */
void assert_reader_holds_off_destructors(void);

/*
 * Waits until the library has done all that it would do unasked about the calls so far. No thread
 * may stay in a section meanwhile.
 */
void wait_for_library_to_catch_up(void);

#endif
