/* Getting a free slot for a new entry: from the caller's stripe, another's, or by growing. */
#ifndef HANTAB_CLAIM_H
#define HANTAB_CLAIM_H

#include "free_list.h"

/* What one call wants. It starts out zero but for the slots. */
struct demand {
	size_t slots; /* still needed, which decides between EAGAIN and EFULL */
	uint64_t end_of_pause;
};

/* Claims one of the slots. */
INTERNAL hantab_status claim_towards(hantab *table, struct demand *demand, struct claim *claim);

HOT_PATH hantab_status claim_slot(hantab *table, struct claim *claim)
{
	return claim_towards(table, &(struct demand){ .slots = 1 }, claim);
}

/* The stamp of the entry that a claimed slot is about to get. */
HOT_PATH uint32_t claim_next_stamp(const hantab *table, struct claim claim)
{
	return layout_next_stamp(&table->layout, state_stamp(slot_peek(claim.slot)));
}

#endif
