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
	unsigned long count;
};

/* Fails where opening a section needs a call, as it always does under ThreadSanitizer. */
HOT_PATH bool rcu_try_enter(struct section *section)
{
	if (!hantab_inline_counter(&section->counter))
		return false;
	/* That path is closed in that case. Saying so lets the compiler drop later tests. */
	if (tsan_is_blind())
		__builtin_unreachable();
	section->count = hantab_inline_enter(section->counter);
	return true;
}

HOT_PATH void rcu_leave_entered(struct section section)
{
	hantab_inline_leave(section.counter, section.count);
}

INTERNAL bool rcu_in_section(void);

/*
 * liburcu's own wait. It knows threads that have never called this library, but no late section. In
 * a child that avoids liburcu it does nothing.
 */
INTERNAL void rcu_synchronize(void);

/*
 * An asymmetric fence. The light half costs nothing, and the heavy half makes every running thread
 * of the process execute a full fence, with membarrier(2). Together they order as two full fences
 * do. liburcu has registered the process for that call, if the kernel has it.
 */
INTERNAL bool has_heavy_fence(void);
/* Without that call it is one full fence, as sections then have. Fails if a filter denies it. */
INTERNAL bool heavy_fence(void);

HOT_PATH void light_fence(void)
{
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
}

/* Registers and lists the thread now, as its first section would. This may take a mutex. */
INTERNAL void rcu_register(void);
INTERNAL bool rcu_is_registered(void);
/* False if liburcu would abort in its next wait, because a filter has denied membarrier(2). */
INTERNAL bool rcu_is_usable(void);

INTERNAL void rcu_after_fork_in_child(void);

#endif
