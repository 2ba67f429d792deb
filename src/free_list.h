/*
 * A table's free slots: a stack on each stripe, and the reserve.
 *
 * A slot is moved only by a thread that is using it for an entry, and one at a time. Nothing
 * carries a batch from stack to stack, so a thread that stops hides no slot but its own.
 */
#ifndef HANTAB_FREE_LIST_H
#define HANTAB_FREE_LIST_H

#include "rcu.h"
#include "table.h"

HOT_PATH void free_list_push(struct stripe *stripe, struct run run)
{
	stack_push(&stripe->free, run);
}

/* From the caller's own stripe only. */
HOT_PATH bool free_list_pop(hantab *table, struct stripe *stripe, struct claim *claim)
{
	bool found;

	rcu_enter();
	found = stack_pop(&stripe->free, &table->directory, claim);
	rcu_leave();
	return found;
}

/* From any stack. It can miss a slot that moves while it looks. */
INTERNAL bool free_list_borrow(hantab *table, struct stripe *home, struct claim *claim);

/*
 * Were all the stacks empty? If two calls both say so with the same *pops, they all were at once,
 * from the end of the first call to the start of the second.
 */
INTERNAL bool free_list_is_empty(const hantab *table, uint32_t *pops);

#endif
