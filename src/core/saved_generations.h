/*
 * What is kept of a page that a shrink has given back: how often each of its slots had been used,
 * so that old handles stay dead when the page returns.
 *
 * One count for the whole page would be smallest. But it would have to be the busiest slot's, so
 * every shrink would waste generations of the others. So the lowest count is kept as a floor, with
 * each slot's distance from it in as few bits as will do. The exception is when rounding all up to
 * the highest count wastes under a millionth of a slot's generations.
 */
#ifndef HANTAB_SAVED_GENERATIONS_H
#define HANTAB_SAVED_GENERATIONS_H

#include "../sys/base.h"
#include "../sys/memory.h"
#include "layout.h"
#include "slot.h"

/* All zero for a page that has never been used. */
struct saved_generations {
	unsigned char *distances;
	uint32_t floor;
	uint8_t bits;		/* for each distance; zero if there are none */
	bool omits_head_starts; /* from the counts, which they would spread far apart */
};

enum rounding {
	MAY_ROUND_UP,
	KEEP_EXACT /* for chosen handles, which would get ESTALE for the skipped generations */
};

/* For a page whose slots are all FREE, and stay so. False if there is no memory. */
INTERNAL bool generations_save(struct saved_generations *saved, const struct layout *layout,
			       struct slot_ref first, uint32_t count, enum rounding rounding,
			       struct memory *memory);
INTERNAL void generations_restore(const struct saved_generations *saved,
				  const struct layout *layout, struct slot_ref first,
				  uint32_t count);
INTERNAL void generations_free(const struct saved_generations *saved, uint32_t count,
			       struct memory *memory);

/* The latest stamp at a position of the page that begins at the index start. */
INTERNAL uint32_t generations_stamp(const struct saved_generations *saved,
				    const struct layout *layout, uint32_t start, uint32_t position);
INTERNAL bool generations_all_retired(const struct saved_generations *saved,
				      const struct layout *layout);

#endif
