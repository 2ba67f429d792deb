/* At exit, the library's threads finish the values that have been removed. */
#ifndef HANTAB_EXIT_H
#define HANTAB_EXIT_H

#include "../sys/base.h"

/* For a thread that creates a table. It may allocate, and take the dynamic linker's lock. */
INTERNAL void exit_watch(void);

#endif
