/*
 * The inline forms of libhantab's hottest calls. Include <hantab.h>; nothing here is for direct
 * use.
 *
 * These layouts are compiled into programs, so a change to one needs a new soname. An inline path
 * acts only below a limit or through a pointer that the library sets, and otherwise calls the
 * exported function.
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

#define HANTAB_LIKELY_(condition) __builtin_expect(!!(condition), 1)
#define HANTAB_UNLIKELY_(condition) __builtin_expect(!!(condition), 0)
#define HANTAB_INLINE_ static inline __attribute__((always_inline, unused))

/*
 * With static TLS a thread-local is reached without a call, but dlopen can fail for lack of room,
 * and on musl always does. Installing this header sets the value that the library was built with.
 */
#ifndef HANTAB_STATIC_TLS_
#ifdef __GLIBC__
#define HANTAB_STATIC_TLS_ 1
#else
#define HANTAB_STATIC_TLS_ 0
#endif
#endif

#if HANTAB_STATIC_TLS_
#define HANTAB_TLS_MODEL_ __attribute__((tls_model("initial-exec")))
#else
#define HANTAB_TLS_MODEL_
#endif

/* The start of every table. Slot i is at pages[i >> page_shift] + i * sizeof(slot). */
struct hantab_inline_table {
	size_t index_limit; /* at most 2^30, and zero for a narrow index */
	const uintptr_t *pages;
	uint32_t page_shift;

	/* The same way to a slot for any layout, tried when the limit above misses. */
	uint32_t any_layout_limit;
	uint32_t index_mask;
	uint32_t index_bits;
};

struct hantab_inline_slot {
	/*
	 * The top half is the handle's bits above its index. The two bits below that are both set
	 * while the entry is live.
	 */
	uint64_t state __attribute__((aligned(8)));
	void *value;
};

struct hantab_readers;

/*
 * A thread's way to its counter in liburcu. A section may begin only while *reader is that counter.
 * If sections must be calls, counter points to a zero.
 */
struct hantab_inline_thread {
	unsigned long *counter;
	unsigned long *const *reader;
	const unsigned long *period;	/* a depth of one, and liburcu's current phase */
	struct hantab_readers *readers; /* the library's list of such threads */
	unsigned long *own_counter;	/* where reader points in a forked child */
};

extern __thread struct hantab_inline_thread hantab_inline_self
	__attribute__((visibility("default"))) HANTAB_TLS_MODEL_;

/*
 * Reads a member of hantab_inline_self. Compilers assume that a function stays on one thread, and
 * keep the address of its thread-locals. A fiber can move between two sections, so sections
 * are inline only where the address can be found anew each time.
 */
#if HANTAB_STATIC_TLS_ && defined(__x86_64__) && defined(__LP64__)
#define HANTAB_INLINE_SECTIONS_ 1
#define HANTAB_READ_SELF_(member, result)                                                                        \
	do {                                                                                                     \
		uintptr_t offset_;                                                                               \
		__asm__("mov{q hantab_inline_self@gottpoff(%%rip), %0| %0, [rip + hantab_inline_self@gottpoff]}" \
			: "=r"(offset_));                                                                        \
		__asm__ __volatile__("mov{q %%fs:%c2(%1), %0| %0, fs:[%1 + %c2]}"                                \
				     : "=r"(result)                                                              \
				     : "r"(offset_),                                                             \
				       "i"(offsetof(struct hantab_inline_thread, member)));                      \
	} while (0)
#elif HANTAB_STATIC_TLS_ && defined(__aarch64__)
#define HANTAB_INLINE_SECTIONS_ 1
#define HANTAB_READ_SELF_(member, result)                                                        \
	do {                                                                                     \
		uintptr_t self_;                                                                 \
		__asm__ __volatile__("mrs %0, tpidr_el0" : "=r"(self_));                         \
		self_ += HANTAB_REINTERPRET_(uintptr_t, &hantab_inline_self) -                   \
			 HANTAB_REINTERPRET_(uintptr_t, __builtin_thread_pointer());             \
		(result) =                                                                       \
			HANTAB_REINTERPRET_(const struct hantab_inline_thread *, self_)->member; \
	} while (0)
#else
#define HANTAB_INLINE_SECTIONS_ 0
#define HANTAB_READ_SELF_(member, result) ((result) = hantab_inline_self.member)
#endif

/* A counter is | outermost sections so far | phase:1 | depth |. liburcu ignores the first part. */
#define HANTAB_NESTING_MASK_ ((1UL << (4 * sizeof(long))) - 1)
#define HANTAB_ONE_SECTION_ (2 * (HANTAB_NESTING_MASK_ + 1))

/* False if the thread's sections need a call. */
HANTAB_INLINE_ bool hantab_inline_counter(unsigned long **counter)
{
	/* liburcu declares that pointer with another type. */
	typedef unsigned long *__attribute__((may_alias)) counter_pointer;
	const counter_pointer *reader;

	HANTAB_READ_SELF_(reader, reader);
	HANTAB_READ_SELF_(counter, *counter);
	return HANTAB_LIKELY_(*reader == *counter);
}

HANTAB_INLINE_ unsigned long hantab_inline_period(void)
{
	const unsigned long *period;

	HANTAB_READ_SELF_(period, period);
	return __atomic_load_n(period, __ATOMIC_RELAXED);
}

/*
 * Only compiler barriers stand around a section: whoever waits for readers makes every running
 * thread execute a full one, with membarrier(2). Returns the counter's new value.
 */
HANTAB_INLINE_ unsigned long hantab_inline_enter(unsigned long *counter)
{
	unsigned long count = __atomic_load_n(counter, __ATOMIC_RELAXED);

	if (HANTAB_UNLIKELY_(count & HANTAB_NESTING_MASK_))
		count++;
	else
		count = (count | (HANTAB_ONE_SECTION_ - 1)) + 1 + hantab_inline_period();
	__atomic_store_n(counter, count, __ATOMIC_RELAXED);
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	return count;
}

HANTAB_INLINE_ void hantab_inline_leave(unsigned long *counter, unsigned long count)
{
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	__atomic_store_n(counter, count - 1, __ATOMIC_RELAXED);
}

HANTAB_INLINE_ bool hantab_inline_try_lock(void)
{
	unsigned long *counter;

	if (!hantab_inline_counter(&counter))
		return false;
	hantab_inline_enter(counter);
	return true;
}

HANTAB_INLINE_ bool hantab_inline_try_unlock(void)
{
	unsigned long *counter;
	unsigned long count;

	HANTAB_READ_SELF_(counter, counter);
	count = __atomic_load_n(counter, __ATOMIC_RELAXED);
	if (HANTAB_UNLIKELY_(!(count & HANTAB_NESTING_MASK_)))
		return false;
	hantab_inline_leave(counter, count);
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

HANTAB_INLINE_ const struct hantab_inline_table *hantab_inline_view(const hantab *table)
{
	return HANTAB_REINTERPRET_(const struct hantab_inline_table *, table);
}

/* It does not see loads in assembly. */
#ifdef __SANITIZE_THREAD__
#define HANTAB_THREAD_SANITIZER_
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define HANTAB_THREAD_SANITIZER_
#endif
#endif

/*
 * Compilers give each atomic load an instruction of its own. On x86-64 any load is an acquire, and
 * folding three into the instructions that use them shortens a get by a tenth.
 */
#if defined(__x86_64__) && defined(__LP64__) && defined(__GCC_ASM_FLAG_OUTPUTS__) && \
	!defined(HANTAB_THREAD_SANITIZER_)
#define HANTAB_FOLDS_LOADS_ 1
#define HANTAB_COMPARE_(condition, result, number, word) \
	__asm__ __volatile__("cmp{q %2, %1| %1, %2}"     \
			     : "=@cc" condition(result)  \
			     : "r"(number), "m"(word)    \
			     : "memory")
#else
#define HANTAB_FOLDS_LOADS_ 0
#endif

/* The orderings from here on are those of the library's own lookup, and are explained there. */
HANTAB_INLINE_ const struct hantab_inline_slot *
hantab_inline_slot_in_pages(const struct hantab_inline_table *view, size_t index)
{
	const uintptr_t *pages = __atomic_load_n(&view->pages, __ATOMIC_ACQUIRE);
	const uintptr_t *page = &pages[index >> view->page_shift];
	uintptr_t slot = index * sizeof(struct hantab_inline_slot);

#if HANTAB_FOLDS_LOADS_
	__asm__ __volatile__("add{q %1, %0| %0, %1}" : "+r"(slot) : "m"(*page) : "cc", "memory");
#else
	slot += __atomic_load_n(page, __ATOMIC_ACQUIRE);
#endif
	return HANTAB_REINTERPRET_(const struct hantab_inline_slot *, slot);
}

HANTAB_INLINE_ bool hantab_inline_locate(const struct hantab_inline_table *view, uint64_t index,
					 const struct hantab_inline_slot **slot)
{
	bool is_beyond;

#if HANTAB_FOLDS_LOADS_
	HANTAB_COMPARE_("ae", is_beyond, index, view->index_limit);
#else
	is_beyond = index >= __atomic_load_n(&view->index_limit, __ATOMIC_ACQUIRE);
#endif
	if (HANTAB_UNLIKELY_(is_beyond))
		return false;
	*slot = hantab_inline_slot_in_pages(view, HANTAB_CONVERT_(size_t, index));
	return true;
}

HANTAB_INLINE_ bool hantab_inline_locate_any(const struct hantab_inline_table *view, uint64_t index,
					     const struct hantab_inline_slot **slot)
{
	if (HANTAB_UNLIKELY_(index >= __atomic_load_n(&view->any_layout_limit, __ATOMIC_ACQUIRE)))
		return false;
	*slot = hantab_inline_slot_in_pages(view, HANTAB_CONVERT_(size_t, index));
	return true;
}

HANTAB_INLINE_ bool hantab_inline_is_live(uint64_t state)
{
	return HANTAB_CONVERT_(uint32_t, state) >= UINT32_C(3) << 30;
}

/* False if the slot has changed since it had this state. */
HANTAB_INLINE_ bool hantab_inline_read_value(const struct hantab_inline_slot *slot, uint64_t state,
					     void **value)
{
	bool is_same;

	*value = __atomic_load_n(&slot->value, __ATOMIC_ACQUIRE);
#if HANTAB_FOLDS_LOADS_
	HANTAB_COMPARE_("e", is_same, state, slot->state);
#else
	is_same = __atomic_load_n(&slot->state, __ATOMIC_RELAXED) == state;
#endif
	return is_same;
}

HANTAB_INLINE_ uint64_t hantab_inline_state(const struct hantab_inline_slot *slot)
{
	return __atomic_load_n(&slot->state, __ATOMIC_ACQUIRE);
}

HANTAB_INLINE_ void *hantab_inline_get(const hantab *table, hantab_handle handle)
{
	/* In place of a test for null, which compilers would not move out of a loop. */
	static const struct hantab_inline_table empty = { 0, HANTAB_NULL_, 0, 0, 0, 0 };
	const struct hantab_inline_table *view = table ? hantab_inline_view(table) : &empty;
	const struct hantab_inline_slot *slot;
	uint64_t state;
	void *value;

	if (HANTAB_LIKELY_(hantab_inline_locate(view, HANTAB_CONVERT_(uint32_t, handle), &slot))) {
		state = hantab_inline_state(slot);
		/* The index is below 2^30, so this tests the top half and both live bits. */
		if (HANTAB_UNLIKELY_((state ^ (handle + (UINT64_C(3) << 30))) >= UINT64_C(1) << 30))
			return HANTAB_NULL_;
	} else if (hantab_inline_locate_any(view, handle & view->index_mask, &slot)) {
		state = hantab_inline_state(slot);
		if (HANTAB_UNLIKELY_(state >> 32 != handle >> view->index_bits) ||
		    HANTAB_UNLIKELY_(!hantab_inline_is_live(state)))
			return HANTAB_NULL_;
	} else {
		return (hantab_get)(table, handle);
	}
	if (HANTAB_UNLIKELY_(!hantab_inline_read_value(slot, state, &value)))
		return (hantab_get)(table, handle);
	return value;
}

/*
 * Through a copy, so that the caller's cursor can stay in registers. The copy leaves out the
 * cursor's handle and value, so that a loop that uses no handles need not compute them.
 */
HANTAB_INLINE_ bool hantab_inline_call_next(const hantab *table, hantab_cursor *cursor)
{
	hantab_cursor copy = { 0, HANTAB_NULL_, cursor->position };
	bool found = (hantab_next)(table, &copy);

	*cursor = copy;
	return found;
}

/*
 * Steps over short gaps, and leaves long ones to the library. A cursor's position is
 * | end of the walk:32 | next index:32 |, and zero until the library has taken the first step.
 */
HANTAB_INLINE_ bool hantab_inline_next(const hantab *table, hantab_cursor *cursor)
{
	const struct hantab_inline_table *view = hantab_inline_view(table);
	const struct hantab_inline_slot *slot;
	uint64_t index;
	uint64_t state;
	void *value;

	if (HANTAB_UNLIKELY_(!cursor) || HANTAB_UNLIKELY_(!table))
		return false;
	for (;;) {
		index = HANTAB_CONVERT_(uint32_t, cursor->position);
		if (HANTAB_UNLIKELY_(index >= cursor->position >> 32) ||
		    HANTAB_UNLIKELY_(!hantab_inline_locate_any(view, index, &slot)))
			return hantab_inline_call_next(table, cursor);
		state = hantab_inline_state(slot);
		if (HANTAB_LIKELY_(hantab_inline_is_live(state)))
			break;
		if (++cursor->position % 8 == 0)
			return hantab_inline_call_next(table, cursor);
	}
	if (HANTAB_UNLIKELY_(!hantab_inline_read_value(slot, state, &value)))
		return hantab_inline_call_next(table, cursor);
	cursor->handle = state >> 32 << view->index_bits | index;
	cursor->value = value;
	cursor->position++;
	return true;
}

/* The section keeps a page in place, so the scan points straight into the one that it is on. */
HANTAB_INLINE_ bool hantab_inline_scan_next(const hantab *table, hantab_scan *scan)
{
	hantab_scan copy;
	bool found;

	if (HANTAB_UNLIKELY_(!scan))
		return false;
	while (HANTAB_LIKELY_(scan->slot_ != scan->end_)) {
		const struct hantab_inline_slot *slot = scan->slot_;
		uint64_t state = hantab_inline_state(slot);
		uint32_t left = HANTAB_CONVERT_(uint32_t, scan->end_ - slot);
		void *value;

		if (HANTAB_UNLIKELY_(!hantab_inline_is_live(state))) {
			scan->slot_++;
			if (left % 8 == 0)
				break;
			continue;
		}
		if (HANTAB_UNLIKELY_(!hantab_inline_read_value(slot, state, &value)))
			break;
		scan->handle = state >> 32 << scan->index_bits_ | (scan->end_index_ - left);
		scan->value = value;
		scan->slot_++;
		return true;
	}
	/* As in hantab_inline_call_next. */
	copy = *scan;
	copy.handle = 0;
	copy.value = HANTAB_NULL_;
	found = (hantab_scan_next)(table, &copy);
	*scan = copy;
	return found;
}

/* Inline, because the library cannot tell MemorySanitizer of a struct that it returns. */
HANTAB_INLINE_ hantab_cursor hantab_inline_cursor_range(uint64_t first, uint64_t end)
{
	/* An empty range is not zero, which stands for the whole table. */
	hantab_cursor cursor = { 0, HANTAB_NULL_, UINT64_MAX };

	if (end > UINT32_MAX)
		end = UINT32_MAX;
	if (first < end)
		cursor.position = end << 32 | first;
	return cursor;
}

HANTAB_INLINE_ hantab_scan hantab_inline_scan_range(uint64_t first, uint64_t end)
{
	uint64_t position = hantab_inline_cursor_range(first, end).position;
	hantab_scan scan = { 0, HANTAB_NULL_, HANTAB_NULL_, HANTAB_NULL_, 0, 0, 0 };

	scan.end_index_ = HANTAB_CONVERT_(uint32_t, position);
	scan.limit_ = HANTAB_CONVERT_(uint32_t, position >> 32);
	return scan;
}

#ifdef __cplusplus
}
#endif

#endif
