/* What the library keeps for each thread that calls it. */
#ifndef HANTAB_THREAD_H
#define HANTAB_THREAD_H

#include "internal.h"

/* No two running threads have the same number below this. Above it, they may. */
#define UNIQUE_THREAD_NUMBERS 256U
#define UNNUMBERED UINT32_MAX

/* On the stack while a thread runs a table's destructors. */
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

/* For an UNNUMBERED thread: the lowest that is free, which it gives back when it ends. */
INTERNAL uint32_t thread_claim_number(void);

/* In a forked child: frees the numbers of the threads that did not come along. */
INTERNAL void thread_forget_others(void);

INTERNAL bool thread_in_callback(void);
INTERNAL bool thread_in_destructor_of(const hantab *table);

/* False inside a section, where the wait would never end, and inside a callback. */
INTERNAL bool thread_may_wait(void);

#endif
