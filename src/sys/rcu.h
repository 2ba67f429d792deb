/*
 * Read sections, the wait for them, and an asymmetric fence. Use grace.h for that wait.
 *
 * Sections come from liburcu's "bulletproof" flavour, which registers threads by itself. That makes
 * it the only flavour that a library can share with its host.
 */
#ifndef HANTAB_RCU_H
#define HANTAB_RCU_H

#include "base.h"
#include "sanitizer.h"

INTERNAL void rcu_enter_slowly(void);
INTERNAL void rcu_leave_slowly(void);

HOT_PATH void rcu_enter(void)
{
	if (unlikely(!hantab_inline_try_lock()))
		rcu_enter_slowly();
}

HOT_PATH void rcu_leave(void)
{
	if (unlikely(!hantab_inline_try_unlock()))
		rcu_leave_slowly();
}

/* A section that one function opens and closes. Closing it needs no load, as it saved the count. */
struct section {
	unsigned long *counter;
	unsigned long outer;
};

/* Fails where opening a section needs a call, as it always does under ThreadSanitizer. */
HOT_PATH bool rcu_try_enter(struct section *section)
{
	section->counter = hantab_inline_counter();
	if (unlikely(!section->counter))
		return false;
	/* There is no counter in that case. Saying so lets the compiler drop later tests. */
	if (tsan_is_blind())
		__builtin_unreachable();
	section->outer = hantab_inline_enter(section->counter);
	return true;
}

HOT_PATH void rcu_leave_entered(struct section section)
{
	hantab_inline_leave(section.counter, section.outer);
}

INTERNAL bool rcu_in_section(void);

/* Reads another thread's counter with no ordering, so the answer is only a hint. */
static inline bool rcu_seems_in_section(const unsigned long *counter)
{
	return __atomic_load_n(counter, __ATOMIC_RELAXED) & HANTAB_NESTING_MASK_;
}

/* Is that thread in a section that a grace period under way is waiting for? Also a hint. */
INTERNAL bool rcu_seems_awaited(const unsigned long *counter);

/* Returns once every section that had begun has ended. One thread at a time may call it. */
INTERNAL void rcu_synchronize(void);

/*
 * An asymmetric fence. The light half costs nothing, and the heavy half makes every running thread
 * of the process execute a full fence, with membarrier(2). Together they order as two full fences
 * do. liburcu has registered the process for that call, if the kernel has it.
 */
INTERNAL bool has_heavy_fence(void);
/* Fails only if the host has since forbidden that call. */
INTERNAL bool heavy_fence(void);

HOT_PATH void light_fence(void)
{
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
}

/* Registers the thread with liburcu now, as its first section would. This takes a mutex. */
INTERNAL void rcu_register(void);

INTERNAL void rcu_before_fork(void);
INTERNAL void rcu_after_fork_in_parent(void);
INTERNAL void rcu_after_fork_in_child(void);

#endif
