/* Definitions that every file of the library uses. */
#ifndef HANTAB_BASE_H
#define HANTAB_BASE_H

/* The library defines the functions that the public header would turn into inline calls. */
#ifndef HANTAB_NO_INLINE
#define HANTAB_NO_INLINE
#endif
#include <hantab.h>
#include <hantab_inline.h>

/* Marks a function that other files may call. hantab.c makes it static. */
#ifndef INTERNAL
#define INTERNAL
#endif

/* gcc needs the model on a definition as well as on its declaration. */
#define FAST_THREAD_LOCAL HANTAB_TLS_MODEL_ __thread

#define HOT_PATH static inline __attribute__((always_inline, unused))
#define SLOW_PATH __attribute__((noinline))
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

/* A static probe, for perf, bpftrace and gdb. Unused it is one nop, but keep it off fast paths. */
#if __has_include(<sys/sdt.h>)
#include <sys/sdt.h>
#ifdef __clang__
/* For that header's macros. */
#pragma clang diagnostic ignored "-Wgnu-zero-variadic-macro-arguments"
#endif
#define PROBE(name, first, second) DTRACE_PROBE2(hantab, name, first, second)
#else
#define PROBE(name, first, second) ((void)(first), (void)(second))
#endif

/*
 * ASSERT states an invariant of the library's own logic; a caller's mistake gets a status instead.
 * Only tests and stress runs define HANTAB_CHECKED. A condition may use relaxed loads only, so that
 * it adds no ordering that the installed library lacks.
 */
#ifndef HANTAB_CHECKED
#define ASSERT(condition) ((void)sizeof(!(condition)))
#elif !defined(ASSERT)
#include <assert.h>
#define ASSERT(condition) assert(condition)
#endif

#define CONTAINER_OF(pointer, type, member) ((type *)((uintptr_t)(pointer)-offsetof(type, member)))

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

/* An intrusive, circular, doubly linked list. A node that is in no list points to itself. */
struct list {
	struct list *next;
	struct list *previous;
};

#define LIST_INITIALIZER(list)   \
	{                        \
		&(list), &(list) \
	}

/* NOLINTBEGIN(bugprone-macro-parentheses): node is a name to declare */
#define list_for_each(node, head) \
	for (struct list *node = (head)->next; node != (head); node = node->next)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline void list_init(struct list *node)
{
	node->next = node;
	node->previous = node;
}

static inline bool list_is_alone(const struct list *node)
{
	return node->next == node;
}

static inline void list_remove(struct list *node)
{
	node->previous->next = node->next;
	node->next->previous = node->previous;
	list_init(node);
}

/* Takes the node out of any list that it is in. */
static inline void list_move_to_end(struct list *list, struct list *node)
{
	list_remove(node);
	node->next = list;
	node->previous = list->previous;
	list->previous->next = node;
	list->previous = node;
}

#endif
