/*
 * libhantab: a lock-free generational handle table.
 *
 * These comments are a summary: each call has a man page, and hantab(7) has the rules that they
 * share. Any thread may call any function at any time, unless it says otherwise. A table belongs to
 * one process, and to the copy of the library that made it.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef HANTAB_H
#define HANTAB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* The hottest calls skip the procedure linkage table, where the compiler can. */
#ifdef __has_attribute
#if __has_attribute(noplt)
#define HANTAB_HOT_ __attribute__((noplt))
#endif
#endif
#ifndef HANTAB_HOT_
#define HANTAB_HOT_
#endif

#define HANTAB_VERSION_MAJOR 2
#define HANTAB_VERSION_MINOR 0
#define HANTAB_VERSION_PATCH 0

/* The version of the library that is running, such as "2.0.0". */
const char *hantab_version(void);

typedef struct hantab hantab;

/* Every 64-bit value is safe to pass, and 0 is never a handle. Handles can be guessed. */
typedef uint64_t hantab_handle;
#define HANTAB_NONE UINT64_C(0)

/*
 * A call that fails changes no entry, and the caller still owns what it passed in. It sets the
 * handle, reference, key or table that it would have returned to zero. Every enum is int-sized.
 */
typedef enum hantab_status {
	HANTAB_OK = 0,
	HANTAB_ESTALE = 1,   /* the entry has been removed */
	HANTAB_EUNKNOWN = 2, /* certainly not this table's, such as zero or another tag */
	HANTAB_EPENDING = 3, /* prepared, not yet published */
	HANTAB_EFULL = 4,    /* no slot left, and none on its way back */
	HANTAB_EAGAIN = 5,   /* no slot left until removed entries are released and collected */
	HANTAB_ENOMEM = 6,   /* no memory, or no thread, to be had */
	HANTAB_EBUSY = 7,    /* referenced, or in another call; or too many references */
	HANTAB_EOWNED = 8,   /* only the entry's key may do this */
	HANTAB_EDEADLK = 9,  /* would wait for the caller itself */
	HANTAB_EINVAL = 10,  /* a bad argument or option; the wrong kind of table; the wrong size */
	HANTAB_ETIMEDOUT = 11, /* the time ran out first */
	HANTAB_ECHANGED = 12,  /* the entry has another value than the one expected */
	HANTAB_ENOSYS = 13,    /* the system denies a call that the library needs */
	HANTAB_STATUS_INT_SIZED_ = 0x7fffffff
} hantab_status;

/* A constant string, for any value. */
const char *hantab_strerror(hantab_status status);

/* ---- Tables ---- */

typedef enum hantab_reuse {
	HANTAB_REUSE_RETIRE = 0, /* until the slot's generations run out: no handle ever repeats */
	HANTAB_REUSE_WRAP = 1,	 /* for ever; free slots take turns, so a handle repeats late */
	HANTAB_REUSE_NEVER = 2,	 /* for finding stale handles and double removes */
	HANTAB_REUSE_INT_SIZED_ = 0x7fffffff
} hantab_reuse;

/* Flags. hantab_create(3) says which exclude each other. */
enum {
	/* Destructors run only in the caller's polls, collects and waits, and at the end. */
	HANTAB_MANUAL_COLLECT = 1 << 0,
	/* As MANUAL_COLLECT, with no library thread, so that poll does nothing. */
	HANTAB_NO_THREAD = 1 << 1,
	/* Remembers who inserted and removed, and reports misuse. */
	HANTAB_DEBUG = 1 << 2,
	/*
	 * Inserts run a few destructors each. Those may then overlap, and must not need a lock that
	 * is held around an insert.
	 */
	HANTAB_COLLECT_IN_INSERT = 1 << 3,
	/* A library thread for this table alone, scheduled as its creator is. */
	HANTAB_OWN_THREAD = 1 << 4,
	/* For hantab_insert_at. Needs max_capacity, and the issuing table's first_generation. */
	HANTAB_CHOSEN_HANDLES = 1 << 5,
	/*
	 * A destructor runs in whichever call last lets go of its value, under that caller's locks,
	 * so destructors may overlap. A get gives NULL: use a reference, a key or modify.
	 */
	HANTAB_DESTROY_AT_ONCE = 1 << 7
};

/* Zero means default in every field. Fixed at creation. An unknown setting gets EINVAL. */
typedef struct hantab_options {
	const char *name; /* copied, up to 63 bytes */
	/* 0: a pointer table. Else a value table, which stores copies this big. */
	size_t value_size;
	size_t value_align; /* a power of two; default: enough for any ordinary type of that size */
	uint64_t initial_capacity;
	uint64_t max_capacity; /* exact; counts prepared, uncollected and retired slots too */
	void (*destructor)(void *value, hantab_handle handle, void *context);
	void *context; /* passed to every callback here */
	uint32_t flags;
	hantab_reuse reuse;
	uint32_t index_bits, generation_bits; /* both or neither; index <= 32 */
	uint32_t tag_bits, tag; /* generation + tag <= 32; alone, taken from generation */
	/* Where each slot starts counting. The default differs from table to table. */
	uint64_t first_generation;
	/* Heapless: the table lives here. Needs max_capacity; implies NO_THREAD. */
	void *memory;
	size_t memory_size;
	void *(*allocate)(size_t size, size_t align, void *context); /* both or neither */
	void (*deallocate)(void *block, size_t size, void *context);
	void (*report)(const char *message, void *context); /* HANTAB_DEBUG; default: stderr */
	/* Writers pause once about this many values wait for readers or destructors. */
	uint64_t backlog_limit;
} hantab_options;

/* Enough for a heapless table, or SIZE_MAX. Evaluates its arguments more than once. */
#define HANTAB_MEMORY_SIZE(max_capacity, value_size, value_align)    \
	HANTAB_MEMORY_SIZE_(HANTAB_CONVERT_(uint64_t, max_capacity), \
			    HANTAB_CONVERT_(uint64_t, value_size),   \
			    HANTAB_CONVERT_(uint64_t, value_align))

/*
 * For language bindings; size is that of their hantab_options. options may be NULL. Its allocator
 * and report functions must be thread-safe, and must not call this library.
 */
hantab_status hantab_create_sized(const hantab_options *options, size_t size, hantab **table);
static inline hantab_status hantab_create(const hantab_options *options, hantab **table)
{
	return hantab_create_sized(options, sizeof *options, table);
}

/* ---- Calls that wait for readers. EDEADLK inside a read section or a callback. ---- */

/*
 * Destroys every remaining value and frees the table; EBUSY while references are held. Few calls
 * may overlap it: see hantab_destroy(3). A destructor may destroy or close another table.
 */
hantab_status hantab_destroy(hantab *table);
/* As destroy, but references and keys may outlive it. The last of them frees the table. */
hantab_status hantab_close(hantab *table);
/* Destroys each value whose remove and last release have returned, and frees its slot. */
hantab_status hantab_collect(hantab *table);
/*
 * Removes the entry and hands its value over, with no destructor; the slot is free on return. With
 * HANTAB_DESTROY_AT_ONCE it does not wait, and is allowed anywhere.
 */
hantab_status hantab_take(hantab *table, hantab_handle handle, void *out, size_t size);
/* Gives unused memory back while other threads keep working. Collect first. */
hantab_status hantab_shrink(hantab *table);

/* A timeout of 0 only asks, and is allowed anywhere. */
#define HANTAB_FOREVER UINT64_MAX

/*
 * Until a removed entry's destructor has returned. The caller's own reference blocks it too. EINVAL
 * in a pointer table with neither a destructor nor HANTAB_DESTROY_AT_ONCE.
 */
hantab_status hantab_wait(hantab *table, hantab_handle handle, uint64_t timeout_ns);
/* Until no removed or replaced value is left, and no reader can see a detached one. */
hantab_status hantab_wait_all(hantab *table, uint64_t timeout_ns);

/* ---- Insert and remove: in or out of a read section ---- */

/*
 * An insert is lock-free, unless it grows the table, pauses for destructors that are behind, or
 * runs them for HANTAB_COLLECT_IN_INSERT.
 *
 * Wherever a call has a size, it must be value_size, or sizeof(void *) in a pointer table, where
 * the bytes are the pointer itself.
 */

/* Pointer tables. NULL is allowed, which makes the table a plain ID allocator. */
HANTAB_HOT_ hantab_status hantab_insert(hantab *table, void *pointer, hantab_handle *handle);
/* Value tables. The copy never moves. */
HANTAB_HOT_ hantab_status hantab_insert_copy(hantab *table, const void *bytes, size_t size,
					     hantab_handle *handle);
/* Both kinds: count values side by side. All are inserted, or none. The arrays must not overlap. */
hantab_status hantab_insert_many(hantab *table, const void *values, size_t size, size_t count,
				 hantab_handle *handles);
/* Allocates until the table has this many slots. */
hantab_status hantab_reserve(hantab *table, uint64_t capacity);

/*
 * The handle is dead on return; of racing removers exactly one gets OK. The destructor runs once,
 * after the last reader and reference, by default on the library's thread.
 */
HANTAB_HOT_ hantab_status hantab_remove(hantab *table, hantab_handle handle);
/* As take, without the wait: readers may still see the value, so collect before freeing it. */
hantab_status hantab_detach(hantab *table, hantab_handle handle, void *out, size_t size);
/* Pointer tables: same handle, new value. The old one is destroyed after its last user. */
hantab_status hantab_replace(hantab *table, hantab_handle handle, void *pointer);
/*
 * As replace, if the entry's value is expected; otherwise ECHANGED. Keep the section or reference
 * that gave you expected until this returns.
 */
hantab_status hantab_replace_if(hantab *table, hantab_handle handle, void *expected, void *pointer);
/* Removes, one by one, every entry that has no key, and returns how many. */
uint64_t hantab_clear(hantab *table);

/*
 * Runs at most limit destructors whose readers have left, and returns how many; never waits for
 * readers. Returns 0 inside a section or a callback, while another thread is reclaiming the table,
 * and always with HANTAB_NO_THREAD or HANTAB_DESTROY_AT_ONCE.
 */
size_t hantab_poll(hantab *table, size_t limit);

/* ---- Read sections: wait-free after a thread's first call; they write no shared memory ---- */

/* A section covers all tables, and sections nest. It must not span a switch of fibers. */
void hantab_read_lock(void);
void hantab_read_unlock(void);

/* Inside a section. The pointer, or the address of the copy, valid until it ends; or NULL. */
HANTAB_HOT_ void *hantab_get(const hantab *table, hantab_handle handle);
/* Inside a section. Fills values[i] as hantab_get would; returns how many handles were live. */
size_t hantab_get_many(const hantab *table, const hantab_handle *handles, size_t count,
		       void **values);

/*
 * Start from {0}. Each step must be inside a section, but a walk may span several. An entry that is
 * live throughout is seen exactly once, in slot order.
 */
typedef struct hantab_cursor {
	hantab_handle handle;
	void *value;
	uint64_t position; /* the library's */
} hantab_cursor;
HANTAB_HOT_ bool hantab_next(const hantab *table, hantab_cursor *cursor);

struct hantab_inline_slot;

/* A faster cursor, for one table inside one section. Zero it again before any other use. */
typedef struct hantab_scan {
	hantab_handle handle;
	void *value;
	/* The library's. */
	const struct hantab_inline_slot *slot_, *end_;
	uint32_t end_index_, index_bits_, limit_;
} hantab_scan;
HANTAB_HOT_ bool hantab_scan_next(const hantab *table, hantab_scan *scan);

/* In place of {0}: a walk over the indexes from first up to, and not including, end. */
hantab_scan hantab_scan_range(uint64_t first, uint64_t end);
hantab_cursor hantab_cursor_range(uint64_t first, uint64_t end);

/* ---- Access that needs no read section ---- */

HANTAB_HOT_ bool hantab_contains(const hantab *table, hantab_handle handle);
/* OK if live, or else why not. */
hantab_status hantab_status_of(const hantab *table, hantab_handle handle);
/* The live handle at an index, or HANTAB_NONE. */
hantab_handle hantab_at(const hantab *table, uint64_t index);
/* For an issued handle: below max_capacity and dense, so fit to index the caller's own arrays. */
uint32_t hantab_index(const hantab *table, hantab_handle handle);
/* The tag bits of any handle, by this table's layout: for telling which table it came from. */
uint32_t hantab_tag(const hantab *table, hantab_handle handle);

/*
 * A counted reference: keeps its value past a remove or a replace, may be held while blocking, and
 * may change threads. Assignment moves it; only hantab_ref_copy makes a second one.
 */
typedef struct hantab_ref {
	void *value;
	hantab_handle handle;
	hantab *table;
	uint64_t reserved; /* the library's */
} hantab_ref;

HANTAB_HOT_ hantab_status hantab_acquire(hantab *table, hantab_handle handle, hantab_ref *ref);
/* Also after a remove; not of a prepared reference. */
hantab_status hantab_ref_copy(const hantab_ref *ref, hantab_ref *copy);
/* Zeroes it; a zeroed reference does nothing. */
HANTAB_HOT_ void hantab_release(hantab_ref *ref);
/* From now on the entry is removed when its last reference is released. */
hantab_status hantab_share(const hantab_ref *ref);

/*
 * Insert in two steps. ref->handle is final; in a value table ref->value is zeroed storage, and
 * pointer is NULL. Publish uses the reference up. If the entry was removed meanwhile, it gets
 * ESTALE instead: the caller still owns the value, and releases the reference.
 */
hantab_status hantab_prepare(hantab *table, hantab_ref *ref);
hantab_status hantab_publish(hantab_ref *ref, void *pointer);

/*
 * A lock per entry. Reading through hantab_get what change writes is a data race. Inside change,
 * these calls get EDEADLK on any entry.
 */
hantab_status hantab_modify(hantab *table, hantab_handle handle,
			    void (*change)(void *value, void *arg), void *arg);
hantab_status hantab_copy_out(hantab *table, hantab_handle handle, void *out, size_t size);

#define HANTAB_MODIFY_MAX 64

/* As modify, with all the entries locked at once, in an order that cannot deadlock. */
hantab_status hantab_modify_many(hantab *table, const hantab_handle *handles, size_t count,
				 void (*change)(void *const *values, void *arg), void *arg);

/* ---- Chosen handles: load a saved table, mirror another, or keep data under its handles ---- */

/*
 * These three need HANTAB_CHOSEN_HANDLES. A slot takes its latest handle again, or a later one.
 * They remove any earlier entry, even if they then fail, and wait for the slot as hantab_wait does.
 */

/* As insert_many of one value. */
HANTAB_HOT_ hantab_status hantab_insert_at(hantab *table, hantab_handle handle, const void *bytes,
					   size_t size, uint64_t timeout_ns);
hantab_status hantab_prepare_at(hantab *table, hantab_handle handle, hantab_ref *ref,
				uint64_t timeout_ns);
/* Makes this the slot's latest handle, with no entry. */
hantab_status hantab_set_latest(hantab *table, hantab_handle handle, uint64_t timeout_ns);
/* Makes the table an ordinary one. Only lookups may run meanwhile: not even a release. */
hantab_status hantab_start_issuing(hantab *table);
/* The latest handle at an index, live or not, or HANTAB_NONE. For saving a table. */
hantab_handle hantab_latest(const hantab *table, uint64_t index);

/* ---- Owner keys: lend the handle for reading; only the key modifies or removes ---- */

typedef struct hantab_key {
	void *value; /* valid for as long as the key, with no section */
	hantab_handle handle;
	hantab *table;
	uint64_t reserved; /* the library's */
} hantab_key;

/* From then on, calls that would change or end the entry through its handle get EOWNED. */
hantab_status hantab_own(hantab *table, hantab_handle handle, hantab_key *key);
hantab_status hantab_key_modify(const hantab_key *key, void (*change)(void *value, void *arg),
				void *arg);
/* On success these zero the key. */
hantab_status hantab_key_remove(hantab_key *key);
hantab_status hantab_key_take(hantab_key *key, void *out, size_t size);

/* ---- Inspection: exact while no writer is active ---- */

uint64_t hantab_count(const hantab *table); /* live entries */

typedef enum hantab_statistic {
	HANTAB_STAT_CAPACITY = 0,    /* slots allocated */
	HANTAB_STAT_UNCOLLECTED = 1, /* removed or replaced values that are not yet reclaimed */
	HANTAB_STAT_RETIRED = 2,     /* slots that will never be used again */
	HANTAB_STAT_BYTES = 3,	     /* memory that the table has allocated */
	HANTAB_STAT_REFERENCED = 4,  /* of the uncollected, those that wait for a reference */
	HANTAB_STAT_INDEX_LIMIT = 5, /* above every index ever used; never falls */
	HANTAB_STAT_FIRST_GENERATION = 6, /* the option, or what was picked for it */
	/* Running totals. The first two wrap as a size_t does. */
	HANTAB_STAT_INSERTED = 7,  /* entries that have become live */
	HANTAB_STAT_REMOVED = 8,   /* of those, the ones that have ended */
	HANTAB_STAT_PAUSED_NS = 9, /* the time that writers have spent in backpressure */
	HANTAB_STAT_INT_SIZED_ = 0x7fffffff
} hantab_statistic;
/* 0 for a statistic that this release does not know. */
uint64_t hantab_stat(const hantab *table, hantab_statistic which);

/* As snprintf. One line on the table and what is holding up its destructors; never its values. */
int hantab_describe(const hantab *table, char *buffer, size_t size);
/* As snprintf. One line on a handle, and why it does not resolve. */
int hantab_explain(const hantab *table, hantab_handle handle, char *buffer, size_t size);
/* As snprintf. One line for each thread whose section has stalled reclaiming. */
int hantab_describe_readers(char *buffer, size_t size);
/* As snprintf. One line for each entry that has references, removed or not. */
int hantab_describe_references(const hantab *table, char *buffer, size_t size);

/* ---- The process ---- */

/* A forked child needs no call. This only reports whether the fork handlers were installed. */
hantab_status hantab_support_fork(void);

/* ---- Names that end in an underscore serve the macros above, and are not for direct use ---- */

#ifdef __cplusplus
#define HANTAB_CONVERT_(type, value) static_cast<type>(value)
#define HANTAB_NULL_ nullptr
#else
#define HANTAB_CONVERT_(type, value) ((type)(value))
#define HANTAB_NULL_ NULL
#endif

#define HANTAB_LARGEST_VALUE_ (SIZE_MAX / 8)
#define HANTAB_AT_LEAST_(least, number) ((number) > (least) ? (number) : (least))
#define HANTAB_ROUND_UP_(size, align) (((size) + (align)-1) & ~((align)-1))
#define HANTAB_FIXED_SIZE_(align) (1920 + 2 * HANTAB_AT_LEAST_(64U, align))
#define HANTAB_SLOT_SIZE_(size, align) \
	(24 + ((size) ? HANTAB_ROUND_UP_(size, HANTAB_AT_LEAST_(1U, align)) : 16))
#define HANTAB_MOST_SLOTS_(size, align) \
	((SIZE_MAX - HANTAB_FIXED_SIZE_(align)) / HANTAB_SLOT_SIZE_(size, align))
/* By division, because gcc warns if a caller's narrow type settles a comparison. */
#define HANTAB_EXCEEDS_(number, limit) ((number) / ((limit) + 1) != 0)
#define HANTAB_MEMORY_SIZE_(capacity, size, align)                                                 \
	HANTAB_CONVERT_(size_t,                                                                    \
			HANTAB_EXCEEDS_((size) | (align), HANTAB_LARGEST_VALUE_) ||                \
					HANTAB_EXCEEDS_(capacity, HANTAB_MOST_SLOTS_(size, align)) \
				? SIZE_MAX                                                         \
				: HANTAB_FIXED_SIZE_(align) +                                      \
					  (capacity)*HANTAB_SLOT_SIZE_(size, align))

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

/* Define HANTAB_NO_INLINE to make every call a call into the library. */
#if defined(__GNUC__) && !defined(HANTAB_NO_INLINE)
#include "hantab_inline.h"
#if HANTAB_INLINE_SECTIONS_
#define hantab_read_lock() hantab_inline_read_lock()
#define hantab_read_unlock() hantab_inline_read_unlock()
#endif
#define hantab_get(...) hantab_inline_get(__VA_ARGS__)
#define hantab_next(...) hantab_inline_next(__VA_ARGS__)
#define hantab_scan_next(...) hantab_inline_scan_next(__VA_ARGS__)
#define hantab_cursor_range(...) hantab_inline_cursor_range(__VA_ARGS__)
#define hantab_scan_range(...) hantab_inline_scan_range(__VA_ARGS__)
#endif

/* HANTAB_TYPED and HANTAB_TYPED_VALUES: the wrong kind of handle does not compile. */
#include "hantab_typed.h"

#endif
