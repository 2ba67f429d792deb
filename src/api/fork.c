/* hantab_support_fork, and the handlers that it installs. sys/lock.h explains the approach. */
#include "../reclaim/worker.h"
#include "../sys/lock.h"
#include "../sys/rcu.h"
#include "../sys/thread.h"

static bool installed;

/* liburcu's handler waits for readers, and a reader may need the fork lock. So it goes first. */
static void before_fork(void)
{
	worker_block_start();
	rcu_before_fork();
	locks_before_fork();
	worker_before_fork();
}

static void after_fork_in_parent(void)
{
	worker_after_fork_in_parent();
	locks_after_fork_in_parent();
	rcu_after_fork_in_parent();
}

static void after_fork_in_child(void)
{
	/* The fork may have come before the installing thread could set this. */
	installed = true;
	locks_after_fork_in_child();
	thread_forget_others();
	rcu_after_fork_in_child();
	worker_after_fork_in_child();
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
