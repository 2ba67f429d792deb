/* hantab_support_fork, and the handlers that it installs. sys/lock.h explains the approach. */
#include "../reclaim/worker.h"
#include "../sys/grace.h"
#include "../sys/lock.h"
#include "../sys/rcu.h"
#include "../sys/service.h"
#include "../sys/thread.h"
#include "watchdog.h"

static bool installed;

/* liburcu's handler waits for readers, and a reader may need the fork lock. So it goes first. */
static void before_fork(void)
{
	services_before_fork();
	rcu_before_fork();
	locks_before_fork();
	workers_before_fork();
	watchdog_before_fork();
}

static void after_fork_in_parent(void)
{
	watchdog_after_fork_in_parent();
	workers_after_fork_in_parent();
	locks_after_fork_in_parent();
	rcu_after_fork_in_parent();
	services_after_fork_in_parent();
}

static void after_fork_in_child(void)
{
	/* The fork may have come before the installing thread could set this. */
	installed = true;
	locks_after_fork_in_child();
	thread_forget_others();
	rcu_after_fork_in_child();
	grace_after_fork_in_child();
	services_after_fork_in_child();
	workers_after_fork_in_child();
	watchdog_after_fork_in_child();
}

hantab_status hantab_support_fork(void)
{
	static struct mutex lock = MUTEX_INITIALIZER;
	bool succeeded;

	mutex_lock(&lock);
	if (!installed)
		installed =
			pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) == 0;
	succeeded = installed;
	mutex_unlock(&lock);
	return succeeded ? HANTAB_OK : HANTAB_ENOMEM;
}
