#include "claim.h"

#include "grow.h"

static bool find_slot(hantab *table, struct claim *claim)
{
	struct stripe *stripe = stripes_seat(&table->stripes).stripe;

	return stripe &&
	       (free_list_pop(table, stripe, claim) || free_list_borrow(table, stripe, claim));
}

/*
 * The verdict on a table that cannot grow, or OK to look again. A free slot can move past a single
 * scan, so the verdict needs a second one that finds nothing changed, and rests on what was read
 * between the two.
 */
static hantab_status confirm_full(const hantab *table, uint32_t pops)
{
	size_t uncollected = tally_uncollected(&table->stripes);
	uint32_t pops_now;

	if (!free_list_is_empty(table, &pops_now) || pops_now != pops)
		return HANTAB_OK;
	return uncollected > 0 ? HANTAB_EAGAIN : HANTAB_EFULL;
}

SLOW_PATH hantab_status claim_slot_slowly(hantab *table, struct claim *claim)
{
	hantab_status status = HANTAB_OK;

	while (status == HANTAB_OK && !find_slot(table, claim)) {
		uint32_t pops;

		if (!free_list_is_empty(table, &pops))
			continue;
		if (grow_is_finished(table))
			status = confirm_full(table, pops);
		else
			status = grow_if_still_empty(table, pops);
	}
	return status;
}
