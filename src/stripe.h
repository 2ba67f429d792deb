/*
 * A table's hot shared words, striped by thread so that writers do not share cache lines.
 *
 * Thread n uses stripe n, and is the only one to write that stripe's own counts, which it can do
 * without a locked instruction. Threads beyond the last stripe are guests on the others.
 */
#ifndef HANTAB_STRIPE_H
#define HANTAB_STRIPE_H

#include "row.h"
#include "stack.h"
#include "thread.h"

enum tally {
	TALLY_LIVE,
	TALLY_DOOMED,	 /* entries whose slots were not free when their remove returned */
	TALLY_RECLAIMED, /* those that have been dealt with since */
	TALLY_PINNED,	 /* of the rest, those that are still held */
	TALLY_KINDS
};

/* Rows, earlier batches first. Empty if first is NO_INDEX. */
struct queue {
	uint32_t first;
	uint32_t last;
};

/* Added to a last_lender, after a lost race there: the next borrower starts elsewhere. */
#define LENDER_IS_BUSY (UINT32_C(1) << 31)

struct stripe {
	_Alignas(CACHE_LINE) struct stack free[2];
	_Atomic uint32_t dead;	      /* a stack of rows with newly dead slots */
	_Atomic uint32_t last_lender; /* where this stripe last found a slot when it had none */
	_Atomic size_t own_counts[TALLY_KINDS];

	_Alignas(CACHE_LINE) _Atomic size_t guest_counts[TALLY_KINDS];
	/* Under the table's reclaim lock. */
	struct queue queues[STAGES];
	struct handful in_hand; /* ready, and off the queue so that later slots cannot jump it */
};

/* Allocated with the first page, so that an empty table stays small on a large machine. */
struct stripes {
	_Atomic uint32_t count; /* a power of two, or zero */
	struct stripe *array;
};

/* Where the calling thread works. */
struct seat {
	struct stripe *stripe;
	bool is_guest;
};

INTERNAL bool stripes_allocate(struct stripes *stripes, struct memory *memory, uint32_t max_slots);
INTERNAL void stripes_finish(struct stripes *stripes, struct memory *memory);

HOT_PATH uint32_t stripes_count(const struct stripes *stripes)
{
	/* Acquire, for stripes_allocate: the array is there. */
	return load_acquire(&stripes->count);
}

INTERNAL struct seat stripes_find_seat(const struct stripes *stripes);

/* The stripe is null only if the table has never had a slot. */
HOT_PATH struct seat stripes_seat(const struct stripes *stripes)
{
	uint32_t number = this_thread()->number;

	if (likely(number < stripes_count(stripes)))
		return (struct seat){ &stripes->array[number], false };
	return stripes_find_seat(stripes);
}

HOT_PATH void tally_add(struct seat seat, enum tally tally, ptrdiff_t change)
{
	_Atomic size_t *own = &seat.stripe->own_counts[tally];

	/* Release, for tally_sum: whoever counts a slot as reclaimed finds it on the free list. */
	if (unlikely(seat.is_guest))
		add_release(&seat.stripe->guest_counts[tally], (size_t)change);
	else
		store_release(own, load_relaxed(own) + (size_t)change);
}

/* Wraps around. Not a snapshot. */
INTERNAL size_t tally_sum(const struct stripes *stripes, enum tally tally);

INTERNAL size_t tally_live(const struct stripes *stripes);
INTERNAL size_t tally_uncollected(const struct stripes *stripes);
/* The uncollected entries that wait only for readers or for their destructors. */
INTERNAL size_t tally_backlog(const struct stripes *stripes);

#endif
