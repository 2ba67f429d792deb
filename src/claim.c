#include "claim.h"

#include "grow.h"
#include "throttle.h"

/* A few microseconds, in which the winner of a race takes a good many neighbouring slots. */
#ifndef BORROWER_BACKOFF
#define BORROWER_BACKOFF 8192U
#endif

static bool find_slot(hantab *table, struct claim *claim)
{
	struct stripe *stripe = stripes_seat(&table->stripes).stripe;

	if (unlikely(!stripe))
		return false;
	while (unlikely(!free_list_pop(table, stripe, claim))) {
		enum pop pop = free_list_borrow(table, stripe, claim);
		ck_backoff_t delay = BORROWER_BACKOFF;

		if (pop != POP_CONTENDED)
			return pop == POP_DONE;
		back_off(&delay);
	}
	return true;
}

/*
 * The verdict on a table that cannot grow, or OK to look again. A free slot can move past a single
 * survey, so the verdict needs a second one that finds nothing changed, and rests on what was read
 * between the two.
 */
static hantab_status confirm_full(const hantab *table, const struct survey *first, size_t needed)
{
	size_t uncollected = tally_uncollected(&table->stripes);
	struct survey second = free_list_survey(table);

	if (second.any_usable || second.any_resting || second.pops != first->pops)
		return HANTAB_OK;
	return uncollected >= needed ? HANTAB_EAGAIN : HANTAB_EFULL;
}

static hantab_status pause_or_grow(hantab *table, const struct survey *survey,
				   struct demand *demand)
{
	enum throttle throttle = throttle_growth(table, &demand->end_of_pause);

	if (throttle == THROTTLE_PAUSED)
		return HANTAB_OK;
	return grow_if_still_empty(table, survey->pops,
				   throttle == THROTTLE_SPENT ? demand->slots : SIZE_MAX);
}

/* OK means that it is worth looking again. */
static hantab_status make_room(hantab *table, struct demand *demand)
{
	struct survey survey = free_list_survey(table);
	hantab_status status = HANTAB_EFULL;

	if (survey.any_usable)
		return HANTAB_OK;
	if (survey.any_resting && free_list_round_is_long(&survey)) {
		free_list_end_round(table, &survey);
		return HANTAB_OK;
	}
	if (!grow_is_finished(table))
		status = pause_or_grow(table, &survey, demand);
	/* A short round is better than no slot. */
	if (status != HANTAB_OK && survey.any_resting) {
		free_list_end_round(table, &survey);
		return HANTAB_OK;
	}
	return status == HANTAB_EFULL ? confirm_full(table, &survey, demand->slots) : status;
}

hantab_status claim_towards(hantab *table, struct demand *demand, struct claim *claim)
{
	hantab_status status = HANTAB_OK;

	while (status == HANTAB_OK && !find_slot(table, claim))
		status = make_room(table, demand);
	return status;
}
