/*
 * What is remembered of a page that has been given back: how far each of its slots had counted, so
 * that old handles stay dead when the page returns.
 *
 * One floor for the page would be smallest, but would charge every slot for the busiest one's use
 * at each shrink. So each slot's distance from the floor is kept too, in as few bits as will do,
 * unless rounding up wastes under a millionth of a slot's generations.
 */
#ifndef HANTAB_AGES_H
#define HANTAB_AGES_H

#include "layout.h"
#include "memory.h"
#include "slot.h"

/* All zero for a page that has never been used. */
struct ages {
	unsigned char *distances;
	uint32_t floor;
	uint32_t bits; /* for each distance; zero if there are none */
};

/* For a page whose slots are all FREE, and stay so. False if there is no memory. */
INTERNAL bool ages_record(struct ages *ages, const struct layout *layout, const struct slot *slots,
			  uint32_t count, struct memory *memory);
INTERNAL void ages_restore(const struct ages *ages, const struct layout *layout, struct slot *slots,
			   uint32_t count);
INTERNAL void ages_forget(struct ages *ages, uint32_t count, struct memory *memory);

INTERNAL bool ages_all_retired(const struct ages *ages, const struct layout *layout);

#endif
