/* Threads on Relacy's fibers: their thread-locals, their waits, and happens-before. */
#ifndef RACES_THREADS_H
#define RACES_THREADS_H

#include "checker.h"

extern unsigned thread_self;

void threads_init(void);
void threads_reset(void);
uint64_t threads_mix_state(uint64_t hash);
/* Runs the program as thread 0, and waits for every thread. */
void threads_run(void (*program)(void));
/* Ends every thread where it stands. */
__attribute__((noreturn)) void threads_quit(void);

unsigned thread_start(void *(*run)(void *), void *arg);
void thread_join(unsigned thread);
void thread_at_exit(void (*hook)(void *), void *arg);

/* Wakes the threads that are due. False at a new thread's first step, which is never preempted. */
bool threads_prepare_preemption(void);
void threads_allow_preemption(void);
/* Lets the search choose which thread goes first, at no cost in preemptions. */
void threads_start_together(void);

typedef bool condition(const void *arg);

/* None of these orders anything. The last two also end when no other thread can run. */
void wait_until(condition *holds, const void *arg);
void wait_a_while_for(condition *holds, const void *arg);
void wait_until_quiet(void);

/* What has happened before a release. Zero is nothing. */
struct clock {
	uint32_t times[MOST_THREADS];
};

void clock_release(struct clock *clock);
void clock_acquire(const struct clock *clock);
/* The calling thread's time, for a new event. */
uint32_t clock_tick(void);
bool clock_has_seen(unsigned thread, uint32_t time);

#endif
