/* What every part of the library starts from. */
#ifndef HANTAB_INTERNAL_H
#define HANTAB_INTERNAL_H

/* The library defines the functions that the inline forms' macros would hide. */
#ifndef HANTAB_NO_INLINE
#define HANTAB_NO_INLINE
#endif
#include <hantab.h>
#include <hantab_inline.h>

/* A function that one part offers to the others. Static when hantab.c builds them as one unit. */
#ifndef INTERNAL
#define INTERNAL
#endif

/* On definitions too, or gcc makes each use call the dynamic linker, which may allocate. */
#define FAST_THREAD_LOCAL __attribute__((tls_model("initial-exec"))) __thread

#define HOT_PATH static inline __attribute__((always_inline, unused))
#define SLOW_PATH __attribute__((noinline))
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

/* Ends a list of slots. This is why a table has at most 2^32 - 1 of them. */
#define NO_INDEX UINT32_MAX

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

/* align is a power of two. */
static inline uint64_t round_up(uint64_t size, uint64_t align)
{
	return (size + align - 1) & ~(align - 1);
}

#endif
