/*
 * The common case of insert and remove, as code that makes no call into the rest of the library.
 *
 * An express path uses the same steps as the general one, and either finishes or has changed
 * nothing. It leaves out debug mode, wrapping generations, whatever a sanitizer must be told,
 * guests on a stripe, a thread's first section, and a lost race for a slot.
 */
#ifndef HANTAB_EXPRESS_H
#define HANTAB_EXPRESS_H

#include "rcu.h"
#include "table.h"

/* The test for ThreadSanitizer comes first, so that the compiler can drop every later one. */
HOT_PATH bool express_seat(const hantab *table, struct seat *seat)
{
	uint32_t number = this_thread()->number;

	if (tsan_is_blind())
		return false;
	if (unlikely(!table))
		return false;
	if (unlikely(!table->is_express))
		return false;
	if (unlikely(number >= stripes_count(&table->stripes)))
		return false;
	*seat = (struct seat){ &table->stripes.array[number], false };
	return true;
}

HOT_PATH struct links express_links(const hantab *table)
{
	return (struct links){ &table->directory, false };
}

/* Without turns, only a stripe's first stack is used. */
HOT_PATH struct stack *express_stack(struct stripe *stripe)
{
	return &stripe->free[0];
}

HOT_PATH bool express_claim(hantab *table, struct seat *seat, struct claim *claim)
{
	struct section section;
	enum pop pop;

	if (unlikely(!express_seat(table, seat) || !rcu_try_enter(&section)))
		return false;
	pop = stack_try_pop(express_stack(seat->stripe), express_links(table), claim);
	if (unlikely(pop == POP_EMPTY)) {
		/* A thread that only inserts lives on another's removes. */
		uint32_t lender = load_relaxed(&seat->stripe->last_lender);

		if (lender < stripes_count(&table->stripes))
			pop = stack_try_pop(express_stack(&table->stripes.array[lender]),
					    express_links(table), claim);
		if (unlikely(pop == POP_CONTENDED))
			store_relaxed(&seat->stripe->last_lender, lender | LENDER_IS_BUSY);
	}
	rcu_leave_entered(section);
	return likely(pop == POP_DONE);
}

#endif
