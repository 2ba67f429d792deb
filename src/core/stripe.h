/*
 * The words of a table that every insert and remove writes. There is a copy, or "stripe", for each
 * thread, so that writers do not share cache lines.
 *
 * Thread number n uses stripe n, modulo their count. The first thread to use a stripe becomes its
 * "owner". It alone writes that stripe's own_counts, so it needs no atomic read-modify-write for
 * them. Other threads share the stripe, and use shared_counts, until the owner has exited.
 */
#ifndef HANTAB_STRIPE_H
#define HANTAB_STRIPE_H

#include "../sys/lock.h"
#include "../sys/thread.h"
#include "slot_cache.h"
#include "stack.h"

/* These only rise, except when a forked child corrects them. */
enum counter {
	COUNTER_INSERTED,  /* entries that have become live */
	COUNTER_REMOVED,   /* of those, the ones that have ended */
	COUNTER_DEFERRED,  /* removed entries whose slots were not free when the remove returned */
	COUNTER_RECLAIMED, /* of those, the ones whose slots have been freed since */
	COUNTER_FORGOTTEN, /* values that readers may see, and that no destructor will follow */
	COUNTERS
};

/* Of records, or of dead slots, whose ids are their indexes plus one. Zero ends it, or is empty. */
struct dead_list {
	record_id first;
	record_id last;
};

/* Dead slots or old values, on their way to the destructor. See reclaim/reclaim.c for its lock. */
struct dead_queue {
	record_id spent; /* from here to the first ready one, the destructors have begun */
	struct dead_list ready;
	struct dead_list waiting;
	uint64_t target; /* the grace period that the waiting ones need */
};

/*
 * The dead slots that have yet to join a queue: one stack for the stripe's own thread, and one for
 * those that share it. A gather notes how many it has taken, and leaves the head alone. So the own
 * thread needs no atomic read-modify-write, and it is the count that marks the bottom.
 */
struct dead_stacks {
	_Alignas(8) _Atomic uint64_t heads[2]; /* | pushes:32 | index of the top slot:32 | */
	_Atomic uint32_t gathered[2];
	_Atomic uint64_t bottom; /* the own head, after the last push that found that stack empty */
};

HOT_PATH uint32_t dead_depth(const struct dead_stacks *stacks, bool is_shared, uint64_t head)
{
	return head_tag(head) - load_relaxed(&stacks->gathered[is_shared]);
}

HOT_PATH bool has_dead(const struct dead_stacks *stacks)
{
	return dead_depth(stacks, false, load_relaxed(&stacks->heads[false])) > 0 ||
	       dead_depth(stacks, true, load_relaxed(&stacks->heads[true])) > 0;
}

/* Where a stripe's threads look first when its own stack is empty. Any values are safe. */
struct steal_hint {
	_Atomic uint16_t victim; /* a stripe's number; the number of stripes is the reserve */
	_Atomic uint16_t reserve_streak; /* slots taken from the reserve without a look elsewhere */
	_Atomic bool lost_race;		 /* at the victim, so the next steal starts elsewhere */
	_Atomic bool is_hungry; /* it has had to steal since the table last gave it slots */
};

struct stripe {
	_Alignas(CACHE_LINE) struct stack free[2];
	struct steal_hint steal;
	_Atomic uint16_t inserts_left; /* until the next turn: see struct turns */
	_Atomic size_t own_counts[COUNTERS];
	_Atomic uint32_t held[2]; /* deferred slots that still have a hold; by is_shared */
	struct stack reusable;	  /* dead slots that are done with readers and destructors */
	struct dead_stacks newest;
	_Atomic bool has_waiters; /* see wakeup.h */
	_Atomic uint16_t owner;	  /* a thread's number */
	/* A sequence count: odd while reclaimed slots are on their way to a free list. */
	_Atomic uint32_t freeing_steps;
	_Atomic size_t shared_counts[COUNTERS];

	/* The worker writes this at every destructor, so it is off the owner's cache lines. */
	struct dead_queue dead;
	struct slot_cache cache;
};

/* What a stripe needs if its inserts take turns at draining its queue. */
struct turns {
	_Alignas(CACHE_LINE) struct mutex lock; /* the queue's */
	uint32_t inserts;			/* since the last gather */
	uint64_t looked_at;			/* when a turn last read the clock */
	uint64_t gathered_at;			/* by a turn */
	uint64_t promoted_at;
};

/* Allocated with the first page, so that an empty table stays small on a large machine. */
struct stripes {
	_Atomic uint32_t count; /* a power of two, or zero */
	struct stripe *array;
	struct turns *turns; /* one for each stripe, or null */
};

/* The stripe that the calling thread uses. */
struct stripe_ref {
	struct stripe *stripe;
	bool is_shared; /* the caller is not its owner, and may not use own_counts or the cache */
};

/* For a table of about this many slots. No other thread sees them until they are published. */
INTERNAL bool stripes_allocate(struct stripes *stripes, struct memory *memory, uint32_t slots,
			       bool with_turns);
INTERNAL void stripes_publish(struct stripes *stripes, const struct stripes *allocated);
INTERNAL void stripes_finish(struct stripes *stripes, struct memory *memory);

HOT_PATH uint32_t stripes_count(const struct stripes *stripes)
{
	/* Acquire, for stripes_publish: the array is there. */
	return load_acquire(&stripes->count);
}

INTERNAL struct stripe_ref claim_or_share_stripe(const struct stripes *stripes);

/* False unless the calling thread owns a stripe already. */
HOT_PATH bool find_owned_stripe(const struct stripes *stripes, struct stripe_ref *mine)
{
	uint32_t number = this_thread()->number;
	uint32_t count = stripes_count(stripes);

	if (unlikely(count == 0))
		return false;
	*mine = (struct stripe_ref){ &stripes->array[number & (count - 1)], false };
	return likely(load_relaxed(&mine->stripe->owner) == number);
}

/* The calling thread's stripe. Null only if the table has never had a slot. */
HOT_PATH struct stripe_ref own_stripe(const struct stripes *stripes)
{
	struct stripe_ref mine;

	return find_owned_stripe(stripes, &mine) ? mine : claim_or_share_stripe(stripes);
}

HOT_PATH void counter_add(struct stripe_ref mine, enum counter counter, ptrdiff_t change)
{
	_Atomic size_t *own = &mine.stripe->own_counts[counter];

	/* Release, for counter_sum: a slot that is counted as reclaimed is on the free list. */
	if (unlikely(mine.is_shared))
		add_release(&mine.stripe->shared_counts[counter], (size_t)change);
	else
		store_release(own, load_relaxed(own) + (size_t)change);
}

/* Adds up the stripes, modulo SIZE_MAX + 1. They are not read at one instant. */
INTERNAL size_t counter_sum(const struct stripes *stripes, enum counter counter);
/* COUNTER_INSERTED less COUNTER_REMOVED, likewise. */
INTERNAL size_t live_sum(const struct stripes *stripes);

/* Modulo 2^32, as is the sum. */
HOT_PATH void held_add(struct stripe_ref mine, uint32_t change)
{
	_Atomic uint32_t *held = &mine.stripe->held[mine.is_shared];

	if (unlikely(mine.is_shared))
		add_relaxed(held, change);
	else
		store_relaxed(held, load_relaxed(held) + change);
}

INTERNAL uint32_t held_sum(const struct stripes *stripes);

#endif
