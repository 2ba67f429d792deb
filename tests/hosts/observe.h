/* What a host can see of the library's thread and memory. A failure here ends the program. */
#ifndef HOSTS_OBSERVE_H
#define HOSTS_OBSERVE_H

#include <sys/types.h>

#include <hantab.h>

/* A table of pointers, with a destructor that works with destructor_thread_of. */
hantab *create_observed_table(uint32_t flags);
/* Removes a value, waits for its destructor to run unasked, and returns the thread that ran it. */
pid_t destructor_thread_of(hantab *table);

uint64_t address_space_bytes(void);
unsigned count_mappings(void);

#endif
