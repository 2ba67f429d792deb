/* Getting a free slot for a new entry. alloc.c explains how. */
#ifndef HANTAB_ALLOC_H
#define HANTAB_ALLOC_H

#include "../core/layout.h"
#include "../core/slot.h"
#include "../core/table.h"
#include "../sys/base.h"

/* The state of one call that needs slots. Set slots, and leave the rest zero. */
struct alloc_request {
	size_t slots; /* how many it still needs, which decides between EAGAIN and EFULL */
	/* If set, the request gets EAGAIN when no slot is free, and neither pauses nor grows. */
	bool may_reclaim;
};

/* Allocates one of the slots that the request needs. */
INTERNAL hantab_status alloc_slot_for(hantab *table, const struct alloc_request *request,
				      struct slot_ref *at);

/* The stamp of the entry that a newly allocated slot is about to get. */
HOT_PATH uint32_t next_stamp(const hantab *table, struct slot_ref at)
{
	return layout_next_stamp(&table->layout, at.index, state_stamp(slot_peek(at.slot)));
}

#endif
