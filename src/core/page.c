#include "page.h"

#include "../sys/memory.h"
#include "../sys/sanitizer.h"
#include "slot.h"

/* With the table and its stripes, these come to 16 KB. */
#define LARGEST_PAGE 10240U
#define LARGEST_PAGE_BESIDE_TURNS 8192U
/* A mapped run costs only what is touched, but a caller's allocator pays for all of it. */
#define LARGEST_MAPPED_RUN (UINT64_C(1) << 20)
#define LARGEST_ALLOCATED_RUN (UINT64_C(1) << 15)
/* A chosen handle, or slots that are never reused, can make the directory cover max_capacity. */
#define MOST_SPARSE_PAGES (UINT64_C(1) << 20)

/* A heapless table cannot allocate a record for a replaced value, and uses a spare slot. */
static bool has_spare_records(const hantab_options *options)
{
	return options->memory && options->destructor && !options->value_size;
}

static size_t storage_stride(const hantab_options *options)
{
	uint64_t stride = round_up(options->value_size, max_u64(options->value_align, 1));

	if (options->memory)
		return has_spare_records(options) ? SPARE_RECORD_STORAGE : (size_t)stride;
	return (size_t)(asan_present() ? round_up(stride, ASAN_GRANULE) : stride);
}

static bool has_histories(const hantab_options *options)
{
	if (!(options->flags & HANTAB_DEBUG))
		return false;
	return !options->memory ||
	       (options->memory_size - options_least_memory(options)) / sizeof(struct history) >=
		       options->max_capacity;
}

/* The most slots, as a shift, that fit in so many bytes; or one. */
static uint32_t shift_to_fit(uint64_t bytes, uint64_t bytes_per_slot, uint32_t shift)
{
	while (shift > 0 && bytes_per_slot > bytes >> shift)
		shift--;
	return shift;
}

static void choose_lengths(struct page_format *format, const hantab_options *options,
			   uint64_t bytes_per_slot)
{
	bool has_turns = options->value_size || (options->flags & HANTAB_COLLECT_IN_INSERT);
	bool is_sparse =
		(options->flags & HANTAB_CHOSEN_HANDLES) || options->reuse == HANTAB_REUSE_NEVER;
	uint32_t run = shift_to_fit(options->allocate ? LARGEST_ALLOCATED_RUN : LARGEST_MAPPED_RUN,
				    bytes_per_slot, LARGEST_RUN_SHIFT);
	uint32_t page = shift_to_fit(has_turns ? LARGEST_PAGE_BESIDE_TURNS : LARGEST_PAGE,
				     bytes_per_slot, LARGEST_PAGE_SHIFT);

	while (is_sparse && page < run && options->max_capacity >> page > MOST_SPARSE_PAGES)
		page++;
	format->shift = options->memory ? HEAPLESS_PAGE_SHIFT : page;
	format->run_length = UINT32_C(1) << (options->memory ? HEAPLESS_PAGE_SHIFT : run);
}

/* The bytes that a slot takes in each array, but for its own and the storage. */
struct extras {
	size_t history;
	size_t head;
	size_t link;
};

static struct block_format lay_out_block(const struct page_format *format, struct extras extras,
					 uint32_t length, uint64_t max_capacity)
{
	size_t slots = (size_t)min_u64(length, max_capacity);
	size_t end = (size_t)round_up(slots * (sizeof(struct slot) + extras.history), CACHE_LINE);
	struct block_format block = { .position_mask = length - 1, .slots = (uint32_t)slots };

	block.histories_offset = extras.history ? slots * sizeof(struct slot) : 0;
	block.heads_offset = extras.head ? end : 0;
	block.links_offset = end + slots * extras.head;
	block.storage_offset =
		(size_t)round_up(block.links_offset + slots * extras.link, format->align);
	block.size = block.storage_offset + slots * format->stride;
	return block;
}

struct page_format page_format_for(const hantab_options *options)
{
	bool wraps = options->reuse == HANTAB_REUSE_WRAP;
	/* A dead pointer must stay in its slot for the destructor, so its link needs a word. */
	bool has_links = wraps || (options->destructor && !options->value_size);
	struct extras extras = { has_histories(options) ? sizeof(struct history) : 0,
				 has_spare_records(options) ? sizeof(uint64_t) : 0,
				 has_links ? sizeof(uint32_t) : 0 };
	struct page_format format = { .free_links_beside = wraps,
				      .stride = storage_stride(options),
				      .align = (size_t)max_u64(options->value_align, CACHE_LINE) };

	choose_lengths(&format, options,
		       sizeof(struct slot) + extras.history + extras.head + extras.link +
			       (uint64_t)format.stride);
	format.blocks[false] =
		lay_out_block(&format, extras, UINT32_C(1) << format.shift, options->max_capacity);
	format.blocks[true] =
		lay_out_block(&format, extras, format.run_length, options->max_capacity);
	return format;
}
