/* Putting new slots on the free list. It allocates and takes a lock, but waits for no reader. */
#ifndef HANTAB_GROW_H
#define HANTAB_GROW_H

#include "../core/table.h"
#include "../sys/atomics.h"
#include "../sys/base.h"

/*
 * Takes the lock that guards table->growth and the directory, and blocks forks. They can still come
 * during a call of the allocator, so the table must be whole at each of those.
 */
INTERNAL void growth_lock(hantab *table);
/* Also brings grow_is_finished up to date. */
INTERNAL void growth_unlock(hantab *table);

/*
 * Adds at most this many slots, the first of them to the caller's stripe. It takes the second
 * snapshot, and does nothing if the free list has changed since the first counted these pops. OK
 * means only that the caller should look again.
 */
INTERNAL hantab_status grow_if_still_empty(hantab *table, uint32_t pops, size_t most);

/*
 * Adds slots to the reserve until the table has this many. With ENOMEM it adds and keeps nothing.
 */
INTERNAL hantab_status grow_to(hantab *table, uint64_t capacity);

/*
 * Under the growth lock, while handles are chosen: makes a page present. All of its slots then
 * count as in use, and none is on a list.
 */
INTERNAL hantab_status grow_by_page(hantab *table, uint32_t number);

/* Has the table put its last possible slot on the free list? */
static inline bool grow_is_finished(const hantab *table)
{
	/* Acquire, for growth_unlock: a snapshot after this finds those slots. */
	return load_acquire(&table->growth.finished);
}

#endif
