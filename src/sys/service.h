/*
 * A thread of the library's own, which runs for as long as some table needs it.
 *
 * It must not keep a process alive whose own threads have all ended. That cannot be the case while
 * the thread that loaded the library lives, so until then an idle service sleeps for good.
 * Afterwards it wakes once a second, and ends if only idle services are left.
 */
#ifndef HANTAB_SERVICE_H
#define HANTAB_SERVICE_H

#include <pthread.h>

#include "os.h"

/* Where a new thread gets its processors, policy and priority. */
enum scheduling {
	SCHEDULED_AS_PROCESS, /* the main thread at load time, or in a child now */
	SCHEDULED_AS_CREATOR
};

/* How many processors the process may run on, whichever thread asks. */
INTERNAL unsigned processor_count(void);

/* Starts out zeroed, and is guarded by a lock of its user's. */
struct service {
	pthread_t thread;
	bool is_running;
};

/* ---- With that lock held ---- */

/* Starts the thread unless it is running. False if it cannot. */
INTERNAL bool service_start(struct service *service, enum scheduling scheduling,
			    void *(*run)(void *), void *arg);
/* Is the calling thread still wanted? One that is not must end, as another may replace it. */
INTERNAL bool service_continues(const struct service *service);
/* Returns the service as it was. Drop the lock, wake the thread, and then join that. */
INTERNAL struct service service_stop(struct service *service);
/* For the service's thread, when service_sleep has found it alone. Nobody will join it. */
INTERNAL void service_quit(struct service *service);
/* Gives the service its successor's thread. The old one ends by itself, and nobody will join it. */
INTERNAL void service_replace(struct service *service, struct service *successor);

/* ---- Without it ---- */

INTERNAL void service_join(struct service stopped);

/* On the stack of a service's thread, from service_begin to service_end. */
struct service_thread {
	struct list node;
	struct event *wakeup;
	uint32_t fork_count;
	bool is_idle;
};

INTERNAL void service_begin(struct service_thread *self, const char *name, struct event *wakeup,
			    enum scheduling scheduling);
/* As event_wait, for a thread with nothing to do. False if it must quit. */
INTERNAL bool service_sleep(struct service_thread *self, uint32_t seen, uint64_t deadline);
INTERNAL void service_end(struct service_thread *self);

INTERNAL void services_after_fork_in_child(void);

#endif
