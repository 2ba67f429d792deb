#include "directory.h"

/* The inline paths compare a handle's bits 30 and 31 with the phase. */
#define INLINE_INDEX_LIMIT (UINT32_C(1) << PHASE_SHIFT)

/* What writers know of a page. */
struct page {
	struct slot *slots;
};

/* One block: this header, the readers' entries, then as many struct page. */
struct page_array {
	struct page_array *next_outgrown;
	struct page *pages;
	size_t length;
	_Atomic uintptr_t entries[];
};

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
	/* Release, for directory_slot. */
	store_release(&directory->entries, array->entries);
	return true;
}

static void set_entry(struct directory *directory, uint32_t number, const struct slot *slots)
{
	uintptr_t first_index = (uintptr_t)number << directory->shift;

	/* Release, for directory_slot. */
	store_release(&directory->array->entries[number],
		      (uintptr_t)slots - first_index * sizeof *slots);
}

uint32_t directory_page_end(const struct directory *directory, uint32_t index)
{
	uint64_t end = round_up((uint64_t)index + 1, UINT64_C(1) << directory->shift);

	return (uint32_t)min_u64(end, directory->max_slots);
}

void directory_raise_limit(struct directory *directory, uint32_t limit)
{
	if (limit <= load_relaxed(&directory->limit))
		return;
	/* Release, for directory_limit and for the inline paths. */
	store_release(&directory->limit, limit);
	if (directory->serves_inline_paths)
		store_release(&directory->inline_limit,
			      (uint32_t)min_u64(limit, INLINE_INDEX_LIMIT));
}

bool directory_add_page(struct directory *directory, struct memory *memory)
{
	const struct page_format *format = &directory->format;
	uint32_t number = directory->page_count;
	struct slot *slots;

	if ((!directory->array || number == directory->array->length) &&
	    !double_array(directory, memory))
		return false;
	slots = memory_map(memory, format->size, format->align, format->links_offset);
	if (!slots)
		return false;
	directory->array->pages[number] = (struct page){ .slots = slots };
	directory->page_count++;
	set_entry(directory, number, slots);
	return true;
}

struct page_array *directory_take_outgrown(struct directory *directory)
{
	struct page_array *arrays = directory->outgrown;

	directory->outgrown = NULL;
	return arrays;
}

void directory_free_arrays(struct page_array *arrays, struct memory *memory)
{
	while (arrays) {
		struct page_array *next = arrays->next_outgrown;

		memory_free(memory, arrays, array_size(arrays->length));
		arrays = next;
	}
}

void directory_finish(struct directory *directory, struct memory *memory)
{
	for (uint32_t number = 0; number < directory->page_count; number++)
		memory_unmap(memory, directory->array->pages[number].slots, directory->format.size,
			     directory->format.align);
	directory_free_arrays(directory->outgrown, memory);
	directory_free_arrays(directory->array, memory);
}
