/* What the library keeps for each thread that calls it. */
#ifndef HANTAB_THREAD_H
#define HANTAB_THREAD_H

#include "base.h"

/* Threads are numbered, to choose their stripes. Only numbers below this one are never shared. */
#define UNIQUE_THREAD_NUMBERS 256U
#define UNNUMBERED UINT32_MAX

/* Marks a thread as running a table's destructors. Frames nest when one destroys another table. */
struct destructor_frame {
	const hantab *table;
	const struct destructor_frame *outer;
};

struct thread_state {
	uint32_t number;
	bool is_modifying; /* inside the callback of a modify */
	const struct destructor_frame *destructors;
};

extern FAST_THREAD_LOCAL struct thread_state hantab_this_thread
	__attribute__((visibility("hidden")));

HOT_PATH struct thread_state *this_thread(void)
{
	return &hantab_this_thread;
}

/* Gives an UNNUMBERED thread the lowest free number, until the thread exits. */
INTERNAL uint32_t thread_claim_number(void);

/* In a forked child: frees the numbers of the threads that exist only in the parent. */
INTERNAL void thread_forget_others(void);

INTERNAL bool thread_in_callback(void);
INTERNAL bool thread_in_destructor_of(const hantab *table);

/* May this thread wait for readers? Inside a section or a callback it could wait for itself. */
INTERNAL bool thread_may_wait(void);

/*
 * Chooses a good moment for a grace period. It affects speed only, and gives up after a
 * millisecond.
 *
 * A busy writer is inside a section most of the time. If the caller has just preempted one, liburcu
 * would find it there and sleep for 10 ms. So this looks at the writers' counters first, and while
 * one stays inside its section, sleeps briefly to let it run.
 */
INTERNAL void wait_for_preempted_writers(void);

#endif
