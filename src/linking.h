/*
 * How free slots are linked into lists, by index, so that moving one never allocates.
 *
 * A link takes the place of the slot's value. If generations wrap it is in an array beside the
 * slots instead: a lookup that slept through a whole wrap would pass both looks at the state, and
 * take the link for a pointer.
 */
#ifndef HANTAB_LINKING_H
#define HANTAB_LINKING_H

#include "directory.h"

/* A slot, for a thread that owns it. Its page cannot go away, so it needs no section. */
struct claim {
	struct slot *slot;
	uint32_t index;
};

/* A table's way of linking free slots. By value, so that a fast path can make it a constant. */
struct links {
	const struct directory *directory;
	bool beside;
};

HOT_PATH struct links links_of(const struct directory *directory)
{
	return (struct links){ directory, directory->format.free_links_beside };
}

/* Relaxed throughout: the head of each list orders its links. */
HOT_PATH _Atomic uint32_t *link_beside(const struct directory *directory, struct claim claim)
{
	return directory_beside(directory, claim.slot, claim.index, directory->format.links_offset,
				sizeof(uint32_t));
}

/* Any thread in a section may read this, but it means nothing if the slot has left its list. */
HOT_PATH uint32_t free_link(struct links links, struct claim claim)
{
	if (likely(!links.beside))
		return slot_link(claim.slot);
	return directory_is_stand_in(claim.slot)
		       ? NO_INDEX
		       : load_relaxed(link_beside(links.directory, claim));
}

HOT_PATH void set_free_link(struct links links, struct claim claim, uint32_t next)
{
	if (likely(!links.beside))
		slot_set_value(claim.slot, next);
	else
		store_relaxed(link_beside(links.directory, claim), next);
}

#endif
