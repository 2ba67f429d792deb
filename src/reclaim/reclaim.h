/* The steps from a dead slot to a free one: see reclaim.c. */
#ifndef HANTAB_RECLAIM_H
#define HANTAB_RECLAIM_H

#include "../core/epilogue.h"

/* ---- For inserts ---- */

/* glibc keeps this many freed blocks of a size for each thread, where they are cheapest. */
#ifndef DESTRUCTORS_PER_TURN
#define DESTRUCTORS_PER_TURN 7U
#define COPIES_PER_TURN 128U
#endif

/*
 * Reclaims about this many of the stripe's slots, if it may, and never waits. Returns how many it
 * freed. On the fast path it leaves them on the stripe's reusable stack instead.
 */
INTERNAL size_t reclaim_take_turn(hantab *table, struct stripe *stripe, size_t wanted,
				  enum path path);

/* For an insert with no free slot: frees its stripe's, or in a full table any that are reusable. */
INTERNAL bool reclaim_for_insert(hantab *table, struct stripe *own);

/* Counts inserts, unless they are due to take a turn. Sharers of a stripe may lose a count. */
HOT_PATH bool reclaim_try_count(struct stripe *stripe, size_t count)
{
	uint32_t left = load_relaxed(&stripe->inserts_left);

	if (unlikely(left < count))
		return false;
	store_relaxed(&stripe->inserts_left, (uint16_t)(left - count));
	return true;
}

/* Before a call adds this many entries: counts them, and takes a turn if one is due. */
INTERNAL void reclaim_before_inserts(hantab *table, size_t count);

/* Takes a turn if one is due, so that reclaim_try_count will then count one insert. */
HOT_PATH void reclaim_before_fast_insert(hantab *table, struct stripe *stripe)
{
	uint32_t per_turn = table->inserts_per_turn;

	if (load_relaxed(&stripe->inserts_left) > 0)
		return;
	store_relaxed(&stripe->inserts_left, (uint16_t)(per_turn ? per_turn : UINT16_MAX));
	if (per_turn)
		reclaim_take_turn(table, stripe, per_turn, FAST_PATH);
}

/* ---- Under the table's reclaim lock ---- */

/* What to do about a stripe whose inserts are taking turns. */
enum deference {
	WAIT_FOR_INSERTS,
	SKIP_IF_BUSY,
	SKIP_IF_SERVED /* also leave the ready slots to its inserts, while they keep up */
};

struct outstanding {
	uint64_t target;      /* the grace period that the waiting values need, or zero */
	bool is_with_inserts; /* some values may be, and those inserts may stop at any time */
};

/* Makes ready the values that have had their grace period, and gathers new ones if it may. */
INTERNAL struct outstanding reclaim_advance(hantab *table, enum deference deference,
					    bool may_gather);

/* What to do with the reclaim lock during a wait for readers. */
enum lock_use {
	KEEP_LOCK,
	DROP_LOCK /* so that other callers can wait for the same grace period */
};

/* Makes ready every value whose remove and last release have returned. Always waits for readers. */
INTERNAL void reclaim_catch_up(hantab *table, enum lock_use use);

/* How long one table's destructors may run while another table or a thread waits. */
#define TIME_SLICE MILLISECOND

#ifndef SORTER_CELLS
#define SORTER_CELLS 4096U
#endif

/*
 * Puts freed slots back in the order of their addresses. Entries die in any order, so lists that
 * kept that order would soon be shuffled. Writers and the worker would then miss the cache at every
 * slot, and write to each other's lines.
 *
 * It is a bitmap of indexes, whose words are direct-mapped to cells. Empty when zeroed.
 */
struct sorter {
	uint64_t words[SORTER_CELLS];
	uint32_t word_numbers[SORTER_CELLS];
	/* The range of cells in use. */
	uint32_t first_cell;
	uint32_t end_cell;
};

/* What may cut a drain short. */
struct slice {
	uint64_t deadline; /* the destructor that is running then always finishes */
	/* If set, the deadline counts only once this event has changed. That saves clock reads. */
	const struct event *event;
	uint32_t seen;
	enum deference deference;
	struct sorter *sorter; /* the worker's */
	uint64_t began;
	bool is_slow;
	bool is_over;
};

#define UNLIMITED_SLICE (&(struct slice){ .deadline = NO_DEADLINE })

/* Outside any section. Destroys and frees at most limit ready values, and returns how many. */
INTERNAL size_t reclaim_drain(hantab *table, size_t limit, struct slice *slice);

enum queues {
	OWN_QUEUE, /* of the slots that the caller has removed */
	ALL_QUEUES
};

/*
 * For a table that has no readers left: drains with no grace period. Was there anything to drain?
 * If so, its destructors may have left more in the other queues.
 */
INTERNAL bool reclaim_without_readers(hantab *table, enum queues queues);

/* In a process with one thread. Afterwards the next remove or replace asks for the worker. */
INTERNAL void reclaim_gather_all(hantab *table);

/* ---- For every call that may end a value ---- */

INTERNAL void reclaim_run_epilogue(void);

/* Outside the library's own section. Once this returns, the table may have been freed. */
HOT_PATH void reclaim_finish_call(void)
{
	if (unlikely(hantab_epilogue.table))
		reclaim_run_epilogue();
}

#endif
