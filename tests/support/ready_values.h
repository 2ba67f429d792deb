/*
 * For tests of HANTAB_COLLECT_IN_INSERT: values that are ready for their destructors, and that only
 * inserts can reach. The library's thread is held meanwhile, in the destructor of a replaced value.
 */
#ifndef TESTS_READY_VALUES_H
#define TESTS_READY_VALUES_H

#include "fixture.h"

/* Opens a table with that flag, and holds the thread. That takes one entry, which stays. */
void open_with_thread_held(hantab_options options);
/* Inserts and removes these of values[]. */
void remove_values(size_t first, size_t count);
/*
 * Makes what has been removed ready, and holds the thread again. On its way there it may destroy
 * one of the values, or three if two threads removed them.
 */
void make_ready(void);
void release_library_thread(void);

/* Calls of the options' destructor that have begun on this thread. */
extern _Thread_local unsigned destroyed_here;
/* Adds a null entry, for which the options' destructor is never called. */
hantab_status insert_null(void);

#endif
