#include "free_list.h"

/* How many reserved slots a stripe may use before it looks for freed ones on the others again. */
#define RESERVE_STREAK 64U

/* The stacks are numbered by stripe, and the reserve comes last. */
static struct stack *numbered_stack(hantab *table, uint32_t number, uint32_t stripes)
{
	return number < stripes ? &table->stripes.array[number].free : &table->reserve;
}

bool free_list_borrow(hantab *table, struct stripe *home, struct claim *claim)
{
	uint32_t stripes = stripes_count(&table->stripes);
	uint32_t hint = load_relaxed(&home->last_lender);
	uint32_t lender = hint;
	bool found;

	rcu_enter();
	found = stack_pop(numbered_stack(table, lender, stripes), &table->directory, claim);
	for (uint32_t number = 0; !found && number <= stripes; number++) {
		lender = number;
		found = stack_pop(numbered_stack(table, lender, stripes), &table->directory, claim);
	}
	rcu_leave();

	if (!found)
		return false;
	if (lender == stripes && (claim->index + 1) % RESERVE_STREAK == 0)
		lender = 0;
	if (lender != hint)
		store_relaxed(&home->last_lender, lender);
	return true;
}

static bool stack_is_empty(const struct stack *stack, uint32_t *pops)
{
	uint64_t head = stack_head(stack);

	*pops += head_tag(head);
	return head_top(head) == NO_INDEX;
}

bool free_list_is_empty(const hantab *table, uint32_t *pops)
{
	uint32_t stripes = stripes_count(&table->stripes);

	*pops = 0;
	for (uint32_t i = 0; i < stripes; i++) {
		if (!stack_is_empty(&table->stripes.array[i].free, pops))
			return false;
	}
	return stack_is_empty(&table->reserve, pops);
}
