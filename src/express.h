/*
 * The common case of the calls that write, as code that makes no call into the rest of the library.
 *
 * An express path uses the same steps as the general one, and either finishes or has changed no
 * entry. It leaves out whatever ThreadSanitizer must be told, and a thread's first section. Insert
 * and remove also leave out debug mode, wrapping generations, poisoned copies, guests on a stripe,
 * and a lost race for a slot.
 */
#ifndef HANTAB_EXPRESS_H
#define HANTAB_EXPRESS_H

#include "entry.h"
#include "free_list.h"

/* Inside a section. As entry_locate, but a 32-bit index takes the inline paths' shorter way. */
HOT_PATH bool express_locate(const hantab *table, hantab_handle handle, struct entry *entry)
{
	const struct hantab_inline_slot *slot;

	if (unlikely(!hantab_inline_locate(hantab_inline_view(table), (uint32_t)handle, &slot)))
		return entry_locate(table, handle, entry) && entry->stamp <= UINT32_MAX;
	*entry = (struct entry){ { (struct slot *)(uintptr_t)slot, (uint32_t)handle },
				 handle >> 32 };
	return true;
}

HOT_PATH bool express_seat(const hantab *table, struct seat *seat)
{
	uint32_t number = this_thread()->number;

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

/* Inside a section. */
HOT_PATH enum pop express_pop(hantab *table, struct stripe *stripe, struct claim *claim)
{
	enum pop pop = stack_try_pop(express_stack(stripe), express_links(table), claim);
	uint32_t lender;

	if (likely(pop != POP_EMPTY))
		return pop;
	/* A thread that only inserts lives on another's removes, or on the reserve. */
	lender = load_relaxed(&stripe->last_lender);
	if (unlikely(lender & LENDER_IS_BUSY))
		return POP_CONTENDED;
	pop = stack_try_pop(free_list_lender(table, lender), express_links(table), claim);
	if (unlikely(pop == POP_CONTENDED))
		store_relaxed(&stripe->last_lender, lender | LENDER_IS_BUSY);
	else if (pop == POP_DONE && lender >= stripes_count(&table->stripes))
		store_relaxed(&stripe->last_lender, free_list_next_lender(table, lender));
	return pop;
}

HOT_PATH bool express_claim(hantab *table, struct seat *seat, struct claim *claim)
{
	struct section section;
	bool is_done;

	if (unlikely(!rcu_try_enter(&section)))
		return false;
	is_done = express_seat(table, seat) && express_pop(table, seat->stripe, claim) == POP_DONE;
	rcu_leave_entered(section);
	return likely(is_done);
}

#endif
