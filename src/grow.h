/* Putting new slots on the free list. It allocates and takes a lock, but waits for no reader. */
#ifndef HANTAB_GROW_H
#define HANTAB_GROW_H

#include "table.h"

/*
 * Adds a batch of slots to the caller's stripe, unless the free list has changed since
 * a survey counted these pops. OK means only that it is worth looking again.
 */
INTERNAL hantab_status grow_if_still_empty(hantab *table, uint32_t pops);

/* Adds slots to the reserve until the table has this many. */
INTERNAL hantab_status grow_to(hantab *table, uint64_t capacity);

/* Can the table grow no further? */
static inline bool grow_is_finished(const hantab *table)
{
	/* Acquire, for publish_growth: the last slots are on the free list. */
	return load_acquire(&table->growth.finished);
}

#endif
