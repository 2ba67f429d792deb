/*
 * Short names for C11's atomics, each with its ordering in its name. The library's shared state is
 * accessed through these. The exceptions are liburcu's counters, and the inline paths of the public
 * header, which use the compiler's builtins.
 *
 * No operation needs sequential consistency. The only full fences are in rcu.c.
 */
#ifndef HANTAB_ATOMICS_H
#define HANTAB_ATOMICS_H

#include <ck_backoff.h>
#include <ck_md.h>
#include <ck_pr.h>
#include <stdatomic.h>

#include "sanitizer.h"

/* libatomic would use locks, and no call would then be lock-free or safe in a signal handler. */
__extension__ _Static_assert(__atomic_always_lock_free(sizeof(uint64_t), 0),
			     "libhantab needs lock-free 64-bit atomics: try a later -march");

/* At most 64, because HANTAB_MEMORY_SIZE leaves no room for more padding. */
#define CACHE_LINE (CK_MD_CACHELINE < 64 ? CK_MD_CACHELINE : 64)

/*
 * ThreadSanitizer cannot see the atomics of a library that was not built for it, so in a program
 * that has it, each release and acquire is announced. These macros evaluate word twice.
 */
#define releasing(word, operation) (tsan_announce_release(word), operation)
#define acquiring(word, operation)               \
	__extension__({                          \
		__auto_type result_ = operation; \
		tsan_announce_acquire(word);     \
		result_;                         \
	})

#define load_relaxed(word) atomic_load_explicit(word, memory_order_relaxed)
#define load_acquire(word) acquiring(word, atomic_load_explicit(word, memory_order_acquire))
#define store_relaxed(word, value) atomic_store_explicit(word, value, memory_order_relaxed)
#define store_release(word, value) \
	releasing(word, atomic_store_explicit(word, value, memory_order_release))

#define add_relaxed(word, value) atomic_fetch_add_explicit(word, value, memory_order_relaxed)
#define add_acquire(word, value) \
	acquiring(word, atomic_fetch_add_explicit(word, value, memory_order_acquire))
#define add_release(word, value) \
	releasing(word, atomic_fetch_add_explicit(word, value, memory_order_release))
#define or_relaxed(word, bits) atomic_fetch_or_explicit(word, bits, memory_order_relaxed)
#define and_relaxed(word, bits) atomic_fetch_and_explicit(word, bits, memory_order_relaxed)
#define or_release(word, bits) \
	releasing(word, atomic_fetch_or_explicit(word, bits, memory_order_release))
#define swap_acquire(word, value) \
	acquiring(word, atomic_exchange_explicit(word, value, memory_order_acquire))
#define swap_release(word, value) \
	releasing(word, atomic_exchange_explicit(word, value, memory_order_release))
#define swap_acq_rel(word, value) \
	acquiring(word,           \
		  releasing(word, atomic_exchange_explicit(word, value, memory_order_acq_rel)))

/* Compare-and-swap, in its weak form. A failure updates *seen and orders nothing. */
#define cas_ordered(word, seen, value, success)                                          \
	atomic_compare_exchange_weak_explicit(word, seen, value, memory_order_##success, \
					      memory_order_relaxed)
#define cas_relaxed(word, seen, value) cas_ordered(word, seen, value, relaxed)
#define cas_acquire(word, seen, value) acquiring(word, cas_ordered(word, seen, value, acquire))
#define cas_release(word, seen, value) releasing(word, cas_ordered(word, seen, value, release))
#define cas_acq_rel(word, seen, value) \
	acquiring(word, releasing(word, cas_ordered(word, seen, value, acq_rel)))

/* Concurrency Kit's default delays, 0.4 to 870 microseconds, are too long for these loops. */
#define BACKOFF_START 16U
#define BACKOFF_LIMIT 4096U
#ifndef SPINS_BEFORE_SLEEP
#define SPINS_BEFORE_SLEEP 12
#endif

static inline void back_off(ck_backoff_t *delay)
{
	ck_pr_stall();
	ck_backoff_eb(delay);
	if (*delay > BACKOFF_LIMIT)
		*delay = BACKOFF_LIMIT;
}

/* Starts to fetch a cache line that this thread will soon write. Any address will do. */
static inline void prefetch_to_write(const void *address)
{
	ck_pr_rfo(address);
}

#endif
