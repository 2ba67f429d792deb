#include "directory.h"

#include "../sys/atomics.h"
#include "../sys/memory.h"
#include "../sys/rcu.h"
#include "layout.h"
#include "page.h"
#include "saved_generations.h"
#include "slot.h"

/* Every absent page points here, so that a lookup need not test for one. It is never written. */
static struct slot placeholder_page[1U << LARGEST_PAGE_SHIFT];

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
	if (number == 0)
		store_release(&directory->first_page, slots);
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
	if (directory->index_bits < 32)
		return;
	limit = (uint32_t)min_u64(limit, INLINE_INDEX_LIMIT);
	store_release(&directory->inline_limit, limit);
	/*
	 * The inline paths have a shortcut for the first page. With more pages, the test for it
	 * would be an unpredictable branch, so the shortcut is closed.
	 */
	store_release(&directory->first_page_limit, directory->page_count == 1 ? limit : 0);
}

static struct slot *map_page(const struct page_format *format, struct memory *memory)
{
	return memory_map(memory, format->size, format->align, format->links_offset);
}

static struct slot *take_preallocated(struct directory *directory)
{
	struct slot *slots = directory->preallocated;

	ASSERT(slots);
	directory->preallocated = slot_value(slots);
	return slots;
}

static void unmap_page(const struct page_format *format, struct slot *slots, struct memory *memory)
{
	memory_unmap(memory, slots, format->size, format->align);
}

static void free_deferred(const struct directory *directory, struct deferred_free deferred,
			  struct memory *memory)
{
	while (deferred.pages) {
		struct slot *slots = deferred.pages;

		deferred.pages = slot_value(slots);
		unmap_page(&directory->format, slots, memory);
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

bool directory_preallocate(struct directory *directory, uint32_t pages, uint32_t end,
			   struct memory *memory)
{
	uint32_t missing = pages;
	struct slot *mapped = NULL;
	struct slot *slots;

	if (missing > PTRDIFF_MAX / directory->format.size ||
	    !memory_could_map(memory, (uint64_t)missing * directory->format.size))
		return false;
	for (; missing > 0 && (slots = map_page(&directory->format, memory)); missing--) {
		slot_set_value(slots, (uintptr_t)mapped);
		mapped = slots;
	}
	/* The array comes last, because readers may be using it as soon as it exists. */
	if (missing == 0 && extend_array(directory, end, memory)) {
		directory->preallocated = mapped;
		return true;
	}
	free_deferred(directory, (struct deferred_free){ .pages = mapped }, memory);
	return false;
}

static struct slot_ref first_slot(const struct directory *directory, uint32_t number)
{
	return (struct slot_ref){ directory_page(directory, number)->slots,
				  directory_page_start(directory, number) };
}

static void skip_page(struct directory *directory)
{
	uint32_t number = directory->page_count++;

	*directory_page(directory, number) = (struct page){ 0 };
	set_flags(directory->array, number, PAGE_RESTORABLE);
	set_page_base(directory, number, placeholder_page);
}

void directory_open_page(struct directory *directory, uint32_t number, const struct layout *layout)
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
	page->slots = take_preallocated(directory);
	generations_restore(&page->saved, layout, first_slot(directory, number), length);
	set_flags(directory->array, number, PAGE_PRESENT | PAGE_ALLOCATED | PAGE_JUST_OPENED);
	set_page_base(directory, number, page->slots);
}

void directory_forget_restored(struct directory *directory, struct memory *memory)
{
	for (uint32_t number = 0;
	     (number = directory_find_page(directory, number, PAGE_JUST_OPENED)) != NO_INDEX;) {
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
	if (!generations_save(&page->saved, layout, first_slot(directory, number),
			      directory_page_length(directory, number), rounding, memory))
		return false;
	set_page_base(directory, number, placeholder_page);
	set_flags(directory->array, number,
		  (generations_all_retired(&page->saved, layout) ? 0U : PAGE_RESTORABLE) |
			  (page->saved.distances ? PAGE_ALLOCATED : 0U));
	/* The first slot's value links the dropped pages. No reader uses a FREE slot's value. */
	slot_set_value(page->slots, (uintptr_t)deferred->pages);
	deferred->pages = page->slots;
	page->slots = NULL;
	drop_record_heads(page, deferred);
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
	if (!deferred.pages && !deferred.arrays)
		return;
	rcu_synchronize();
	free_deferred(directory, deferred, memory);
}

void directory_finish(struct directory *directory, struct memory *memory)
{
	struct deferred_free deferred = { .arrays = directory->outgrown };

	for (uint32_t number = 0;
	     (number = directory_find_page(directory, number, PAGE_ALLOCATED)) != NO_INDEX;
	     number++) {
		struct page *page = directory_page(directory, number);

		if (page->slots)
			unmap_page(&directory->format, page->slots, memory);
		drop_record_heads(page, &deferred);
		generations_free(&page->saved, directory_page_length(directory, number), memory);
	}
	free_deferred(directory, deferred, memory);
	free_deferred(directory, (struct deferred_free){ .arrays = directory->array }, memory);
}
