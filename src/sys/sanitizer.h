/*
 * Hooks for the sanitizers that the program was linked with, which work whether or not this library
 * was built for them. The references are weak, so an ordinary program pays nothing.
 */
#ifndef HANTAB_SANITIZER_H
#define HANTAB_SANITIZER_H

#include "base.h"

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*) */
extern void __tsan_acquire(void *address) __attribute__((weak));
extern void __tsan_release(void *address) __attribute__((weak));
extern void __asan_poison_memory_region(const volatile void *start, size_t size)
	__attribute__((weak));
extern void __asan_unpoison_memory_region(const volatile void *start, size_t size)
	__attribute__((weak));
extern void __msan_unpoison(const volatile void *start, size_t size) __attribute__((weak));
extern void __msan_unpoison_param(size_t count) __attribute__((weak));
extern void __lsan_do_leak_check(void) __attribute__((weak));
/* NOLINTEND(*-reserved-identifier,cert-dcl*) */

static inline bool tsan_present(void)
{
	return __tsan_acquire != NULL;
}

static inline void tsan_release(void *token)
{
	if (tsan_present())
		__tsan_release(token);
}

static inline void tsan_acquire(void *token)
{
	if (tsan_present())
		__tsan_acquire(token);
}

#ifdef __SANITIZE_THREAD__
#define BUILT_FOR_TSAN
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define BUILT_FOR_TSAN
#endif
#endif

/* Is there a ThreadSanitizer that does not see this library's own atomics? */
#ifdef BUILT_FOR_TSAN
#define tsan_is_blind() false
#else
#define tsan_is_blind() unlikely(__tsan_acquire != NULL)
#endif

/* Macros, because gcc refuses to convert the address of an atomic to a void * argument. */
#define tsan_announce_release(word) \
	(tsan_is_blind() ? __tsan_release((void *)(uintptr_t)(word)) : (void)0)
#define tsan_announce_acquire(word) \
	(tsan_is_blind() ? __tsan_acquire((void *)(uintptr_t)(word)) : (void)0)

/* AddressSanitizer tracks units of this size. Two threads must not poison one unit at once. */
#define ASAN_GRANULE 8U

static inline bool asan_present(void)
{
	return __asan_poison_memory_region != NULL;
}

static inline void asan_poison(const void *start, size_t size)
{
	if (asan_present())
		__asan_poison_memory_region(start, size);
}

static inline void asan_unpoison(const void *start, size_t size)
{
	if (asan_present())
		__asan_unpoison_memory_region(start, size);
}

static inline bool msan_present(void)
{
	return __msan_unpoison != NULL;
}

/*
 * MemorySanitizer does not see this library write, so it is told of whatever a program may read:
 * results, the table's own memory, and the arguments of a callback.
 */
static inline void msan_note_write(const void *start, size_t size)
{
	if (unlikely(msan_present()))
		__msan_unpoison(start, size);
}

static inline void msan_note_arguments(void)
{
	if (unlikely(msan_present()))
		__msan_unpoison_param(3);
}

static inline bool lsan_present(void)
{
	return __lsan_do_leak_check != NULL;
}

#endif
