/*
 * From an index to its slot. Slots lie in pages that never move. The directory is an array of the
 * pages' addresses, which is replaced by a larger copy when it is full.
 *
 * Readers must be inside a section, because old arrays and dropped pages are freed after a grace
 * period. Writers must hold the table's growth lock.
 *
 * The limit bounds the valid indexes. It only rises, and is published after an array that covers
 * it. So a reader that loads the limit first never indexes past the end of the array that it loads
 * next.
 */
#ifndef HANTAB_DIRECTORY_H
#define HANTAB_DIRECTORY_H

#include "page.h"

enum page_flag {
	PAGE_PRESENT = 1 << 0,
	PAGE_RESTORABLE = 1 << 1, /* absent, and not all of its slots are retired */
	PAGE_ALLOCATED = 1 << 2,  /* its slots, or their saved generations, take memory */
	PAGE_JUST_OPENED = 1 << 3 /* it still has its saved generations */
};

/* What writers know of a page. Readers use only its record heads. */
struct page {
	struct slot *slots;		      /* null while the page is absent */
	struct saved_generations saved;	      /* of its slots, while it is absent */
	_Atomic(struct record_heads *) heads; /* null until one of its entries is replaced */
	uint32_t restored_at; /* the free list's count of pops when it last came back */
	bool was_restored;
	bool is_left_in_run; /* absent, but its run has stayed, with the slots as they were */
};

/* The inline get compares a handle's bits 30 and 31 with the phase, so they must be zero. */
#define INLINE_INDEX_LIMIT (UINT32_C(1) << PHASE_SHIFT)

/*
 * One block: this header, the page addresses for readers, a struct page for each, and the summary.
 *
 * The summary lets a search skip any number of pages in logarithmic time. It is a binary tree in an
 * array: node n has the flags of nodes 2n and 2n + 1 together, and node length + i has those of
 * page i.
 */
struct page_array {
	struct page_array *next_outgrown;
	struct page *pages;
	_Atomic uint8_t *summary;
	size_t length; /* a power of two */
	_Atomic uintptr_t page_bases[];
};

/* Memory for pages, linked through the value of its first slot. No reader uses that while FREE. */
struct blocks {
	struct slot *of_size[2]; /* single pages, and runs */
};

/* Memory that has left the directory, and can be freed after a grace period. */
struct deferred_free {
	struct blocks blocks;
	struct page_array *arrays;
	struct record_heads *heads;
};

struct directory {
	/* These six are struct hantab_inline_table. */
	_Atomic size_t inline_limit;
	/* Each page's address, less its first index in bytes, which saves a lookup from masking. */
	_Atomic(_Atomic uintptr_t *) page_bases;
	uint32_t shift;
	_Atomic uint32_t any_layout_limit;
	uint32_t index_mask;
	uint32_t index_bits;

	_Atomic uint32_t limit; /* above every index that has been in use */
	uint32_t max_slots;
	bool serves_inline_paths; /* not in debug mode, nor where lookups find no values */
	struct page_format format;
	struct page_array *array;
	struct page_array *outgrown; /* earlier arrays, which may still have readers */
	struct blocks preallocated;
	uint32_t page_count;
};

#define LIES_AT(field, inline_field) \
	(offsetof(struct directory, field) == offsetof(struct hantab_inline_table, inline_field))
_Static_assert(LIES_AT(inline_limit, index_limit) && LIES_AT(page_bases, pages) &&
		       LIES_AT(shift, page_shift) && LIES_AT(any_layout_limit, any_layout_limit) &&
		       LIES_AT(index_mask, index_mask) && LIES_AT(index_bits, index_bits),
	       "the inline paths read the directory");

HOT_PATH uint32_t directory_limit(const struct directory *directory)
{
	/* Acquire, for directory_raise_limit: the array is long enough. */
	return load_acquire(&directory->limit);
}

/* The directory as a reader found it, for many lookups in one section. */
struct directory_view {
	_Atomic uintptr_t *page_bases;
	uint32_t shift;
	uint32_t limit;
};

HOT_PATH struct directory_view view_up_to(const struct directory *directory, uint32_t limit)
{
	/* Acquire, for extend_array: the array is filled in. */
	return (struct directory_view){ load_acquire(&directory->page_bases), directory->shift,
					limit };
}

HOT_PATH struct directory_view directory_view(const struct directory *directory)
{
	return view_up_to(directory, directory_limit(directory));
}

/* For an index below the limit. If its page is absent, a placeholder that is always FREE. */
HOT_PATH struct slot *view_slot(struct directory_view view, uint32_t index)
{
	/* Acquire, for set_page_base: the page is filled in. */
	uintptr_t page = load_acquire(&view.page_bases[index >> view.shift]);

	return (struct slot *)(page + (uintptr_t)index * sizeof(struct slot));
}

/* For an index that is known to be below the limit. */
HOT_PATH struct slot *directory_slot(const struct directory *directory, uint32_t index)
{
	return view_slot(view_up_to(directory, NO_INDEX), index);
}

/* A slot's position in its page. */
HOT_PATH uint32_t directory_position(const struct directory *directory, uint32_t index)
{
	return index & directory->format.blocks[false].position_mask;
}

HOT_PATH const struct block_format *directory_block(const struct directory *directory,
						    uint32_t index)
{
	return &directory->format.blocks[index >= directory->format.run_length];
}

/* The index after the last one in the same block. All those slots are there if this one is. */
static inline uint32_t directory_block_end(const struct directory *directory, uint32_t index)
{
	uint64_t last = index | directory_block(directory, index)->position_mask;

	return (uint32_t)min_u64(last + 1, directory->max_slots);
}

/* A slot's element in another array of its block, which starts at this offset. */
HOT_PATH void *beside_in(const struct block_format *block, struct slot_ref at, size_t offset,
			 size_t element_size)
{
	size_t position = at.index & block->position_mask;

	return (void *)((uintptr_t)(at.slot - position) + offset + position * element_size);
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

INTERNAL bool directory_is_placeholder(const struct slot *slot);

/* For readers. Null if no entry of the page that has this index has been replaced. */
INTERNAL struct record_heads *directory_record_heads(const struct directory *directory,
						     uint32_t index);

/* The first page from this one on that has the flag, or NO_INDEX. For readers and writers. */
INTERNAL uint32_t directory_find_page(const struct directory *directory, uint32_t number,
				      enum page_flag flag);

/* NOLINTBEGIN(bugprone-macro-parentheses): number is a name to declare */
#define for_each_page(number, directory, flag) \
	for (uint32_t number = 0;              \
	     (number = directory_find_page(directory, number, flag)) != NO_INDEX; number++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* For an index below the limit: the first from there on whose page is present, or NO_INDEX. */
INTERNAL uint32_t directory_skip_absent(const struct directory *directory, uint32_t index);

INTERNAL void directory_init(struct directory *directory, const struct page_format *format,
			     const struct layout *layout, uint32_t max_slots,
			     bool serves_inline_paths);
INTERNAL void directory_finish(struct directory *directory, struct memory *memory);

/* ---- For writers. Those that return false had no memory, and have changed nothing. ---- */

/* Valid until the next page is added. */
INTERNAL struct page *directory_page(const struct directory *directory, uint32_t number);

static inline struct slot_ref directory_first_slot(const struct directory *directory,
						   uint32_t number)
{
	return (struct slot_ref){ directory_page(directory, number)->slots,
				  directory_page_start(directory, number) };
}

/* NOLINTBEGIN(bugprone-macro-parentheses): at is a name to declare */
#define for_each_slot(at, directory, number)                               \
	for (struct slot_ref at = directory_first_slot(directory, number); \
	     at.index - directory_page_start(directory, number) <          \
	     directory_page_length(directory, number);                     \
	     at.index++, at.slot++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline bool directory_has_page(const struct directory *directory, uint32_t number)
{
	return number < directory->page_count && directory_page(directory, number)->slots;
}

/* Of any slot, whether its page is present or not. */
INTERNAL uint32_t directory_latest_stamp(const struct directory *directory, uint32_t index,
					 const struct layout *layout);

/* The first page from this one on that could be given slots: an absent one, or else a new one. */
INTERNAL uint32_t directory_next_openable(const struct directory *directory, uint32_t number);

/* Can the page be opened without allocating? */
INTERNAL bool directory_has_place_for(const struct directory *directory, uint32_t number);

/* Gets the memory for opening this page, and count - 1 next ones. The caller must then do so. */
INTERNAL bool directory_preallocate(struct directory *directory, uint32_t number, uint32_t count,
				    struct memory *memory);

static inline bool directory_has_preallocated(const struct directory *directory)
{
	return directory->preallocated.of_size[false] || directory->preallocated.of_size[true];
}

/* Makes an absent or new page present. The new pages before it, if any, start out absent. */
INTERNAL void directory_open_page(struct directory *directory, uint32_t number,
				  const struct layout *layout, bool has_claims);
/* Frees the saved generations of the pages that have been opened. */
INTERNAL void directory_forget_restored(struct directory *directory, struct memory *memory);

/* False if the page that has this index has them already, or is absent. */
INTERNAL bool directory_add_record_heads(struct directory *directory, uint32_t index,
					 struct record_heads *heads);

/* Call this before the slots below the new limit go on the free list. */
INTERNAL void directory_raise_limit(struct directory *directory, uint32_t limit);

/* For a page whose slots are all FREE, and on no list. */
INTERNAL bool directory_drop_page(struct directory *directory, uint32_t number,
				  const struct layout *layout, enum rounding rounding,
				  struct memory *memory, struct deferred_free *deferred);

INTERNAL void directory_drop_outgrown(struct directory *directory, struct deferred_free *deferred);

/*
 * Call this after a grace period. It needs no lock, and waits for liburcu's other readers too: a
 * lookup by a thread that this library does not know must never touch freed memory.
 */
INTERNAL void directory_free_after_readers(const struct directory *directory,
					   struct deferred_free deferred, struct memory *memory);

#endif
