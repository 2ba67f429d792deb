/*
 * From an index to its slot: pages that never move, behind one RCU-published array.
 *
 * Readers must be inside a section. Writers must hold the table's growth lock. The limit only
 * rises, and is published after an array that covers it, so a reader who loads the limit first
 * never indexes past the array that it loads next.
 */
#ifndef HANTAB_DIRECTORY_H
#define HANTAB_DIRECTORY_H

#include "ages.h"
#include "memory.h"
#include "page_format.h"
#include "slot.h"

/* What writers know of a page. */
struct page {
	struct slot *slots;   /* null while the page is absent */
	struct ages ages;     /* of its slots, meanwhile */
	uint32_t restored_at; /* the free list's count of pops then */
	bool was_restored;
};

struct page_array;

/* What has left the directory, but may still have readers. */
struct litter {
	struct slot *pages;
	struct page_array *arrays;
};

struct directory {
	/* These three are struct hantab_inline_table. */
	_Atomic uint32_t inline_limit;
	uint32_t shift;
	/* Each entry is biased by the page's first index, which saves a lookup from masking. */
	_Atomic(_Atomic uintptr_t *) entries;

	_Atomic uint32_t limit; /* above every index that has been on the free list */
	uint32_t max_slots;
	bool serves_inline_paths;
	struct page_format format;
	struct page_array *array;
	struct page_array *outgrown; /* readers may still be in these */
	uint32_t page_count;
};

_Static_assert(offsetof(struct directory, shift) ==
			       offsetof(struct hantab_inline_table, page_shift) &&
		       offsetof(struct directory, entries) ==
			       offsetof(struct hantab_inline_table, pages),
	       "the inline paths read the directory");

/* For an index below the limit. If its page is absent, a stand-in that is FREE for ever. */
HOT_PATH struct slot *directory_slot(const struct directory *directory, uint32_t index)
{
	/* Acquire twice, for double_array and set_entry: the array and the page are filled in. */
	_Atomic uintptr_t *entries = load_acquire(&directory->entries);
	uintptr_t page = load_acquire(&entries[index >> directory->shift]);

	return (struct slot *)(page + (uintptr_t)index * sizeof(struct slot));
}

HOT_PATH uint32_t directory_limit(const struct directory *directory)
{
	/* Acquire, for directory_raise_limit: the array is long enough. */
	return load_acquire(&directory->limit);
}

/* The address of a slot's element in one of its page's other arrays. Needs no section. */
HOT_PATH void *directory_beside(const struct directory *directory, const struct slot *slot,
				uint32_t index, size_t offset, size_t element_size)
{
	size_t position = index & ((UINT32_C(1) << directory->shift) - 1);

	return (void *)((uintptr_t)(slot - position) + offset + position * element_size);
}

static inline uint32_t directory_page_start(const struct directory *directory, uint32_t number)
{
	return number << directory->shift;
}

/* The index after the last one on the same page. */
static inline uint32_t directory_page_end(const struct directory *directory, uint32_t index)
{
	uint64_t end = round_up((uint64_t)index + 1, UINT64_C(1) << directory->shift);

	return (uint32_t)min_u64(end, directory->max_slots);
}

static inline uint32_t directory_page_length(const struct directory *directory, uint32_t number)
{
	uint32_t start = directory_page_start(directory, number);

	return directory_page_end(directory, start) - start;
}

INTERNAL bool directory_is_stand_in(const struct slot *slot);

INTERNAL void directory_init(struct directory *directory, const struct page_format *format,
			     uint32_t max_slots, bool serves_inline_paths);
INTERNAL void directory_finish(struct directory *directory, struct memory *memory);

/* ---- For writers. Those that return false had no memory, and have changed nothing. ---- */

/* Valid until the next page is added. */
INTERNAL struct page *directory_page(const struct directory *directory, uint32_t number);

/* Adds a page of unused slots after the last. */
INTERNAL bool directory_add_page(struct directory *directory, struct memory *memory);

/* Before the slots below the limit go on the free list. */
INTERNAL void directory_raise_limit(struct directory *directory, uint32_t limit);

/* For a page whose slots are all FREE, and on no list. */
INTERNAL bool directory_drop_page(struct directory *directory, uint32_t number,
				  const struct layout *layout, struct memory *memory,
				  struct litter *litter);
INTERNAL bool directory_restore_page(struct directory *directory, uint32_t number,
				     const struct layout *layout, struct memory *memory);

INTERNAL void directory_drop_outgrown(struct directory *directory, struct litter *litter);

/* After a grace period. Needs no lock. */
INTERNAL void directory_free_litter(const struct directory *directory, struct litter litter,
				    struct memory *memory);

#endif
