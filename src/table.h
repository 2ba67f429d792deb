/* The table itself, grouped by who writes what. Lookups read only the first group. */
#ifndef HANTAB_TABLE_H
#define HANTAB_TABLE_H

#include "directory.h"
#include "layout.h"
#include "list.h"
#include "os.h"
#include "stripe.h"

#define NAME_SIZE 64

/* Lists of the records in old_value.h. */
struct old_values {
	_Atomic uintptr_t fresh;
	_Atomic size_t allocated;
	/* Under the reclaim lock. */
	uintptr_t parked;
	uintptr_t waiting;
	uintptr_t ready;
	uintptr_t last_ready;
};

/* Dead slots go back to a stack in runs of this many rows: one contended step for all. */
#define ROWS_PER_RUN 6U

/* Whose destructors are under way. It is here so that a forked child can free what they leave. */
struct draining {
	uintptr_t old_value;
	struct stripe *stripe;
	uint32_t count;
	struct handful rows[ROWS_PER_RUN];
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the gaps keep writers apart */
struct hantab {
	/* Constant, or written once for a batch of inserts. */
	struct directory directory;
	struct layout layout;
	struct stripes stripes;
	_Alignas(8) _Atomic uint64_t round; /* see free_list.h */
	size_t value_size;
	void (*destructor)(void *value, hantab_handle handle, void *context);
	void *context;
	void (*report)(const char *message, void *context); /* null unless debugging */
	bool is_express;				    /* see express.h */
	bool takes_turns;
	bool defers_reuse;
	bool uses_thread;
	bool is_polled; /* the thread only waits out grace periods, and runs no destructor */
	bool poisons;	/* reclaimed copies, for AddressSanitizer */
	char name[NAME_SIZE];

	/* Slots that were reserved ahead of need. They are used after every freed one. */
	_Alignas(CACHE_LINE) struct stack reserve;

	_Alignas(CACHE_LINE) struct {
		struct mutex lock; /* never held while waiting for readers */
		/* The slots in this range have a page, but have not been put on the free list. */
		uint32_t next_index;
		uint32_t end_index;
		uint32_t first_gap; /* no page below this one is waiting to be restored */
		bool is_shrinking;
		_Atomic bool finished;
		_Atomic uint32_t capacity;
	} growth;
	struct mutex shrink_lock; /* taken before the growth lock; nor is it held for readers */
	_Atomic uint32_t retired;
	struct memory memory;

	struct {
		_Alignas(8) _Atomic uint64_t moved_at;
		_Atomic size_t reclaimed; /* the tally, when an insert last saw it move */
	} throttle;

	struct {
		struct mutex lock;
		_Atomic(const void *) latest_misuse;
	} debug;

	_Alignas(CACHE_LINE) struct {
		struct mutex lock; /* held while the table's destructors run */
		uint32_t next_turn;
		uint32_t era; /* os_era when it last looked for strays */
		size_t destructors_run;
		struct draining draining;
	} reclaim;
	struct old_values old_values;

	struct {
		_Atomic bool is_calling; /* it is on the stack of calls for the library's thread */
		struct hantab *next_caller;
		/* Under that thread's lock. */
		struct list node;	/* among the tables that have work */
		struct list membership; /* among all that it serves */
	} service;
};

_Static_assert(offsetof(struct hantab, directory) == 0, "the inline paths start here");

#endif
