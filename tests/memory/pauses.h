/* Watches the pauses in which the library holds a writer back. */
#ifndef TESTS_MEMORY_PAUSES_H
#define TESTS_MEMORY_PAUSES_H

/* Both are the calling thread's. */
extern _Thread_local unsigned pauses;
/* If set, this runs in place of the sleep. */
extern _Thread_local void (*instead_of_pausing)(void);

#endif
