/*
 * Read sections, the list of threads that have them, and an asymmetric fence. grace.h has the wait
 * for sections.
 *
 * Sections come from liburcu's "bulletproof" flavour, which registers threads by itself. That makes
 * it the only flavour that a library can share with its host.
 */
#ifndef HANTAB_RCU_H
#define HANTAB_RCU_H

#include <sys/types.h>

#include "os.h"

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

INTERNAL void rcu_before_fork(void);
INTERNAL void rcu_after_fork_in_child(void);

/* ---- The list of readers ---- */

/*
 * The threads that read through this library, and the grace period that waits for them. liburcu
 * keeps its own list private. grace.c explains how this one is used.
 *
 * It takes no lock and does not call malloc, because a thread's first section may be in a signal
 * handler.
 */
#ifndef READERS_PER_CHUNK
#define READERS_PER_CHUNK 63
#endif

/*
 * The grace periods' sequence is | count of starts and ends | SYNCHRONIZING | LOCKED |. The
 * thread that sets LOCKED takes the next steps, and owns the plain fields of struct hantab_readers.
 */
#define LOCKED UINT64_C(1)
#define SYNCHRONIZING UINT64_C(2)
#define UNDER_WAY UINT64_C(4)
#define ONE_PERIOD (2 * UNDER_WAY)

/* A thread's place in the list. The next thread to take it inherits the last two members. */
struct known_reader {
	_Alignas(CACHE_LINE) _Atomic(const unsigned long *) counter; /* null only beyond the end */
	_Atomic unsigned long awaited; /* the counter in a section that is waited for, or zero */
	_Atomic pid_t id;
	/* See rcu.c. */
	unsigned long *registration;
	unsigned long own_counter;
};

/* Chunks are never freed, so they can be read with no lock. */
struct reader_chunk {
	_Atomic(struct reader_chunk *) next;
	struct known_reader readers[READERS_PER_CHUNK];
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the gaps keep writers apart */
struct hantab_readers {
	/* See grace.c. */
	_Alignas(CACHE_LINE) _Atomic uint64_t sequence;
	_Atomic uint64_t started_at;
	_Atomic uint64_t next_look;
	struct event ended;
	bool can_poll;
	bool have_left;
	char tsan_token;
	uint32_t late_counts_awaited; /* a bit for each */

	/* See rcu.c. */
	_Alignas(CACHE_LINE) _Atomic uint32_t late_sections[2];
	_Atomic uint32_t current_late_count;

	_Atomic bool is_incomplete; /* some thread could not be listed */
	bool avoids_liburcu;	    /* in a forked child */
	unsigned long idle_counter; /* of a place whose thread has exited */
	struct reader_chunk first_chunk;
};

extern struct hantab_readers hantab_own_readers __attribute__((visibility("hidden")));

/*
 * The dynamic linker may give two copies of the library one hantab_inline_self. Each must then wait
 * for the threads that the other has listed, so both use the list of the copy that defines it.
 */
HOT_PATH struct hantab_readers *all_readers(void)
{
	return hantab_inline_self.readers;
}

typedef bool reader_visitor(struct known_reader *reader, unsigned long count, void *arg);

/*
 * Calls visit with each reader and its counter's value, and returns whether all calls returned
 * true. The caller must be registered with liburcu, which frees the counters once no thread is.
 */
INTERNAL bool readers_visit(reader_visitor *visit, void *arg);

#endif
