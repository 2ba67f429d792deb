/*
 * The table, and how the data in core/ fits together.
 *
 * A handle is an index and a stamp (layout.h). The directory turns the index into the address of a
 * slot, in a page that never moves (directory.h, page.h). A slot is a state word and a value
 * (slot.h), and the handle is live exactly while that word holds its stamp and the phase LIVE.
 * Slots without an entry are on stacks (stack.h), of which each thread has its own (stripe.h).
 *
 * A lookup takes no lock and writes nothing, and is safe for three reasons.
 *
 * First, a stale handle never matches. The stamp advances each time a slot is allocated, and every
 * change to a shared state word is a compare-and-swap that expects the handle's stamp. When a
 * shrink gives a page back, its slots' generations are saved, and they are restored with the page
 * (page.h). A stamp comes again only with HANTAB_REUSE_WRAP, or if the caller chooses
 * it.
 *
 * Second, a lookup returns the handle's own value. It loads the state, the value, and the state
 * again. An insert stores the value before it releases LIVE, so the value is no older than the
 * entry. Any later value is stored with release after the entry has died, so a lookup that sees one
 * fails its second look at the state.
 *
 * Third, memory outlives its readers. Every call reads the directory inside a read section or under
 * the growth lock, and old directories and dropped pages are freed only after a grace period.
 * Values are protected in the same way: see reclaim/reclaim.c.
 *
 * invariants.c lists what must hold of a table at rest, and checks it in test builds.
 */
#ifndef HANTAB_TABLE_H
#define HANTAB_TABLE_H

#include "stripe.h"

#define NAME_SIZE 64

struct wakeup;

/*
 * A constant argument of functions that both paths inline. On the fast one they may assume what
 * alloc/alloc.h has checked, and the compiler drops the other cases.
 */
enum path {
	GENERAL_PATH,
	FAST_PATH
};

/* Why calls must leave the fast path. The last two concern only inserts: see alloc/throttle.h. */
enum detour {
	DETOUR_ALWAYS = 1,
	DETOUR_BEHIND = 2,
	DETOUR_OVER_LIMIT = 4
};

/* What a library thread does for the table. */
enum worker_job {
	NO_WORKER,
	WORKER_AWAITS_READERS, /* and leaves the destructors to the program */
	WORKER_DESTROYS
};

/* See alloc/throttle.h. owed, paid and stalled_at count destructors, and wrap around. */
struct throttle {
	/* The range within which the limit on the backlog follows the capacity. */
	uint64_t lowest_limit;
	uint64_t highest_limit;
	_Alignas(8) _Atomic uint64_t patience;
	_Atomic uint64_t gave_up_at;
	_Atomic uint64_t paused; /* the nanoseconds of all writers */
	_Atomic size_t owed;
	_Atomic size_t paid; /* a copy, which spares writers the worker's cache line */
	_Atomic size_t stalled_at;
	_Atomic int32_t passes;
	_Atomic uint32_t next_passes;
	_Atomic uint32_t stalls; /* the different destructors on which pauses have given up */
	bool is_bounded;	 /* by max_capacity alone */
};

/* The values that replaces have displaced. See reclaim/old_value.h. */
struct old_values {
	_Atomic record_id newest; /* the top of a stack */
	_Atomic size_t displaced;
	_Atomic size_t destroyed;
	_Atomic size_t held;
	_Atomic size_t borrowed; /* the slots that a heapless table's records take */
	struct dead_queue queue;
};

/* Grouped by who writes what. Lookups read only the first group. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the gaps keep writers apart */
struct hantab {
	/* Constant, or written once for a batch of inserts. */
	struct directory directory;
	struct layout layout;
	void (*report)(const char *message, void *context); /* null unless debugging */
	/* On 64-bit targets, the fields from here to is_closed share a cache line. */
	struct stripes stripes;
	size_t value_size;
	_Alignas(8) _Atomic uint64_t rotation; /* see alloc/free_list.h */
	uint32_t inserts_per_turn;	/* zero unless inserts reclaim: see reclaim/reclaim.c */
	_Atomic uint32_t first_avoided; /* an index: see alloc/free_list.h */
	_Atomic uint32_t detours;	/* see alloc/alloc.h */
	enum worker_job worker_job;
	bool caches_slots;	 /* see slot_cache.h */
	bool rotates;		 /* HANTAB_REUSE_WRAP: see alloc/free_list.h */
	bool defers_reuse;	 /* dead slots go through a queue */
	bool destroys_at_once;	 /* and that queue is the calling thread's: see epilogue.h */
	bool handles_are_chosen; /* until hantab_start_issuing: see api/chosen.c */
	_Atomic bool is_closed;
	void (*destructor)(void *value, hantab_handle handle, void *context);
	void *context;
	char name[NAME_SIZE];

	/* Slots that were reserved ahead of need. They are used after every freed one. */
	_Alignas(CACHE_LINE) struct stack reserve;

	_Alignas(CACHE_LINE) struct {
		struct mutex lock; /* never held while waiting for readers */
		/* The slots in this range have a page, but have not been put on the free list. */
		uint32_t next_index;
		uint32_t end_index;
		uint32_t shrunk_in; /* a fork generation */
		bool is_shrinking;
		_Atomic bool finished;
		_Atomic uint32_t capacity;
	} growth;
	struct mutex shrink_lock; /* never held while waiting for readers */
	_Atomic uint32_t retired;
	struct memory memory;

	struct throttle throttle;

	struct {
		struct mutex lock;
		_Atomic(const void *) latest_misuse;
		struct list node;	 /* among the tables of api/debug.c, under its lock */
		bool has_reported_holds; /* under the reclaim lock */
		/* Under the watchdog's lock. */
		bool has_reported_lock;
		uint64_t reported_stall;
	} debug;

	_Alignas(CACHE_LINE) struct {
		struct mutex lock;   /* held while the table's destructors run */
		uint32_t next_queue; /* to be drained */
		/* These leave out the destructors that inserts run. */
		_Atomic size_t destructors_run;
		_Alignas(8) _Atomic hantab_handle running;
		_Atomic uint64_t running_since; /* or since a few destructors before it */
	} reclaim;
	/* How many values had been forgotten when a wait last looked, and their grace period. */
	struct {
		_Atomic size_t count;
		_Alignas(8) _Atomic uint64_t target;
	} forgotten;
	struct event progress; /* see wakeup.h */

	struct old_values old_values;

	/* See api/destroy.c. */
	struct {
		/* The indexes that destructors have filled: | end:32 | first:32 |, or zero. */
		_Alignas(8) _Atomic uint64_t filled;
		_Atomic uint32_t visits;
		uint32_t next_index;
		void (*end_visit)(hantab *table);
	} closing;

	struct {
		/* See wakeup.h. */
		struct wakeup *wakeup; /* null unless it uses a worker */
		_Atomic bool is_requested;
		_Atomic bool keeps_its_thread; /* see reclaim/worker.c */
		_Atomic bool must_flush;       /* see reclaim/worker.h */
		struct hantab *next_request;
		/* Under the workers' lock. */
		bool is_owed_answer;
		struct list node;	/* among its worker's tables that have work */
		struct list membership; /* among those that matter after a fork */
	} work;
};

HOT_PATH bool uses_worker(const hantab *table)
{
	return table->worker_job != NO_WORKER;
}

HOT_PATH bool worker_destroys(const hantab *table)
{
	return table->worker_job == WORKER_DESTROYS;
}

HOT_PATH struct links free_links_on(const hantab *table, enum path path)
{
	return (struct links){ &table->directory, path == GENERAL_PATH && table->rotates };
}

HOT_PATH struct links free_links(const hantab *table)
{
	return free_links_on(table, GENERAL_PATH);
}

_Static_assert(offsetof(struct hantab, directory) == 0, "the inline paths start here");

/* ---- Counts of values, which are exact only while no writer is active ---- */

/* While writers are active, a sum can include a decrement without the increment before it. */
static inline size_t at_least_zero(size_t sum)
{
	return sum > PTRDIFF_MAX ? 0 : sum;
}

static inline size_t count_live(const hantab *table)
{
	return at_least_zero(live_sum(&table->stripes));
}

static inline size_t count_reclaimed(const hantab *table)
{
	/* Acquire, for old_value_free_spent. */
	return counter_sum(&table->stripes, COUNTER_RECLAIMED) +
	       load_acquire(&table->old_values.destroyed);
}

/*
 * Removed or replaced, and not yet reclaimed. A race can make it too high, but never too low.
 *
 * Both totals only rise, and a value is counted as deferred before it is counted as reclaimed. So
 * reading the reclaimed first cannot miss a value, even one that a destructor has just removed.
 */
static inline size_t count_uncollected(const hantab *table)
{
	size_t reclaimed = count_reclaimed(table);

	return counter_sum(&table->stripes, COUNTER_DEFERRED) +
	       load_relaxed(&table->old_values.displaced) - reclaimed;
}

/* The slots that uncollected values and records occupy. */
static inline size_t count_uncollected_slots(const hantab *table)
{
	size_t reclaimed = counter_sum(&table->stripes, COUNTER_RECLAIMED);

	/* Acquire, for free_used. */
	return load_acquire(&table->old_values.borrowed) +
	       counter_sum(&table->stripes, COUNTER_DEFERRED) - reclaimed;
}

/* The uncollected values that wait for a hold to end. */
static inline size_t count_held(const hantab *table)
{
	uint32_t slots = held_sum(&table->stripes);

	/* More than there are is a sum below zero. */
	return (slots <= directory_limit(&table->directory) ? slots : 0) +
	       at_least_zero(load_relaxed(&table->old_values.held));
}

/* The other uncollected values, which wait only for readers or for their destructors. */
static inline size_t count_backlog(const hantab *table)
{
	return at_least_zero(count_uncollected(table) - count_held(table));
}

#endif
