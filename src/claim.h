/* Getting a free slot for a new entry: from the caller's stripe, another's, or by growing. */
#ifndef HANTAB_CLAIM_H
#define HANTAB_CLAIM_H

#include "free_list.h"

INTERNAL hantab_status claim_slot_slowly(hantab *table, size_t needed, struct claim *claim);

/* Claims one slot. How many the caller still needs decides between EAGAIN and EFULL. */
HOT_PATH hantab_status claim_slot(hantab *table, size_t needed, struct claim *claim)
{
	struct stripe *stripe = stripes_seat(&table->stripes).stripe;

	if (likely(stripe && free_list_pop(table, stripe, claim)))
		return HANTAB_OK;
	return claim_slot_slowly(table, needed, claim);
}

#endif
