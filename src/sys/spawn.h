/* Starting a thread that takes nothing unwanted from the host thread that happens to start it. */
#ifndef HANTAB_SPAWN_H
#define HANTAB_SPAWN_H

#include <pthread.h>

#include "base.h"

/* Where a new thread gets its processors, policy and priority. */
enum scheduling {
	SCHEDULED_AS_PROCESS, /* from the main thread, as at load time, or in a child as it is now
			       */
	SCHEDULED_AS_CREATOR
};

/* The thread blocks the host's signals, and has a stack fit for destructors. */
INTERNAL bool spawn_thread(pthread_t *thread, enum scheduling scheduling, void *(*run)(void *),
			   void *arg);
/* For a thread that is SCHEDULED_AS_PROCESS, which must set its nice value itself. */
INTERNAL void spawn_restore_nice(void);

/* How many processors the process may run on, whichever thread asks. */
INTERNAL unsigned processor_count(void);

#endif
