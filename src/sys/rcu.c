#include "rcu.h"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <urcu/config.h>
#include <urcu/urcu-bp.h>

#include "atomics.h"
#include "os.h"
#include "sanitizer.h"
#include "thread.h"

static unsigned long *const no_counter;
/* "used", because link-time optimisation cannot see the header's assembly refer to it. */
__attribute__((used))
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
 *
 * There are two counts, and new sections use the current one. A grace period waits for a count only
 * while it is not current, so a stream of late sections cannot keep it from reaching zero.
 */
static _Atomic uint32_t late_sections[2];
static _Atomic uint32_t current_late_count;
static FAST_THREAD_LOCAL uint32_t own_late_count;
static FAST_THREAD_LOCAL uint32_t own_late_sections;
static FAST_THREAD_LOCAL bool has_registered;

/* Sections update liburcu's counter in place, where its reader is a plain thread-local. */
#ifdef CONFIG_RCU_TLS
/* For the types of its variables, which are part of its ABI. None of its inline code is used. */
#include <urcu/static/urcu-bp.h>

#define IS_COUNTER(word) __builtin_types_compatible_p(__typeof__(word), unsigned long)
_Static_assert(IS_COUNTER(urcu_bp_reader->ctr) && IS_COUNTER(urcu_bp_gp.ctr) &&
		       offsetof(struct urcu_bp_reader, ctr) == 0 && URCU_BP_GP_COUNT == 1 &&
		       URCU_BP_GP_CTR_NEST_MASK == HANTAB_NESTING_MASK_,
	       "this liburcu counts read sections in a way that libhantab does not know");

/* liburcu clears its pointer when the thread exits, which also closes the inline path. */
static bool is_exiting(void)
{
	return has_registered && !urcu_bp_reader;
}

bool has_heavy_fence(void)
{
	return urcu_bp_has_sys_membarrier;
}

/* A section copies the phase bit when it opens, and a grace period flips it. */
bool rcu_seems_awaited(const unsigned long *counter)
{
	unsigned long count = __atomic_load_n(counter, __ATOMIC_RELAXED);
	unsigned long period = __atomic_load_n(&urcu_bp_gp.ctr, __ATOMIC_RELAXED);

	return (count & HANTAB_NESTING_MASK_) && ((count ^ period) & (HANTAB_NESTING_MASK_ + 1));
}

static void use_reader_counter(void)
{
	/*
	 * The struct starts with its counter. It is not read as a member, because liburcu 0.13
	 * does not align the struct as its type says.
	 */
	thread_add_reader((const void *)urcu_bp_reader);
	if (!urcu_bp_has_sys_membarrier || tsan_present() || msan_present())
		return;
	hantab_inline_self.period = &urcu_bp_gp.ctr;
	/* A signal handler must not find the reader without the period. */
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	hantab_inline_self.reader = (unsigned long *const *)(void *)&urcu_bp_reader;
}
#else
static bool is_exiting(void)
{
	return false;
}

bool has_heavy_fence(void)
{
	return false;
}

bool rcu_seems_awaited(const unsigned long *counter)
{
	(void)counter;
	return false;
}

static void use_reader_counter(void)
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
	use_reader_counter();
}

SLOW_PATH void rcu_enter_slowly(void)
{
	rcu_register();
	if (likely(!is_exiting())) {
		urcu_bp_read_lock();
		return;
	}
	if (own_late_sections == 0)
		own_late_count = load_relaxed(&current_late_count);
	own_late_sections++;
	/* From here on a signal handler's section leaves own_late_count alone. */
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	add_relaxed(&late_sections[own_late_count], 1);
	/*
	 * Pairs with the fence in rcu_synchronize: it sees our count, or we see its removals.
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
	/* Release, for wait_for_late_sections. */
	add_release(&late_sections[own_late_count], UINT32_MAX);
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	own_late_sections--;
}

bool rcu_in_section(void)
{
	rcu_register();
	return own_late_sections > 0 || (!is_exiting() && urcu_bp_read_ongoing());
}

static void wait_for_late_sections(uint32_t count)
{
	while (load_acquire(&late_sections[count]) > 0)
		os_sleep(MILLISECOND);
}

void rcu_synchronize(void)
{
	uint32_t current = load_relaxed(&current_late_count);

	urcu_bp_synchronize_rcu();
	ck_pr_fence_memory();
	/* A section may have chosen its count just before the last grace period changed over. */
	wait_for_late_sections(!current);
	store_relaxed(&current_late_count, !current);
	wait_for_late_sections(current);
	tsan_acquire(&grace_token);
}

bool heavy_fence(void)
{
	ASSERT(has_heavy_fence());
	return syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) == 0;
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
	store_relaxed(&late_sections[0], 0);
	store_relaxed(&late_sections[1], 0);
	urcu_bp_after_fork_child();
}
