/* What the library keeps for each thread that calls it. */
#ifndef HANTAB_THREAD_H
#define HANTAB_THREAD_H

#include "base.h"

/* Threads are numbered, to choose their stripes. Only numbers below this one are never shared. */
#define UNIQUE_THREAD_NUMBERS 4096U
#define UNNUMBERED UINT32_MAX

/* Marks a thread as running a table's destructors. Frames nest when one destroys another table. */
struct destructor_frame {
	const hantab *table;
	const struct destructor_frame *outer;
	struct local_queues *queues; /* see core/epilogue.h */
};

struct thread_state {
	uint32_t number;
	bool is_exiting;
	bool is_modifying;  /* inside the callback of a modify */
	bool has_left_work; /* it has asked for a value to be reclaimed */
	const struct destructor_frame *destructors;
	void (*on_exit)(void); /* see thread_watch_for_exit */
};

extern FAST_THREAD_LOCAL struct thread_state hantab_this_thread
	__attribute__((visibility("hidden")));

HOT_PATH struct thread_state *this_thread(void)
{
	return &hantab_this_thread;
}

/* Between these two, the thread may run the table's destructors. */
HOT_PATH void thread_begin_destructors(struct destructor_frame *frame, const hantab *table)
{
	*frame = (struct destructor_frame){ table, this_thread()->destructors, NULL };
	this_thread()->destructors = frame;
}

HOT_PATH void thread_end_destructors(const struct destructor_frame *frame)
{
	this_thread()->destructors = frame->outer;
}

/* Gives an UNNUMBERED thread the lowest free number, until the thread exits. */
INTERNAL uint32_t thread_assign_number(void);

/* If no thread has this unique number, keeps it from being given out until it is returned. */
INTERNAL bool thread_borrow_number(uint32_t number);
INTERNAL void thread_return_number(uint32_t number);

/* False if the thread's exit would go unnoticed. Otherwise on_exit runs then. */
INTERNAL bool thread_watch_for_exit(void);

/* In a forked child: forgets the threads that exist only in the parent. */
INTERNAL void thread_forget_others(void);

INTERNAL bool thread_in_callback(void);
INTERNAL bool thread_in_destructor_of(const hantab *table);

#endif
