/* Putting new slots on the free list. It allocates and takes a lock, but waits for no reader. */
#ifndef HANTAB_GROW_H
#define HANTAB_GROW_H

#include "table.h"

/* Guards table->growth and the directory. */
INTERNAL void growth_lock(hantab *table);
/* Brings grow_is_finished up to date. */
INTERNAL void growth_unlock(hantab *table);

/*
 * Adds at most this many slots, the first of them to the caller's stripe, unless the free list has
 * changed since a survey counted these pops. OK means only that it is worth looking again.
 */
INTERNAL hantab_status grow_if_still_empty(hantab *table, uint32_t pops, size_t most);

/* Adds slots to the reserve until the table has this many. */
INTERNAL hantab_status grow_to(hantab *table, uint64_t capacity);

/* Has every slot that there can be been put on the free list? */
static inline bool grow_is_finished(const hantab *table)
{
	/* Acquire, for growth_unlock: a survey after this finds those slots. */
	return load_acquire(&table->growth.finished);
}

#endif
