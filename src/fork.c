#include "fork.h"

#include "os.h"
#include "rcu.h"
#include "reclaimer.h"
#include "thread.h"

static bool installed;

void fork_hold_off(void)
{
	/* First, because a thread's first section takes a lock that a waiting fork holds. */
	rcu_register();
	os_gate_enter();
}

void fork_allow(void)
{
	os_gate_leave();
}

/* liburcu before the gate: it waits for readers, and one may be about to hold fork off. */
static void before_fork(void)
{
	reclaimer_hold_off_start();
	rcu_before_fork();
	os_gate_close();
	reclaimer_before_fork();
}

static void after_fork_in_parent(void)
{
	reclaimer_after_fork_in_parent();
	os_gate_open();
	rcu_after_fork_in_parent();
}

static void after_fork_in_child(void)
{
	/* The fork may have come before the installing thread could note it. */
	installed = true;
	os_forget_locks();
	thread_forget_others();
	rcu_after_fork_in_child();
	reclaimer_after_fork_in_child();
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
