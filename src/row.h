/*
 * A row: up to 64 neighbouring slots of a page, in a table whose dead slots wait for readers.
 *
 * A dead slot is a bit in its row, and it is rows that are stacked and queued. So slots come back
 * in index order, and the reclaimer follows no link from one to the next. In the order of their
 * removal they would be shuffled a little more at each reuse, until each was a cache miss.
 *
 * A row is on a list exactly while it has a bit in that list's word, except between the two steps
 * of push_dead, and if a fork comes there: see strays.h. A DEAD slot keeps its page, so a listed
 * row needs no section.
 */
#ifndef HANTAB_ROW_H
#define HANTAB_ROW_H

#include "linking.h"

#define ROW_LENGTH 64U

enum stage {
	STAGE_WAITING, /* for a grace period */
	STAGE_READY,   /* for their destructors */
	STAGES
};

/* Rows are named by the index of their first slot. They start out zeroed. */
struct row {
	_Alignas(CACHE_LINE) _Atomic uint64_t dead;
	uint32_t next_dead; /* set by the thread that made dead non-zero */

	/* Under the table's reclaim lock. */
	bool may_be_stray; /* see strays.h */
	uint64_t slots[STAGES];
	uint32_t next[STAGES];
};

/* Some slots of one row. */
struct handful {
	uint64_t slots;
	uint32_t start;
};

HOT_PATH uint32_t row_position(const struct directory *directory, uint32_t index)
{
	return directory_position(directory, index) % ROW_LENGTH;
}

HOT_PATH struct row *row_of(const struct directory *directory, struct claim claim)
{
	size_t position = directory_position(directory, claim.index);

	return (struct row *)((uintptr_t)(claim.slot - position) + directory->format.rows_offset) +
	       position / ROW_LENGTH;
}

#endif
