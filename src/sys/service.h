/*
 * A thread of the library's own, which runs for as long as some table needs it. Each service has a
 * lock of its user's, and every call here but service_begin and service_join needs that lock.
 */
#ifndef HANTAB_SERVICE_H
#define HANTAB_SERVICE_H

#include <pthread.h>

#include "base.h"

/* Starts out zeroed. */
struct service {
	pthread_t thread;
	bool is_running;
};

/* Starts the thread unless it is running. False if it cannot. */
INTERNAL bool service_start(struct service *service, void *(*run)(void *), void *arg);
/* The first thing that the new thread does. */
INTERNAL void service_begin(const char *name);
/* Is the calling thread still wanted? One that is not must return, as another may replace it. */
INTERNAL bool service_continues(const struct service *service);

/* Returns the service as it was. Drop the lock, wake the thread, and then join that. */
INTERNAL struct service service_stop(struct service *service);
INTERNAL void service_join(struct service stopped);

/* Call this before liburcu's fork handler. A child's mutexes need no unlocking. */
INTERNAL void services_before_fork(void);
INTERNAL void services_after_fork_in_parent(void);

#endif
