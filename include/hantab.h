/*
 * libhantab: a lock-free generational handle table.
 * Every function may be called from any thread at any time, unless it says otherwise; hantab(7)
 * lists the few that a signal handler may call. A table belongs to one process, and to the copy of
 * the library that made it.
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

/*
 * From the low bit up: | index | generation | tag | zeros |, by default 32 + 32 + 0 bits.
 * Generation 0 is never issued, so 0 is never a handle. Every 64-bit value is safe to pass.
 * Handles can be guessed: they catch mistakes and are no secret.
 */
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

/* Flags. A heapless table has NO_THREAD, so a flag that excludes NO_THREAD gets EINVAL there. */
enum {
	/* Destructors run only in collect, poll, wait and destroy. */
	HANTAB_MANUAL_COLLECT = 1 << 0,
	/* No library thread: only collect, wait and destroy reclaim. */
	HANTAB_NO_THREAD = 1 << 1,
	/* Remembers who inserted and removed, and reports misuse. */
	HANTAB_DEBUG = 1 << 2,
	/*
	 * Calls that add an entry run the destructors of values whose readers have left, a few
	 * each, on the calling thread, so destructors scale with the writers. Those calls are then
	 * not lock-free; destructors may run at the same time and in any order, and must not need a
	 * lock that is held around an insert. A call inside a section or a callback runs none. The
	 * library's thread runs what is left. EINVAL with MANUAL_COLLECT or NO_THREAD.
	 */
	HANTAB_COLLECT_IN_INSERT = 1 << 3,
	/*
	 * A library thread for this table alone, scheduled as its creator is: for destructors that
	 * must never wait for another table's. EINVAL with NO_THREAD.
	 */
	HANTAB_OWN_THREAD = 1 << 4,
	/*
	 * The caller chooses the handles, until hantab_start_issuing. Give it the layout, reuse
	 * policy and first_generation of the table that issued them. EINVAL without
	 * first_generation, and without max_capacity, which bounds what a high index can cost.
	 */
	HANTAB_CHOSEN_HANDLES = 1 << 5,
	/*
	 * A value's destructor runs in whichever call last lets go of it, on that thread, and its
	 * slot is free when that call returns. The table has no library thread and no backlog, and
	 * no reader delays its destructors.
	 *
	 * In return, sections do not reach its values. A get gives NULL, which debug mode reports,
	 * and a walk gives handles with null values. Use a reference, a key or modify.
	 *
	 * Its destructors may overlap. They run under the caller's locks and cancellation state,
	 * and inside the caller's section or modify, with the limits of those. A value that is
	 * ended while a destructor of its table is running on this thread is destroyed after that
	 * one returns, so a chain needs no stack.
	 *
	 * Take does not wait, and is allowed anywhere. Wait ignores readers. Poll returns 0.
	 * Destroy waits for running destructors. EINVAL with MANUAL_COLLECT, OWN_THREAD or
	 * COLLECT_IN_INSERT.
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
	/*
	 * Where each slot starts counting; it gets every non-zero generation all the same. The
	 * default differs from table to table, also among forked processes, and from slot to slot.
	 * So another table's handles almost surely miss, as do those that a double has rounded.
	 */
	uint64_t first_generation;
	/*
	 * Heapless: the table lives here, at any alignment. Needs max_capacity; has NO_THREAD. Even
	 * in shared memory, it serves only one process.
	 */
	void *memory;
	size_t memory_size;
	void *(*allocate)(size_t size, size_t align, void *context); /* both or neither */
	void (*deallocate)(void *block, size_t size, void *context);
	void (*report)(const char *message, void *context); /* HANTAB_DEBUG; default: stderr */
	/*
	 * Inserts and replaces pause while destructors are behind. Outside sections they also do
	 * once this many values wait for readers or destructors. The default is 65,536 or an eighth
	 * of the capacity, whichever is more, but at most 32 MiB of copies.
	 */
	uint64_t backlog_limit;
} hantab_options;

/*
 * Enough memory for a heapless table, in every release of this major version. A constant expression
 * if its arguments are; it evaluates them more than once. SIZE_MAX if no memory could be enough.
 */
#define HANTAB_MEMORY_SIZE(max_capacity, value_size, value_align)    \
	HANTAB_MEMORY_SIZE_(HANTAB_CONVERT_(uint64_t, max_capacity), \
			    HANTAB_CONVERT_(uint64_t, value_size),   \
			    HANTAB_CONVERT_(uint64_t, value_align))

/*
 * options may be NULL. The size lets the struct grow (missing fields are zero); language bindings
 * call this one. Starts the library's thread if the table needs it. The allocator and report
 * callbacks must not call this library; they may run on several threads at once, the library's too.
 * ENOSYS if a filter has denied membarrier(2) since the library was loaded.
 */
hantab_status hantab_create_sized(const hantab_options *options, size_t size, hantab **table);
/* hantab_create_sized with the size that the caller was compiled with, so not a symbol. */
static inline hantab_status hantab_create(const hantab_options *options, hantab **table)
{
	return hantab_create_sized(options, sizeof *options, table);
}

/* ---- Calls that wait for readers. EDEADLK inside a read section or a callback. ---- */

/*
 * Destroys every remaining value and frees the table; NULL is OK. EBUSY, with the table intact,
 * while references are held (or less intact, if its own destructors take one and keep it).
 * Keys end with the table. Only these calls on it may overlap the destroy: releases, calls from its
 * destructors, calls inside a section that began before it, and calls that already hold their
 * entry. The one wait that a destructor may make is to destroy another table.
 */
hantab_status hantab_destroy(hantab *table);
/*
 * As destroy, but references and keys may outlive it, so it never gets EBUSY. It removes every
 * entry that has no key, and destroys the values that have no reference. Whatever the flags, each
 * of the rest is then destroyed by the call that ends its last reference or key, with no wait for
 * readers, and the last of those calls frees the table. A key that is never ended leaks it.
 *
 * From the start of this call, the only calls allowed are those whose argument is a reference or a
 * key, and those that may overlap a destroy. Destructors that did not overlap before still do not:
 * of overlapping calls, either may run the other's, and the table's memory and context are in use
 * until all have returned. What a destructor inserts may be removed at any time, at the latest with
 * the table.
 */
hantab_status hantab_close(hantab *table);
/*
 * Waits for every read section that has begun. On return, each value whose remove and last
 * release had returned before the call is destroyed, and its slot is free. What those
 * destructors remove may need another collect.
 */
hantab_status hantab_collect(hantab *table);
/* Removes the entry and hands its value over, with no destructor; the slot is free on return. */
hantab_status hantab_take(hantab *table, hantab_handle handle, void *out, size_t size);
/*
 * Gives unused memory back, reserved slots included, while other threads keep working. Dead handles
 * stay dead. It runs no destructor, so collect first if removed values are waiting. Small pages go
 * back to malloc, which may keep them from the system.
 */
hantab_status hantab_shrink(hantab *table);

/*
 * A timeout of 0 only asks: it runs nothing, and is allowed anywhere. No timeout cuts short a
 * destructor that runs in the call, nor with NO_THREAD the wait for readers.
 */
#define HANTAB_FOREVER UINT64_MAX

/*
 * Returns once a removed entry's references and readers are gone and its destructor has returned;
 * at once for one that ended long ago. The caller's own reference blocks it too, and so may another
 * destructor of the table that is running. A table that is collected by hand runs destructors here,
 * as in collect. It says nothing of a replaced or detached value. EBUSY for a live or prepared
 * entry; EUNKNOWN as status_of. EINVAL in a pointer table with no destructor, which does not follow
 * its values' readers: use take or collect.
 */
hantab_status hantab_wait(hantab *table, hantab_handle handle, uint64_t timeout_ns);
/*
 * Until no removed or replaced value is left, in any kind of table, and no reader can see one that
 * had no destructor or was detached. To shut down: end the keys, clear, wait_all, destroy.
 */
hantab_status hantab_wait_all(hantab *table, uint64_t timeout_ns);

/* ---- Insert and remove: in or out of a read section ---- */

/*
 * Lock-free, with two exceptions. An insert that finds no free slot grows the table: it allocates,
 * and may wait for another grower or a shrink. And while destructors are behind, an insert pauses
 * for about as long as two of them take; in a table with a max_capacity and no backlog_limit, only
 * if it finds no free slot. What the caller wrote before an insert is visible to whoever resolves
 * the handle. None of these calls runs a destructor, except with
 * HANTAB_COLLECT_IN_INSERT or HANTAB_DESTROY_AT_ONCE.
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
/* Allocates until the table has this many slots. EFULL if it never can. ENOMEM keeps nothing. */
hantab_status hantab_reserve(hantab *table, uint64_t capacity);

/*
 * The handle is dead on return; of racing removers exactly one gets OK. Outside debug mode it never
 * allocates or waits.
 *
 * The destructor runs once, after the last reader and reference: on the library's thread, with no
 * further call needed, or in collect, poll, wait or destroy. Destructors of one table never run at
 * the same time, and the unreferenced values that one thread removes are destroyed in that order.
 * HANTAB_COLLECT_IN_INSERT and HANTAB_DESTROY_AT_ONCE run them elsewhere, and let them overlap.
 * Destructors may insert, remove and look up, in their own table too. The library's thread gives
 * them at least 1 MiB of stack.
 *
 * In a pointer table with no destructor, an unreferenced slot is free on return.
 */
HANTAB_HOT_ hantab_status hantab_remove(hantab *table, hantab_handle handle);
/*
 * As take, without the wait: readers may still see the value. If there can be any, call collect
 * before freeing it. Both get EBUSY while the entry is referenced or being modified.
 */
hantab_status hantab_detach(hantab *table, hantab_handle handle, void *out, size_t size);
/*
 * Pointer tables: same handle, new value; may allocate, and pause for destructors to catch up. The
 * old value is destroyed after its readers, and after the references and modify calls that were
 * given it. The same pointer again does nothing. A heapless table with a destructor needs a spare
 * slot for each replace.
 */
hantab_status hantab_replace(hantab *table, hantab_handle handle, void *pointer);
/*
 * As replace, if the entry's value is expected; otherwise ECHANGED. For read, copy, update: keep
 * the section or reference that gave you expected until this returns.
 */
hantab_status hantab_replace_if(hantab *table, hantab_handle handle, void *expected, void *pointer);
/*
 * Removes, one by one, every entry that has no key, and returns how many. Keeps storage and
 * generations.
 */
uint64_t hantab_clear(hantab *table);

/*
 * Runs at most limit destructors whose readers have left, here and now; never waits for readers.
 * Returns how many: 0 inside a read section or a callback, with HANTAB_NO_THREAD, and while another
 * thread is reclaiming the table. For a frame loop or an event loop.
 */
size_t hantab_poll(hantab *table, size_t limit);

/* ---- Read sections: wait-free after a thread's first call; they write no shared memory ---- */

/*
 * One section covers all tables. Sections nest. Threads need no registration. A section belongs to
 * its thread: it must not span a switch of fibers, and one that is still open when the thread's
 * exit hooks run may end early.
 */
void hantab_read_lock(void);
void hantab_read_unlock(void);

/* Inside a section. The pointer, or the address of the copy, valid until it ends; or NULL. */
HANTAB_HOT_ void *hantab_get(const hantab *table, hantab_handle handle);
/* Inside a section. Fills values[i] as hantab_get would; returns how many handles were live. */
size_t hantab_get_many(const hantab *table, const hantab_handle *handles, size_t count,
		       void **values);

/*
 * Inside a section; a walk may span several. Start from {0}. Slot order. An entry that is live
 * throughout is seen exactly once. The walk ends with the slots that existed at its first step.
 */
typedef struct hantab_cursor {
	hantab_handle handle;
	void *value;
	uint64_t position; /* the library's */
} hantab_cursor;
HANTAB_HOT_ bool hantab_next(const hantab *table, hantab_cursor *cursor);

struct hantab_inline_slot;

/*
 * As hantab_cursor and hantab_next, and faster, for a walk that stays inside one section. Zero the
 * scan again before using it in another section or on another table.
 */
typedef struct hantab_scan {
	hantab_handle handle;
	void *value;
	/* The library's. */
	const struct hantab_inline_slot *slot_, *end_;
	uint32_t end_index_, index_bits_, limit_;
} hantab_scan;
HANTAB_HOT_ bool hantab_scan_next(const hantab *table, hantab_scan *scan);

/*
 * In place of {0}: a walk over the indexes from first up to, and not including, end. It finds
 * nothing unless first < end, and may reach slots that are added meanwhile. To share a table among
 * threads, read HANTAB_STAT_INDEX_LIMIT once and give each a range below it.
 */
hantab_scan hantab_scan_range(uint64_t first, uint64_t end);
hantab_cursor hantab_cursor_range(uint64_t first, uint64_t end);

/* ---- Access that needs no read section ---- */

HANTAB_HOT_ bool hantab_contains(const hantab *table, hantab_handle handle);
/* OK if live. Else why not: a removed handle of this table gets ESTALE; others may get either. */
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
/*
 * From now on the entry is removed when its last reference is released, so that references act as
 * shared pointers and handles as weak ones. References to its replaced values count. A remove still
 * ends it sooner; own, take and detach get EBUSY. OK if it is shared already; ESTALE if it has been
 * removed; EPENDING if it is only prepared; EOWNED if it has a key.
 */
hantab_status hantab_share(const hantab_ref *ref);

/*
 * Insert in two steps, for a value that holds its own handle, is built in place, or loads later.
 * ref->handle is final; in a value table ref->value is zeroed storage. Until it is published the
 * entry does not resolve, count or show in a walk. Release, remove and clear cancel it, with no
 * destructor. Publish uses the reference up; if it was cancelled, publish gets ESTALE and the
 * caller, who still owns the value, releases. pointer is NULL in a value table.
 */
hantab_status hantab_prepare(hantab *table, hantab_ref *ref);
hantab_status hantab_publish(hantab_ref *ref, void *pointer);

/*
 * A lock per entry, which excludes other modify and copy_out calls only: reading through
 * hantab_get what change writes is a data race. Inside change, both get EDEADLK on any entry.
 */
hantab_status hantab_modify(hantab *table, hantab_handle handle,
			    void (*change)(void *value, void *arg), void *arg);
hantab_status hantab_copy_out(hantab *table, hantab_handle handle, void *out, size_t size);

#define HANTAB_MODIFY_MAX 64

/*
 * As modify, with all the entries locked at once; values[i] belongs to handles[i]. All were live at
 * one instant after the last was locked; as in modify, a remove is not excluded. Callers who name
 * the same entries in any order do not deadlock. EINVAL if a handle comes twice, or count is over
 * HANTAB_MODIFY_MAX. If modify would refuse one of the entries, the call returns that status, and
 * change does not run.
 */
hantab_status hantab_modify_many(hantab *table, const hantab_handle *handles, size_t count,
				 void (*change)(void *const *values, void *arg), void *arg);

/* ---- Chosen handles: load a saved table, mirror another, or keep data under its handles ---- */

/*
 * These three need HANTAB_CHOSEN_HANDLES. While a table has it, calls that pick a slot get EINVAL.
 * A slot that has had no handle takes any. Any other takes its latest again, which undoes a
 * removal, or a later one. With WRAP, later means less than half of the generations ahead.
 *
 * The refusals are, in this order:
 *
 *   EUNKNOWN   such a table cannot have issued it, or its index is not below max_capacity
 *   ESTALE     the slot has had a later handle
 *   EBUSY      this handle has an entry
 *   EOWNED     an earlier handle has an entry with a key
 *
 * An earlier entry with no key is dead where it was issued, so it is removed, even if the call then
 * fails. The call waits for the slot to be free as hantab_wait would, and with a timeout of 0 is
 * allowed anywhere. It is lock-free if the slot is free, its page exists and no shrink is running.
 */

/* As insert_many of one value. */
HANTAB_HOT_ hantab_status hantab_insert_at(hantab *table, hantab_handle handle, const void *bytes,
					   size_t size, uint64_t timeout_ns);
hantab_status hantab_prepare_at(hantab *table, hantab_handle handle, hantab_ref *ref,
				uint64_t timeout_ns);
/* Makes this the slot's latest handle, with no entry. */
hantab_status hantab_set_latest(hantab *table, hantab_handle handle, uint64_t timeout_ns);
/*
 * Ends HANTAB_CHOSEN_HANDLES for good: the table is then like any other, and as fast, and each slot
 * goes on from its latest handle. Only lookups may run meanwhile: not even a release. OK if it
 * already issues. EDEADLK inside a section or a callback.
 */
hantab_status hantab_start_issuing(hantab *table);
/*
 * The latest handle at an index, live or not, or HANTAB_NONE if it has had none. After a shrink it
 * may be a later one that was never issued. The call takes a lock if the index has no page.
 *
 * To save a table, with no writer active: store HANTAB_STAT_FIRST_GENERATION, this for each index
 * below HANTAB_STAT_INDEX_LIMIT, and the live values. To load it: insert_at the live handles,
 * set_latest the dead ones, start_issuing, and shrink. Live handles resolve, and dead ones stay
 * dead. Handles that were issued after the save will be issued again.
 */
hantab_handle hantab_latest(const hantab *table, uint64_t index);

/* ---- Owner keys: lend the handle for reading; only the key modifies or removes ---- */

typedef struct hantab_key {
	void *value; /* valid for as long as the key, with no section */
	hantab_handle handle;
	hantab *table;
	uint64_t reserved; /* the library's */
} hantab_key;

/*
 * From then on remove, take, detach, replace, modify and own get EOWNED through the handle. EBUSY
 * if it is shared, during a modify or copy_out, and from a replace until the entry has next had no
 * reference.
 */
hantab_status hantab_own(hantab *table, hantab_handle handle, hantab_key *key);
hantab_status hantab_key_modify(const hantab_key *key, void (*change)(void *value, void *arg),
				void *arg);
/*
 * On success these zero the key. A zeroed key gets EINVAL. A leftover copy gets ESTALE, unless its
 * handle has been inserted and owned again.
 */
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
/*
 * As snprintf. One line for each thread that has held up the library's wait for readers for 100 ms
 * or more: its ID as gettid gives it, its name, and how long it has been waited for. Empty if none.
 * It knows only threads that have called this library.
 */
int hantab_describe_readers(char *buffer, size_t size);
/*
 * As snprintf. One line for each entry that has references, removed or not: its handle and how
 * many.
 */
int hantab_describe_references(const hantab *table, char *buffer, size_t size);

/* ---- The process ---- */

/*
 * A forked child may use every table, with no call beforehand. This only reports whether the fork
 * handlers could be installed when the library was loaded: ENOMEM if not.
 */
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
