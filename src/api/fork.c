/* The fork handlers, which every process gets. sys/lock.h explains the approach. */
#include "../core/counts.h"
#include "../reclaim/inherited.h"
#include "../reclaim/worker.h"
#include "../sys/grace.h"
#include "../sys/lock.h"
#include "../sys/os.h"
#include "../sys/rcu.h"
#include "../sys/service.h"
#include "../sys/thread.h"
#include "watchdog.h"

/* So that a child seldom inherits, say, a file that the program has closed. */
#define TIME_FOR_DESTRUCTORS (3 * MILLISECOND)

static bool has_fork_handlers;

static size_t measure_backlog(hantab *table)
{
	return count_backlog(table);
}

static void before_fork(void)
{
	uint64_t deadline = os_now() + TIME_FOR_DESTRUCTORS;

	while (workers_hurry(measure_backlog, deadline).sum > 0 && os_now() < deadline)
		os_sleep(TIME_FOR_DESTRUCTORS / 100);
	locks_before_fork();
}

/* It allocates nothing and calls nobody, because other handlers may have yet to run. */
static void after_fork_in_child(void)
{
	locks_after_fork_in_child();
	thread_forget_others();
	rcu_after_fork_in_child();
	grace_after_fork_in_child();
	services_after_fork_in_child();
	workers_after_fork_in_child();
	inherited_after_fork_in_child();
	watchdog_after_fork_in_child();
}

static void install_fork_handlers(void)
{
	has_fork_handlers =
		pthread_atfork(before_fork, locks_after_fork_in_parent, after_fork_in_child) == 0;
}

/*
 * At load time, so that the host's handlers come later, and have their locks before the gate
 * closes. In a static program, another constructor may call the library before this one has run.
 */
__attribute__((constructor)) static void ensure_fork_handlers(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, install_fork_handlers);
}

hantab_status hantab_support_fork(void)
{
	ensure_fork_handlers();
	return has_fork_handlers ? HANTAB_OK : HANTAB_ENOMEM;
}
