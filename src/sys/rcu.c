#include "rcu.h"

#include <urcu/config.h>
#include <urcu/urcu-bp.h>

#include "atomics.h"
#include "config.h"
#include "os.h"
#include "sanitizer.h"

static unsigned long *const no_counter;
FAST_THREAD_LOCAL struct hantab_inline_thread hantab_inline_self = { .reader = &no_counter };

/*
 * ThreadSanitizer cannot see into liburcu, so it is told the one edge that a grace period gives:
 * from the end of a section to the end of the wait. An edge into sections would hide real races.
 */
static char grace_token;

/*
 * liburcu unregisters a thread in an exit hook, but later hooks and signal handlers may still open
 * sections. Registering again could deadlock, since a signal can arrive while liburcu's hook holds
 * its lock. So these late sections are counted here, and a grace period waits for them too.
 */
static _Atomic uint32_t late_sections;
static FAST_THREAD_LOCAL uint32_t own_late_sections;
static FAST_THREAD_LOCAL bool has_registered;

#ifdef HAVE_URCU_COUNTER_LAYOUT
/* Part of liburcu's ABI. configure has checked that each struct starts with its counter. */
extern __thread unsigned long *urcu_bp_reader;
extern unsigned long urcu_bp_gp;
#ifdef CONFIG_RCU_FORCE_SYS_MEMBARRIER
static const int urcu_bp_has_sys_membarrier = 1;
#else
extern int urcu_bp_has_sys_membarrier;
#endif

/* liburcu clears its pointer when the thread exits, which also closes the inline path. */
static bool is_exiting(void)
{
	return has_registered && !urcu_bp_reader;
}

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
static bool is_exiting(void)
{
	return false;
}

static void open_inline_sections(void)
{
}
#endif

void rcu_register(void)
{
	if (likely(has_registered))
		return;
	urcu_bp_register_thread();
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	has_registered = true;
	open_inline_sections();
}

SLOW_PATH void rcu_enter_slowly(void)
{
	rcu_register();
	if (likely(!is_exiting())) {
		urcu_bp_read_lock();
		return;
	}
	own_late_sections++;
	add_relaxed(&late_sections, 1);
	/*
	 * Pairs with the fence in rcu_wait_for_readers: it sees our count, or we see its removals.
	 */
	ck_pr_fence_memory();
}

SLOW_PATH void rcu_leave_slowly(void)
{
	/* An unlock too many would wrap the counter, and stall every grace period for good. */
	if (!rcu_in_section())
		return;
	tsan_release(&grace_token);
	if (likely(own_late_sections == 0)) {
		urcu_bp_read_unlock();
		return;
	}
	/* Release, for rcu_wait_for_readers. */
	add_release(&late_sections, UINT32_MAX);
	own_late_sections--;
}

bool rcu_in_section(void)
{
	rcu_register();
	return own_late_sections > 0 || (!is_exiting() && urcu_bp_read_ongoing());
}

void rcu_wait_for_readers(void)
{
	urcu_bp_synchronize_rcu();
	ck_pr_fence_memory();
	while (load_acquire(&late_sections) > 0)
		os_sleep(MILLISECOND);
	tsan_acquire(&grace_token);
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
	store_relaxed(&late_sections, 0);
	urcu_bp_after_fork_child();
}
