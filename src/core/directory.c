#include "directory.h"

#include "../sys/rcu.h"

/* Every absent page points here, so that a lookup need not test for one. It is never written. */
static struct slot placeholder_page[1U << LARGEST_RUN_SHIFT];

static size_t array_size(size_t length)
{
	return sizeof(struct page_array) + length * (sizeof(uintptr_t) + sizeof(struct page) + 2);
}

void directory_init(struct directory *directory, const struct page_format *format,
		    const struct layout *layout, uint32_t max_slots, bool serves_inline_paths)
{
	directory->shift = format->shift;
	directory->index_mask = layout->index_mask;
	directory->index_bits = layout->index_bits;
	directory->format = *format;
	directory->max_slots = max_slots;
	directory->serves_inline_paths = serves_inline_paths;
}

bool directory_is_placeholder(const struct slot *slot)
{
	return (uintptr_t)slot - (uintptr_t)placeholder_page < sizeof placeholder_page;
}

struct page *directory_page(const struct directory *directory, uint32_t number)
{
	ASSERT(number < directory->array->length);
	return &directory->array->pages[number];
}

uint32_t directory_latest_stamp(const struct directory *directory, uint32_t index,
				const struct layout *layout)
{
	uint32_t position = directory_position(directory, index);
	const struct page *page;

	if (index >> directory->shift >= directory->page_count)
		return 0;
	page = directory_page(directory, index >> directory->shift);
	if (page->slots)
		return state_stamp(slot_peek(&page->slots[position]));
	return generations_stamp(&page->saved, layout, index - position, position);
}

static const struct page_array *published_array(const struct directory *directory)
{
	_Atomic uintptr_t *bases = view_up_to(directory, NO_INDEX).page_bases;

	return bases ? CONTAINER_OF(bases, struct page_array, page_bases) : NULL;
}

struct record_heads *directory_record_heads(const struct directory *directory, uint32_t index)
{
	/* Acquire, for directory_add_record_heads: they are zeroed. */
	return load_acquire(&published_array(directory)->pages[index >> directory->shift].heads);
}

bool directory_add_record_heads(struct directory *directory, uint32_t index,
				struct record_heads *heads)
{
	struct page *page = directory_page(directory, index >> directory->shift);

	if (!page->slots || load_relaxed(&page->heads))
		return false;
	store_release(&page->heads, heads);
	return true;
}

static void drop_record_heads(struct page *page, struct deferred_free *deferred)
{
	struct record_heads *heads = load_relaxed(&page->heads);

	if (!heads)
		return;
	store_relaxed(&page->heads, NULL);
	heads->next_dropped = deferred->heads;
	deferred->heads = heads;
}

uint32_t directory_find_page(const struct directory *directory, uint32_t number,
			     enum page_flag flag)
{
	const struct page_array *array = published_array(directory);

	if (!array || number >= array->length)
		return NO_INDEX;
	/* A page that keeps its flag throughout keeps it in every node above, so it is found. */
	for (size_t node = array->length + number;;) {
		if (load_relaxed(&array->summary[node]) & flag) {
			if (node >= array->length)
				return (uint32_t)(node - array->length);
			node *= 2;
			continue;
		}
		while (node % 2)
			node /= 2;
		if (node++ == 0)
			return NO_INDEX;
	}
}

uint32_t directory_skip_absent(const struct directory *directory, uint32_t index)
{
	uint32_t number = directory_find_page(directory, index >> directory->shift, PAGE_PRESENT);

	if (number == NO_INDEX)
		return NO_INDEX;
	return (uint32_t)max_u64(index, directory_page_start(directory, number));
}

static uint8_t flags_of_children(const struct page_array *array, size_t node)
{
	return load_relaxed(&array->summary[2 * node]) |
	       load_relaxed(&array->summary[2 * node + 1]);
}

static void set_flags(struct page_array *array, uint32_t number, unsigned flags)
{
	size_t node = array->length + number;

	while (node > 0 && load_relaxed(&array->summary[node]) != flags) {
		store_relaxed(&array->summary[node], (uint8_t)flags);
		if ((node /= 2) > 0)
			flags = flags_of_children(array, node);
	}
}

static void copy_pages(struct page_array *array, const struct page_array *old)
{
	for (size_t i = 0; i < array->length; i++) {
		bool exists = old && i < old->length;

		store_relaxed(&array->summary[array->length + i],
			      exists ? load_relaxed(&old->summary[old->length + i]) : 0);
		if (!exists)
			continue;
		store_relaxed(&array->page_bases[i], load_relaxed(&old->page_bases[i]));
		array->pages[i] = old->pages[i];
	}
	for (size_t node = array->length - 1; node > 0; node--)
		store_relaxed(&array->summary[node], flags_of_children(array, node));
}

/* Doubles the array until it has room for this many pages. */
static bool extend_array(struct directory *directory, uint32_t pages, struct memory *memory)
{
	struct page_array *old = directory->array;
	uint64_t length = old ? old->length : 1;
	struct page_array *array;

	if (old && pages <= length)
		return true;
	while (length < pages)
		length *= 2;
	if (length > PTRDIFF_MAX / array_size(1))
		return false;
	array = memory_allocate(memory, array_size((size_t)length), _Alignof(struct page_array));
	if (!array)
		return false;
	array->next_outgrown = NULL;
	array->pages = (struct page *)(uintptr_t)&array->page_bases[length];
	array->summary = (_Atomic uint8_t *)(uintptr_t)&array->pages[length];
	array->length = (size_t)length;
	copy_pages(array, old);
	if (old) {
		old->next_outgrown = directory->outgrown;
		directory->outgrown = old;
	}
	directory->array = array;
	/* Release, for view_up_to. */
	store_release(&directory->page_bases, array->page_bases);
	return true;
}

static void set_page_base(struct directory *directory, uint32_t number, const struct slot *slots)
{
	uintptr_t first_index = directory_page_start(directory, number);

	/* Release, for view_slot and the inline paths: the page is filled in. */
	store_release(&directory->array->page_bases[number],
		      (uintptr_t)slots - first_index * sizeof *slots);
}

void directory_raise_limit(struct directory *directory, uint32_t limit)
{
	ASSERT(limit <= directory->max_slots);
	if (limit <= load_relaxed(&directory->limit))
		return;
	/* Release, for directory_limit and for the inline paths. */
	store_release(&directory->limit, limit);
	if (!directory->serves_inline_paths)
		return;
	store_release(&directory->any_layout_limit, limit);
	if (directory->index_bits == 32)
		store_release(&directory->inline_limit, (size_t)min_u64(limit, INLINE_INDEX_LIMIT));
}

/* ---- The pages' memory ---- */

static bool is_in_run(const struct directory *directory, uint32_t number)
{
	return number >= directory->format.run_length >> directory->shift;
}

/* The first page of the same block of memory. */
static uint32_t block_start(const struct directory *directory, uint32_t number)
{
	return number & ~(directory->format.blocks[is_in_run(directory, number)].position_mask >>
			  directory->shift);
}

static struct slot *pages_apart(const struct directory *directory, struct slot *slots,
				uint32_t from, uint32_t to)
{
	return (struct slot *)((uintptr_t)slots +
			       (((uintptr_t)to - from) << directory->shift) * sizeof *slots);
}

/* Where the page lies, if any page of its block is present. */
static struct slot *place_of_page(const struct directory *directory, uint32_t number)
{
	uint32_t start = block_start(directory, number);
	uint32_t present = directory_find_page(directory, start, PAGE_PRESENT);

	if (present == NO_INDEX || block_start(directory, present) != start)
		return NULL;
	return pages_apart(directory, directory_page(directory, present)->slots, present, number);
}

static void push_block(struct blocks *blocks, bool is_run, struct slot *block)
{
	slot_set_value(block, (uintptr_t)blocks->of_size[is_run]);
	blocks->of_size[is_run] = block;
}

static struct slot *pop_block(struct blocks *blocks, bool is_run)
{
	struct slot *block = blocks->of_size[is_run];

	if (block)
		blocks->of_size[is_run] = slot_value(block);
	return block;
}

static bool map_block(const struct directory *directory, bool is_run, struct blocks *blocks,
		      struct memory *memory)
{
	const struct block_format *format = &directory->format.blocks[is_run];
	struct slot *block =
		memory_map(memory, format->size, directory->format.align, format->links_offset);

	if (block)
		push_block(blocks, is_run, block);
	return block;
}

/* Makes a page absent. Its block goes with the last of its pages. */
static void take_memory(struct directory *directory, uint32_t number, unsigned flags,
			struct deferred_free *deferred)
{
	struct page *page = directory_page(directory, number);
	uint32_t start = block_start(directory, number);
	struct slot *block = pages_apart(directory, page->slots, number, start);

	set_flags(directory->array, number, flags);
	page->slots = NULL;
	page->is_left_in_run = true;
	drop_record_heads(page, deferred);
	if (place_of_page(directory, number))
		return;
	push_block(&deferred->blocks, is_in_run(directory, number), block);
	for (number = start;
	     number < directory->page_count && block_start(directory, number) == start; number++)
		directory_page(directory, number)->is_left_in_run = false;
}

static void free_deferred(const struct directory *directory, struct deferred_free deferred,
			  struct memory *memory)
{
	for (int is_run = 0; is_run < 2; is_run++) {
		for (struct slot *block; (block = pop_block(&deferred.blocks, is_run));)
			memory_unmap(memory, block, directory->format.blocks[is_run].size,
				     directory->format.align);
	}
	while (deferred.heads) {
		struct record_heads *heads = deferred.heads;

		deferred.heads = heads->next_dropped;
		memory_unmap(memory, heads, record_heads_size(&directory->format),
			     _Alignof(struct record_heads));
	}
	while (deferred.arrays) {
		struct page_array *array = deferred.arrays;

		deferred.arrays = array->next_outgrown;
		memory_free(memory, array, array_size(array->length));
	}
}

uint32_t directory_next_openable(const struct directory *directory, uint32_t number)
{
	uint32_t absent = directory_find_page(directory, number, PAGE_RESTORABLE);

	return absent != NO_INDEX ? absent : (uint32_t)max_u64(number, directory->page_count);
}

bool directory_has_place_for(const struct directory *directory, uint32_t number)
{
	/* The array's length is a power of two, so it covers whole runs. */
	return place_of_page(directory, number);
}

bool directory_preallocate(struct directory *directory, uint32_t number, uint32_t count,
			   struct memory *memory)
{
	size_t page_size = directory->format.blocks[false].size;
	struct deferred_free mapped = { 0 };
	uint32_t last = NO_INDEX;

	if (count > PTRDIFF_MAX / page_size ||
	    !memory_could_map(memory, (uint64_t)count * page_size))
		return false;
	for (; count > 0; count--, number = directory_next_openable(directory, number + 1)) {
		bool has_place = (last != NO_INDEX && last >= block_start(directory, number)) ||
				 place_of_page(directory, number);

		if (!has_place &&
		    !map_block(directory, is_in_run(directory, number), &mapped.blocks, memory))
			break;
		last = number;
	}
	/* The array comes last, because readers may be using it as soon as it exists. */
	if (count == 0 && extend_array(directory, last + 1, memory)) {
		directory->preallocated = mapped.blocks;
		return true;
	}
	free_deferred(directory, mapped, memory);
	return false;
}

/* ---- Opening and dropping pages ---- */

static void skip_page(struct directory *directory)
{
	uint32_t number = directory->page_count++;

	*directory_page(directory, number) = (struct page){ 0 };
	set_flags(directory->array, number, PAGE_RESTORABLE);
	set_page_base(directory, number, placeholder_page);
}

void directory_open_page(struct directory *directory, uint32_t number, const struct layout *layout,
			 bool has_claims)
{
	struct page *page = directory_page(directory, number);
	uint32_t length = directory_page_length(directory, number);

	while (directory->page_count < number)
		skip_page(directory);
	if (directory->page_count == number) {
		*page = (struct page){ 0 };
		directory->page_count++;
	}
	ASSERT(!page->slots);
	page->slots = place_of_page(directory, number);
	if (!page->slots)
		page->slots = pages_apart(
			directory,
			pop_block(&directory->preallocated, is_in_run(directory, number)),
			block_start(directory, number), number);
	/*
	 * A claim that found the slot before the drop succeeds as soon as its mark is gone. Lookups
	 * and walks must find the page by then.
	 */
	set_flags(directory->array, number, PAGE_PRESENT | PAGE_ALLOCATED | PAGE_JUST_OPENED);
	if (page->is_left_in_run && has_claims)
		set_page_base(directory, number, page->slots);
	/* New memory is zeroed already, and is best left untouched until it is needed. */
	if (page->is_left_in_run || page->saved.floor || page->saved.bits)
		generations_restore(&page->saved, layout, directory_first_slot(directory, number),
				    length);
	page->is_left_in_run = false;
	set_page_base(directory, number, page->slots);
}

void directory_forget_restored(struct directory *directory, struct memory *memory)
{
	for_each_page(number, directory, PAGE_JUST_OPENED) {
		struct saved_generations saved = directory_page(directory, number)->saved;

		directory_page(directory, number)->saved = (struct saved_generations){ 0 };
		set_flags(directory->array, number, PAGE_PRESENT | PAGE_ALLOCATED);
		generations_free(&saved, directory_page_length(directory, number), memory);
	}
}

bool directory_drop_page(struct directory *directory, uint32_t number, const struct layout *layout,
			 enum rounding rounding, struct memory *memory,
			 struct deferred_free *deferred)
{
	struct page *page = directory_page(directory, number);

	ASSERT(page->slots);
	if (!generations_save(&page->saved, layout, directory_first_slot(directory, number),
			      directory_page_length(directory, number), rounding, memory))
		return false;
	set_page_base(directory, number, placeholder_page);
	take_memory(directory, number,
		    (generations_all_retired(&page->saved, layout) ? 0U : PAGE_RESTORABLE) |
			    (page->saved.distances ? PAGE_ALLOCATED : 0U),
		    deferred);
	return true;
}

void directory_drop_outgrown(struct directory *directory, struct deferred_free *deferred)
{
	deferred->arrays = directory->outgrown;
	directory->outgrown = NULL;
}

void directory_free_after_readers(const struct directory *directory, struct deferred_free deferred,
				  struct memory *memory)
{
	if (!deferred.blocks.of_size[false] && !deferred.blocks.of_size[true] && !deferred.heads &&
	    !deferred.arrays)
		return;
	rcu_synchronize();
	free_deferred(directory, deferred, memory);
}

void directory_finish(struct directory *directory, struct memory *memory)
{
	struct deferred_free deferred = { .arrays = directory->outgrown };

	for_each_page(number, directory, PAGE_ALLOCATED) {
		struct page *page = directory_page(directory, number);

		if (page->slots)
			take_memory(directory, number, PAGE_ALLOCATED, &deferred);
		generations_free(&page->saved, directory_page_length(directory, number), memory);
	}
	free_deferred(directory, deferred, memory);
	free_deferred(directory, (struct deferred_free){ .arrays = directory->array }, memory);
}
