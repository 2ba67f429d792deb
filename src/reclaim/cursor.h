/* A walk along dead slots. Each step waits for the one before, so those within a block are short.
 */
#ifndef HANTAB_CURSOR_H
#define HANTAB_CURSOR_H

#include "../core/entry.h"
#include "../core/stack.h"
#include "../sys/base.h"

/* Starts out zeroed. It needs no section. */
struct cursor {
	struct slot_ref at;
	/* The block that it is in. */
	uint32_t start;
	uint32_t length;
	struct slot *slots;
	_Atomic uint32_t *links; /* null if they are in the slots */
};

HOT_PATH void cursor_seek(const hantab *table, struct cursor *cursor, uint32_t index)
{
	if (unlikely(index - cursor->start >= cursor->length)) {
		const struct directory *directory = &table->directory;
		const struct block_format *block = directory_block(directory, index);
		uint32_t position = index & block->position_mask;
		struct slot_ref first = { slot_at(table, index).slot - position, index - position };

		cursor->start = first.index;
		cursor->length = block->slots;
		cursor->slots = first.slot;
		cursor->links = dead_links(table).beside ? link_beside(directory, first) : NULL;
	}
	cursor->at = (struct slot_ref){ &cursor->slots[index - cursor->start], index };
}

/* Moves to a slot, and returns its successor. */
HOT_PATH record_id cursor_visit(const hantab *table, struct cursor *cursor, record_id id)
{
	uint32_t index = (uint32_t)id - 1;

	cursor_seek(table, cursor, index);
	return (uint32_t)(1 + (cursor->links ? load_relaxed(&cursor->links[index - cursor->start])
					     : slot_link(cursor->at.slot)));
}

HOT_PATH void cursor_set_link(const struct cursor *cursor, record_id next)
{
	if (cursor->links)
		store_relaxed(&cursor->links[cursor->at.index - cursor->start], (uint32_t)next - 1);
	else
		slot_set_value(cursor->at.slot, (uint32_t)next - 1);
}

/* The walk cannot look ahead, but slots die roughly in the order of their addresses. */
HOT_PATH void cursor_prefetch_link(const struct cursor *cursor, ptrdiff_t distance)
{
	uintptr_t position = cursor->at.index - cursor->start + (uintptr_t)distance;

	prefetch_to_write(
		(void *)(cursor->links
				 ? (uintptr_t)cursor->links + position * sizeof *cursor->links
				 : (uintptr_t)cursor->slots + position * sizeof *cursor->slots));
}

#endif
