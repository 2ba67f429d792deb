#include "rcu.h"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <urcu/urcu-bp.h>
/* For the types of its variables, which are part of its ABI. None of its inline code is used. */
#include <urcu/static/urcu-bp.h>

#include "atomics.h"
#include "readers.h"
#include "sanitizer.h"
#include "thread.h"

#define IS_COUNTER(word) __builtin_types_compatible_p(__typeof__(word), unsigned long)
_Static_assert(IS_COUNTER(urcu_bp_reader->ctr) && IS_COUNTER(urcu_bp_gp.ctr) &&
		       offsetof(struct urcu_bp_reader, ctr) == 0 && URCU_BP_GP_COUNT == 1 &&
		       URCU_BP_GP_CTR_NEST_MASK == HANTAB_NESTING_MASK_ &&
		       2 * URCU_BP_GP_CTR_PHASE == HANTAB_ONE_SECTION_,
	       "this liburcu counts read sections in a way that libhantab does not know");

/*
 * An exiting thread leaves both lists of readers, but later hooks and signal handlers may still
 * open sections. Registering again could deadlock, since a signal can arrive while liburcu's hook
 * holds its lock. So these late sections are counted apart, and a grace period waits for them too.
 *
 * There are two counts, and new sections use the current one. A grace period must see each at zero,
 * and sends new sections to the other meanwhile, so that a stream of them cannot hold it up.
 */
static FAST_THREAD_LOCAL uint32_t own_late_count;
static FAST_THREAD_LOCAL uint32_t own_late_sections;
/* Null until the thread has registered. */
static FAST_THREAD_LOCAL unsigned long *listed_counter;

/*
 * Null once liburcu's exit hook has run. The struct starts with its counter, which is not read as a
 * member, because liburcu 0.13 does not align the struct as its type says.
 */
static unsigned long *own_counter(void)
{
	return (void *)urcu_bp_reader;
}

bool has_heavy_fence(void)
{
	return urcu_bp_has_sys_membarrier;
}

bool heavy_fence(void)
{
	if (has_heavy_fence())
		return syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) == 0;
	ck_pr_fence_memory();
	return true;
}

/* What a section needs besides its light fences. */
static void fence_unless_heavy(void)
{
	if (!has_heavy_fence())
		ck_pr_fence_memory();
}

void rcu_register(void)
{
	if (likely(listed_counter))
		return;
	urcu_bp_register_thread();
	hantab_inline_self.period = &urcu_bp_gp.ctr;
	thread_add_reader(own_counter());
	/* As at the start of a section, since the thread may be inside one of liburcu's own. */
	light_fence();
	fence_unless_heavy();
	/* A signal handler that comes before this lists the thread again, which does no harm. */
	listed_counter = own_counter();
	if (!has_heavy_fence() || tsan_present() || msan_present() || this_thread()->is_exiting)
		return;
	hantab_inline_self.reader = (unsigned long *const *)(void *)&urcu_bp_reader;
	hantab_inline_self.counter = listed_counter;
}

bool rcu_is_usable(void)
{
	rcu_register();
	return !has_heavy_fence() || syscall(SYS_membarrier, MEMBARRIER_CMD_QUERY, 0, 0) >= 0;
}

bool rcu_is_registered(void)
{
	return listed_counter;
}

SLOW_PATH void rcu_enter_slowly(void)
{
	struct hantab_readers *readers = all_readers();

	rcu_register();
	if (own_counter() != listed_counter)
		thread_begin_exit();
	if (likely(!this_thread()->is_exiting)) {
		hantab_inline_enter(own_counter());
		fence_unless_heavy();
		return;
	}
	if (own_late_sections == 0)
		own_late_count = load_relaxed(&readers->current_late_count);
	own_late_sections++;
	/* From here on a signal handler's section leaves own_late_count alone. */
	light_fence();
	add_relaxed(&readers->late_sections[own_late_count], 1);
	/* Pairs with a grace period's first fence: it sees our count, or we see its removals. */
	ck_pr_fence_memory();
}

SLOW_PATH void rcu_leave_slowly(void)
{
	/* An unlock too many would wrap the counter, and stall every grace period for good. */
	if (!rcu_in_section())
		return;
	tsan_release(&all_readers()->tsan_token);
	if (likely(own_late_sections == 0)) {
		fence_unless_heavy();
		hantab_inline_leave(own_counter(),
				    __atomic_load_n(own_counter(), __ATOMIC_RELAXED));
		return;
	}
	/* Release, for late_sections_have_ended. */
	add_release(&all_readers()->late_sections[own_late_count], UINT32_MAX);
	light_fence();
	own_late_sections--;
}

bool rcu_in_section(void)
{
	unsigned long *counter;

	if (hantab_inline_counter(&counter))
		return __atomic_load_n(counter, __ATOMIC_RELAXED) & HANTAB_NESTING_MASK_;
	rcu_register();
	return own_late_sections > 0 ||
	       (own_counter() &&
		__atomic_load_n(own_counter(), __ATOMIC_RELAXED) & HANTAB_NESTING_MASK_);
}

void rcu_synchronize(void)
{
	urcu_bp_synchronize_rcu();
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
