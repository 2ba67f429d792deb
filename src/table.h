/* The table itself, grouped by who writes what. Lookups read only the first group. */
#ifndef HANTAB_TABLE_H
#define HANTAB_TABLE_H

#include "directory.h"
#include "layout.h"
#include "list.h"
#include "os.h"
#include "stripe.h"

#define NAME_SIZE 64

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the gaps keep writers apart */
struct hantab {
	/* Constant, or written once a page. */
	struct directory directory;
	struct layout layout;
	struct stripes stripes;
	void (*destructor)(void *value, hantab_handle handle, void *context);
	void *context;
	bool defers_reuse; /* a dead slot has to wait for its readers */
	bool uses_thread;
	char name[NAME_SIZE];

	/* Slots that were reserved ahead of need. They are used after every freed one. */
	_Alignas(CACHE_LINE) struct stack reserve;

	_Alignas(CACHE_LINE) struct {
		struct mutex lock; /* never held while waiting for readers */
		/* The slots in this range have a page, but have not been put on the free list. */
		uint32_t next_index;
		uint32_t end_index;
		_Atomic uint32_t capacity;
		_Atomic bool finished; /* every slot that there can be has been on the free list */
	} growth;
	_Atomic uint32_t retired;
	struct memory memory;

	struct {
		_Atomic size_t reclaimed; /* the tally, when an insert last saw it move */
		_Atomic uint64_t moved_at;
	} throttle;

	_Alignas(CACHE_LINE) struct {
		struct mutex lock; /* held while the table's destructors run */
		uint32_t next_stripe;
	} reclaim;

	struct {
		_Atomic bool is_calling; /* it is on the stack of calls for the library's thread */
		struct hantab *next_caller;
		struct list node; /* under that thread's lock */
	} service;
};

_Static_assert(offsetof(struct hantab, directory) == 0, "the inline paths start here");

#endif
