#include "directory.h"

/* The inline paths compare a handle's bits 30 and 31 with the phase. */
#define INLINE_INDEX_LIMIT (UINT32_C(1) << PHASE_SHIFT)

/* One block: this header, the readers' entries, then as many struct page. */
struct page_array {
	struct page_array *next_outgrown;
	struct page *pages;
	size_t length;
	_Atomic uintptr_t entries[];
};

/* Stands in for every absent page, so that a lookup need not check. Nothing writes to it. */
static struct slot no_slots[1U << LARGEST_PAGE_SHIFT];

static size_t array_size(size_t length)
{
	return sizeof(struct page_array) + length * (sizeof(uintptr_t) + sizeof(struct page));
}

void directory_init(struct directory *directory, const struct page_format *format,
		    uint32_t max_slots, bool serves_inline_paths)
{
	directory->shift = format->shift;
	directory->format = *format;
	directory->max_slots = max_slots;
	directory->serves_inline_paths = serves_inline_paths;
}

bool directory_is_stand_in(const struct slot *slot)
{
	return (uintptr_t)slot - (uintptr_t)no_slots < sizeof no_slots;
}

struct page *directory_page(const struct directory *directory, uint32_t number)
{
	return &directory->array->pages[number];
}

static bool double_array(struct directory *directory, struct memory *memory)
{
	struct page_array *old = directory->array;
	size_t length = old ? 2 * old->length : 1;
	struct page_array *array =
		memory_allocate(memory, array_size(length), _Alignof(struct page_array));

	if (!array)
		return false;
	array->next_outgrown = NULL;
	array->pages = (struct page *)(uintptr_t)&array->entries[length];
	array->length = length;
	if (old) {
		for (size_t i = 0; i < old->length; i++) {
			store_relaxed(&array->entries[i], load_relaxed(&old->entries[i]));
			array->pages[i] = old->pages[i];
		}
		old->next_outgrown = directory->outgrown;
		directory->outgrown = old;
	}
	directory->array = array;
	/* Release, for view_up_to. */
	store_release(&directory->entries, array->entries);
	return true;
}

static void set_entry(struct directory *directory, uint32_t number, const struct slot *slots)
{
	uintptr_t first_index = directory_page_start(directory, number);

	/* Release, for view_slot, and twice for the inline paths. */
	store_release(&directory->array->entries[number],
		      (uintptr_t)slots - first_index * sizeof *slots);
	if (number == 0)
		store_release(&directory->first_page, slots);
}

void directory_raise_limit(struct directory *directory, uint32_t limit)
{
	if (limit <= load_relaxed(&directory->limit))
		return;
	/* Release, for directory_limit and for the inline paths. */
	store_release(&directory->limit, limit);
	if (!directory->serves_inline_paths)
		return;
	limit = (uint32_t)min_u64(limit, INLINE_INDEX_LIMIT);
	store_release(&directory->inline_limit, limit);
	/* With more pages it would be a branch that goes both ways. */
	store_release(&directory->first_page_limit, directory->page_count == 1 ? limit : 0);
}

static struct slot *map_page(const struct page_format *format, struct memory *memory)
{
	return memory_map(memory, format->size, format->align, format->links_offset);
}

static void unmap_page(const struct page_format *format, struct slot *slots, struct memory *memory)
{
	memory_unmap(memory, slots, format->size, format->align);
}

bool directory_add_page(struct directory *directory, struct memory *memory)
{
	uint32_t number = directory->page_count;
	struct slot *slots;

	if ((!directory->array || number == directory->array->length) &&
	    !double_array(directory, memory))
		return false;
	slots = map_page(&directory->format, memory);
	if (!slots)
		return false;
	*directory_page(directory, number) = (struct page){ .slots = slots };
	directory->page_count++;
	set_entry(directory, number, slots);
	return true;
}

bool directory_restore_page(struct directory *directory, uint32_t number,
			    const struct layout *layout, struct memory *memory)
{
	struct page *page = directory_page(directory, number);
	uint32_t length = directory_page_length(directory, number);

	page->slots = map_page(&directory->format, memory);
	if (!page->slots)
		return false;
	ages_restore(&page->ages, layout, page->slots, length);
	ages_forget(&page->ages, length, memory);
	set_entry(directory, number, page->slots);
	return true;
}

bool directory_drop_page(struct directory *directory, uint32_t number, const struct layout *layout,
			 struct memory *memory, struct litter *litter)
{
	struct page *page = directory_page(directory, number);

	if (!ages_record(&page->ages, layout, page->slots, directory_page_length(directory, number),
			 memory))
		return false;
	set_entry(directory, number, no_slots);
	/* The first slot's value is free to be the link: it means nothing in a FREE slot. */
	slot_set_value(page->slots, (uintptr_t)litter->pages);
	litter->pages = page->slots;
	page->slots = NULL;
	return true;
}

void directory_drop_outgrown(struct directory *directory, struct litter *litter)
{
	litter->arrays = directory->outgrown;
	directory->outgrown = NULL;
}

void directory_free_litter(const struct directory *directory, struct litter litter,
			   struct memory *memory)
{
	while (litter.pages) {
		struct slot *slots = litter.pages;

		litter.pages = slot_value(slots);
		unmap_page(&directory->format, slots, memory);
	}
	while (litter.arrays) {
		struct page_array *array = litter.arrays;

		litter.arrays = array->next_outgrown;
		memory_free(memory, array, array_size(array->length));
	}
}

void directory_finish(struct directory *directory, struct memory *memory)
{
	for (uint32_t number = 0; number < directory->page_count; number++) {
		struct page *page = directory_page(directory, number);

		if (page->slots)
			unmap_page(&directory->format, page->slots, memory);
		ages_forget(&page->ages, directory_page_length(directory, number), memory);
	}
	directory_free_litter(directory, (struct litter){ .arrays = directory->outgrown }, memory);
	directory_free_litter(directory, (struct litter){ .arrays = directory->array }, memory);
}
