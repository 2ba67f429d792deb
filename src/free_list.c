#include "free_list.h"

/* How many reserved slots a stripe may use before it looks for freed ones on the others again. */
#define RESERVE_STREAK 64U

/* The stacks are numbered by stripe, and the reserve comes last. */
static struct stack *numbered_stack(hantab *table, uint32_t number, uint32_t stripes)
{
	return number < stripes ? free_list_usable(table, &table->stripes.array[number])
				: &table->reserve;
}

bool free_list_borrow(hantab *table, struct stripe *home, struct claim *claim)
{
	uint32_t stripes = stripes_count(&table->stripes);
	uint32_t hint = load_relaxed(&home->last_lender);
	/* Odd, so that it visits every stripe, and its own, so that two borrowers part ways. */
	uint32_t step = 2 * (uint32_t)(home - table->stripes.array) + 1;
	uint32_t lender = hint;
	bool found;

	rcu_enter();
	found = stack_pop(numbered_stack(table, lender, stripes), links_of(&table->directory),
			  claim);
	for (uint32_t tried = 0; !found && tried <= stripes; tried++) {
		lender = tried < stripes ? (hint + (tried + 1) * step) & (stripes - 1) : stripes;
		found = stack_pop(numbered_stack(table, lender, stripes),
				  links_of(&table->directory), claim);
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

static bool has_slot(const struct stack *stack, struct survey *survey)
{
	uint64_t head = stack_head(stack);

	survey->pops += head_tag(head);
	return head_top(head) != NO_INDEX;
}

struct survey free_list_survey(const hantab *table)
{
	struct survey survey = { .round = load_relaxed(&table->round) };
	uint32_t stripes = stripes_count(&table->stripes);
	size_t usable = survey.round & 1;

	for (uint32_t i = 0; i < stripes; i++) {
		const struct stack *stacks = table->stripes.array[i].free;

		survey.any_usable |= has_slot(&stacks[usable], &survey);
		if (table->takes_turns)
			survey.any_resting |= has_slot(&stacks[!usable], &survey);
	}
	survey.any_usable |= has_slot(&table->reserve, &survey);
	return survey;
}

bool free_list_is_round_apart(uint32_t earlier_pops, uint32_t pops)
{
	uint32_t length = pops - earlier_pops;

	/* An older survey can meet a newer note, and must not take that for a wrap-around. */
	return length >= SHORTEST_ROUND && length <= UINT32_MAX - UINT32_MAX / 256;
}

/* The round word is | pops when it began:32 | its number:32 |. */
bool free_list_round_is_long(const struct survey *survey)
{
	return free_list_is_round_apart((uint32_t)(survey->round >> 32), survey->pops);
}

void free_list_end_round(hantab *table, const struct survey *survey)
{
	uint64_t round = survey->round;

	cas_relaxed(&table->round, &round, (uint64_t)survey->pops << 32 | (uint32_t)(round + 1));
}
