/*
 * A table's free slots: a stack on each stripe, and the reserve.
 *
 * A slot is moved only by a thread that is using it for an entry, and one at a time. Nothing
 * carries a batch from stack to stack, so a thread that stops hides no slot but its own.
 * The exception is a shrink.
 *
 * With HANTAB_REUSE_WRAP, free slots take turns. Each stripe then has a second stack, where freed
 * slots rest until the round ends and the two change roles. A slot is used once in a round.
 */
#ifndef HANTAB_FREE_LIST_H
#define HANTAB_FREE_LIST_H

#include "rcu.h"
#include "table.h"

/*
 * A table that can grow ends a round only after this many inserts. It makes a handle with 8 bits
 * of generation last 254 * 1024 inserts, or half of that if shrinks give its slot extra turns.
 */
#ifndef SHORTEST_ROUND
#define SHORTEST_ROUND 1024U
#endif

/* How many reserved slots a stripe may use before it looks for freed ones on the others again. */
#define RESERVE_STREAK 1024U

/* One look at every stack. If two agree and found no slot, there was none between them. */
struct survey {
	bool any_usable;
	bool any_resting;
	uint32_t pops; /* wraps around */
	uint64_t round;
};

/* Any round will do, since a late thread only makes one slot's turn come early or late. */
HOT_PATH struct stack *free_list_usable(const hantab *table, struct stripe *stripe)
{
	return &stripe->free[load_relaxed(&table->round) & 1];
}

/* Where freed slots go. Without turns, that is the usable stack. */
HOT_PATH struct stack *free_list_resting(const hantab *table, struct stripe *stripe)
{
	return &stripe->free[(load_relaxed(&table->round) + table->takes_turns) & 1];
}

/* Lenders are numbered by stripe. Every higher number is the reserve, and counts a streak on it. */
HOT_PATH struct stack *free_list_lender(hantab *table, uint32_t number)
{
	return number < stripes_count(&table->stripes)
		       ? free_list_usable(table, &table->stripes.array[number])
		       : &table->reserve;
}

/* Where to turn first, after this lender has given a slot. */
HOT_PATH uint32_t free_list_next_lender(const hantab *table, uint32_t lender)
{
	uint32_t reserve = stripes_count(&table->stripes);

	if (lender < reserve)
		return lender;
	return lender + 1 < reserve + RESERVE_STREAK ? lender + 1 : 0;
}

HOT_PATH void free_list_push(const hantab *table, struct stripe *stripe, struct run run)
{
	stack_push(free_list_resting(table, stripe), links_of(&table->directory), run);
}

/* The slot at an index that the caller owns. */
HOT_PATH struct claim claim_at(const hantab *table, uint32_t index)
{
	struct claim claim = { .index = index };

	rcu_enter();
	claim.slot = directory_slot(&table->directory, index);
	rcu_leave();
	return claim;
}

/* From the caller's own stripe only. */
HOT_PATH bool free_list_pop(hantab *table, struct stripe *stripe, struct claim *claim)
{
	bool found;

	rcu_enter();
	found = stack_pop(free_list_usable(table, stripe), links_of(&table->directory), claim);
	rcu_leave();
	return found;
}

/*
 * From any usable stack. It can miss a slot that moves while it looks.
 *
 * Two threads that share a stack slow each other several times over, and go on doing so afterwards,
 * because their slots share cache lines. So a borrower that loses a race turns to another stack.
 * POP_CONTENDED means that it has lost, now or just before, on each stack that it could turn to.
 */
INTERNAL enum pop free_list_borrow(hantab *table, struct stripe *home, struct claim *claim);

INTERNAL struct survey free_list_survey(const hantab *table);

INTERNAL bool free_list_is_round_apart(uint32_t earlier_pops, uint32_t pops);
INTERNAL bool free_list_round_is_long(const struct survey *survey);
/* Does nothing if the round has ended since the survey. */
INTERNAL void free_list_end_round(hantab *table, const struct survey *survey);

#endif
