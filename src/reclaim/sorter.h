/*
 * Puts freed slots back in the order of their addresses. Entries die in any order, so lists that
 * kept that order would soon be shuffled. Writers and the worker would then miss the cache at every
 * slot, and write to each other's lines.
 */
#ifndef HANTAB_SORTER_H
#define HANTAB_SORTER_H

#include "../sys/base.h"

#ifndef SORTER_CELLS
#define SORTER_CELLS 4096U
#endif

/* A bitmap of indexes, whose words are direct-mapped to cells. Empty when zeroed. */
struct sorter {
	uint64_t words[SORTER_CELLS];
	uint32_t word_numbers[SORTER_CELLS];
	/* The range of cells in use. */
	uint32_t first_cell;
	uint32_t end_cell;
};

/* Fails if another word has the cell that this index needs. */
HOT_PATH bool sorter_add(struct sorter *sorter, uint32_t index)
{
	uint32_t cell = index / 64 % SORTER_CELLS;

	if (unlikely(!sorter->words[cell])) {
		sorter->word_numbers[cell] = index / 64;
		if (!sorter->end_cell || cell < sorter->first_cell)
			sorter->first_cell = cell;
		if (cell >= sorter->end_cell)
			sorter->end_cell = cell + 1;
	} else if (unlikely(sorter->word_numbers[cell] != index / 64)) {
		return false;
	}
	sorter->words[cell] |= UINT64_C(1) << index % 64;
	return true;
}

#endif
