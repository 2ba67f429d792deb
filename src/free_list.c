#include "free_list.h"

/* Inside a section. */
HOT_PATH enum pop try_stack(hantab *table, uint32_t number, struct claim *claim)
{
	return stack_try_pop(free_list_lender(table, number), links_of(&table->directory), claim);
}

/* Inside a section. Tries every stripe but *lender, and moves that to one that had a slot. */
static enum pop borrow_elsewhere(hantab *table, const struct stripe *home, uint32_t *lender,
				 struct claim *claim)
{
	uint32_t stripes = stripes_count(&table->stripes);
	/* Odd, so that it visits every stripe, and its own, so that two borrowers part ways. */
	uint32_t step = 2 * (uint32_t)(home - table->stripes.array) + 1;
	uint32_t first = *lender;
	enum pop best = POP_EMPTY;

	for (uint32_t tried = 1; tried <= stripes && best != POP_DONE; tried++) {
		uint32_t other = (first + tried * step) & (stripes - 1);
		enum pop pop = other == first ? POP_EMPTY : try_stack(table, other, claim);

		if (pop != POP_EMPTY) {
			best = pop;
			*lender = other;
		}
	}
	return best;
}

enum pop free_list_borrow(hantab *table, struct stripe *home, struct claim *claim)
{
	uint32_t reserve = stripes_count(&table->stripes);
	uint32_t hint = load_relaxed(&home->last_lender);
	uint32_t lender = hint & ~LENDER_IS_BUSY;
	enum pop pop;

	rcu_enter();
	pop = lender == hint ? try_stack(table, lender, claim) : POP_CONTENDED;
	if (pop != POP_DONE) {
		enum pop elsewhere = borrow_elsewhere(table, home, &lender, claim);

		if (elsewhere != POP_EMPTY)
			pop = elsewhere;
	}
	if (pop == POP_EMPTY) {
		lender = reserve;
		pop = try_stack(table, reserve, claim);
	}
	rcu_leave();

	if (pop == POP_EMPTY)
		lender = 0;
	else if (pop == POP_DONE)
		lender = free_list_next_lender(table, lender);
	if (lender != hint)
		store_relaxed(&home->last_lender, lender);
	return pop;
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
