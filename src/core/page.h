/*
 * Slots are opened and given back in pages, which are small, so that a table of one entry is. Each
 * page of a table's first few thousand slots is a "block" of memory by itself. Later pages come in
 * "runs" of as many, each of which is one block. Runs are mapped, so that a shrink can give them
 * back to the system. A block has an array for each thing that the table needs per slot:
 *
 *   | slots | histories (debug mode) | heads (heapless) | links | storage for copies |
 */
#ifndef HANTAB_PAGE_H
#define HANTAB_PAGE_H

#include "../sys/memory.h"
#include "layout.h"
#include "slot.h"

#ifndef LARGEST_PAGE_SHIFT
#define LARGEST_PAGE_SHIFT 9U
#define LARGEST_RUN_SHIFT 12U
#endif
/* A heapless table is a single page. */
#define HEAPLESS_PAGE_SHIFT 31U

/* Names a record (record.h). In a queue of dead slots, it is an index plus one. Zero is none. */
typedef uintptr_t record_id;

/* For each slot of a page, its latest record. */
struct record_heads {
	struct record_heads *next_dropped;
	_Alignas(8) _Atomic uint64_t of_slot[];
};

/* The part of a record in a borrowed slot that lies where a copy would. */
#define SPARE_RECORD_STORAGE 12U

/* What debug mode remembers of a slot. Under the table's debug lock. */
struct history {
	const void *inserted_at;
	/* The slot's latest entry to be removed. */
	struct removal {
		const void *inserted_at;
		const void *removed_at;
		uint32_t stamp;
		bool was_reported;
	} removal;
};

struct block_format {
	uint32_t position_mask;
	uint32_t slots;		 /* a power of two, or max_capacity if that is less */
	size_t histories_offset; /* zero if there are none */
	size_t heads_offset;	 /* likewise */
	size_t links_offset;	 /* everything before the links starts out zeroed */
	size_t storage_offset;
	size_t size;
};

struct page_format {
	uint32_t shift;
	uint32_t run_length; /* in slots; also the index at which the first run starts */
	size_t stride;	     /* of the storage */
	size_t align;
	struct block_format blocks[2]; /* a single page, and a run */
};

/* The options have been resolved. */
INTERNAL struct page_format page_format_for(const hantab_options *options);

static inline size_t record_heads_size(const struct page_format *format)
{
	return sizeof(struct record_heads) + format->blocks[false].slots * sizeof(uint64_t);
}

/* The least memory_size for a heapless table with these options. */
static inline size_t options_least_memory(const hantab_options *options)
{
	/* The default alignment gives the same as zero: it is small, and divides the size. */
	return HANTAB_MEMORY_SIZE(options->max_capacity, options->value_size, options->value_align);
}

/* ---- Saved generations ---- */

/*
 * What is kept of a page that a shrink has given back: how often each of its slots had been used,
 * so that old handles stay dead when the page returns.
 *
 * One count for the whole page would be smallest. But it would have to be the busiest slot's, so
 * every shrink would waste generations of the others. So the lowest count is kept as a floor, with
 * each slot's distance from it in as few bits as will do. The exception is when rounding all up to
 * the highest count wastes under a millionth of a slot's generations.
 *
 * All zero for a page that has never been used.
 */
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
