/*
 * The inline forms of libhantab's hottest calls. Include <hantab.h>; nothing here is for direct
 * use.
 *
 * These layouts are compiled into programs, so they are frozen. But an inline path only ever says
 * yes: on anything unexpected it calls the exported function. A later release can therefore leave
 * index_limit zero and reader null, and change everything else.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef HANTAB_H
#include "hantab.h"
#endif

#ifndef HANTAB_INLINE_H
#define HANTAB_INLINE_H

#ifdef __cplusplus
#define HANTAB_REINTERPRET_(type, value) reinterpret_cast<type>(value)
extern "C" {
#else
#define HANTAB_REINTERPRET_(type, value) ((type)(value))
#endif

#define HANTAB_UNLIKELY_(condition) __builtin_expect(!!(condition), 0)
#define HANTAB_INLINE_ static inline __attribute__((always_inline, unused))

/* The start of every table. */
struct hantab_inline_table {
	uint32_t index_limit; /* at most 2^30; zero unless handles are 32 + 32 bits */
	uint32_t page_shift;
	const uintptr_t *pages; /* slot i is at pages[i >> page_shift] + i * sizeof(slot) */
};

struct hantab_inline_slot {
	/* The top half of the handle, then two bits that are both set while the entry is live. */
	uint64_t state __attribute__((aligned(8)));
	void *value;
};

/* A thread's way to its nesting counter in liburcu. Either step is null if there is none. */
struct hantab_inline_thread {
	unsigned long *const *reader;
	const unsigned long *period; /* what the counter starts from in an outermost section */
};

extern __thread struct hantab_inline_thread hantab_inline_self
	__attribute__((visibility("default"), tls_model("initial-exec")));

#define HANTAB_NESTING_MASK_ ((1UL << (4 * sizeof(long))) - 1)

/*
 * Only compiler barriers stand around a section: whoever waits for readers makes every running
 * thread execute a full one, with membarrier(2).
 */
HANTAB_INLINE_ bool hantab_inline_try_lock(void)
{
	unsigned long *const *reader = hantab_inline_self.reader;
	unsigned long *counter;
	unsigned long count;

	if (HANTAB_UNLIKELY_(!reader))
		return false;
	counter = *reader;
	if (HANTAB_UNLIKELY_(!counter))
		return false;
	count = __atomic_load_n(counter, __ATOMIC_RELAXED);
	if (HANTAB_UNLIKELY_(count & HANTAB_NESTING_MASK_))
		count++;
	else
		count = __atomic_load_n(hantab_inline_self.period, __ATOMIC_RELAXED);
	__atomic_store_n(counter, count, __ATOMIC_RELAXED);
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	return true;
}

HANTAB_INLINE_ bool hantab_inline_try_unlock(void)
{
	unsigned long *const *reader = hantab_inline_self.reader;
	unsigned long *counter;
	unsigned long count;

	if (HANTAB_UNLIKELY_(!reader))
		return false;
	counter = *reader;
	if (HANTAB_UNLIKELY_(!counter))
		return false;
	count = __atomic_load_n(counter, __ATOMIC_RELAXED);
	if (HANTAB_UNLIKELY_(!(count & HANTAB_NESTING_MASK_)))
		return false;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	__atomic_store_n(counter, count - 1, __ATOMIC_RELAXED);
	return true;
}

HANTAB_INLINE_ void hantab_inline_read_lock(void)
{
	if (HANTAB_UNLIKELY_(!hantab_inline_try_lock()))
		(hantab_read_lock)();
}

HANTAB_INLINE_ void hantab_inline_read_unlock(void)
{
	if (HANTAB_UNLIKELY_(!hantab_inline_try_unlock()))
		(hantab_read_unlock)();
}

/* The orderings are those of the library's own lookup, and are explained there. */
HANTAB_INLINE_ void *hantab_inline_get(const hantab *table, hantab_handle handle)
{
	const struct hantab_inline_table *view =
		HANTAB_REINTERPRET_(const struct hantab_inline_table *, table);
	size_t index = HANTAB_CONVERT_(uint32_t, handle);
	const struct hantab_inline_slot *slot;
	const uintptr_t *pages;
	uintptr_t page;
	uint64_t state;
	void *value;

	if (HANTAB_UNLIKELY_(!view ||
			     index >= __atomic_load_n(&view->index_limit, __ATOMIC_ACQUIRE)))
		return (hantab_get)(table, handle);
	pages = __atomic_load_n(&view->pages, __ATOMIC_ACQUIRE);
	page = __atomic_load_n(&pages[index >> view->page_shift], __ATOMIC_ACQUIRE);
	slot = HANTAB_REINTERPRET_(const struct hantab_inline_slot *, page + index * sizeof *slot);

	state = __atomic_load_n(&slot->state, __ATOMIC_ACQUIRE);
	value = __atomic_load_n(&slot->value, __ATOMIC_ACQUIRE);
	if (HANTAB_UNLIKELY_((state ^ handle) >> 30 != 3 ||
			     __atomic_load_n(&slot->state, __ATOMIC_RELAXED) != state))
		return (hantab_get)(table, handle);
	return value;
}

#ifdef __cplusplus
}
#endif

#endif
