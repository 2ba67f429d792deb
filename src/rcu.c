/* The only part that knows liburcu. */
#include "rcu.h"

#include <urcu/config.h>
#include <urcu/urcu-bp.h>

#include "config.h"
#include "sanitizer.h"

FAST_THREAD_LOCAL struct hantab_inline_thread hantab_inline_self;

/*
 * ThreadSanitizer cannot see into liburcu, so it is told the one edge that a grace period gives:
 * from the end of a section to the end of the wait. An edge into sections would hide real races.
 */
static char grace_token;

#ifdef HAVE_URCU_COUNTER_LAYOUT
/* Part of liburcu's ABI. configure has checked that each struct starts with its counter. */
extern __thread unsigned long *urcu_bp_reader;
extern unsigned long urcu_bp_gp;
#ifdef CONFIG_RCU_FORCE_SYS_MEMBARRIER
static const int urcu_bp_has_sys_membarrier = 1;
#else
extern int urcu_bp_has_sys_membarrier;
#endif

/* liburcu clears its pointer when the thread exits, which closes the inline path again. */
static void open_inline_sections(void)
{
	if (!urcu_bp_has_sys_membarrier || tsan_present())
		return;
	hantab_inline_self.period = &urcu_bp_gp;
	/* A signal handler must not find the reader without the period. */
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	hantab_inline_self.reader = &urcu_bp_reader;
}
#else
static void open_inline_sections(void)
{
}
#endif

SLOW_PATH void rcu_enter_slowly(void)
{
	urcu_bp_read_lock();
	open_inline_sections();
}

SLOW_PATH void rcu_leave_slowly(void)
{
	/* An unlock too many would wrap the counter, and stall every grace period for good. */
	if (!rcu_in_section())
		return;
	tsan_release(&grace_token);
	urcu_bp_read_unlock();
}

bool rcu_in_section(void)
{
	return urcu_bp_read_ongoing() != 0;
}

void rcu_wait_for_readers(void)
{
	urcu_bp_synchronize_rcu();
	tsan_acquire(&grace_token);
}

void rcu_register(void)
{
	urcu_bp_register_thread();
}

void rcu_before_fork(void)
{
	urcu_bp_before_fork();
}

void rcu_after_fork_in_parent(void)
{
	urcu_bp_after_fork_parent();
}

void rcu_after_fork_in_child(void)
{
	urcu_bp_after_fork_child();
}
