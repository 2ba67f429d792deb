/*
 * Stands between the library and the system, through the linker's --wrap. Unlike a resource limit
 * or a replaced malloc, that works under qemu and the sanitizers too.
 */
#ifndef TESTS_SYSTEM_H
#define TESTS_SYSTEM_H

#include <stdatomic.h>
#include <stdbool.h>

/* The calling thread gets this many more allocations. Check allocates: assert only afterwards. */
void limit_allocations(unsigned allowed);
/* Lifts the limit, and returns whether it refused anything. */
bool unlimit_allocations(void);

/* The calling thread runs this when its next wait for readers has just begun. */
void in_next_wait(void (*run)(void));

extern atomic_bool refuse_threads;
extern atomic_uint threads_started;
extern atomic_uint threads_joined;
unsigned running_threads(void);

/* While set, no thread that goes to sleep on a futex is woken by its timeout. */
extern atomic_bool ignore_timeouts;

#endif
