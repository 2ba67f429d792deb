#include "page.h"

#include <limits.h>
#include <string.h>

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
	/* A dead pointer must stay in its slot for the destructor, so its link needs a word. */
	bool has_links = options->reuse == HANTAB_REUSE_WRAP ||
			 (options->destructor && !options->value_size);
	struct extras extras = { has_histories(options) ? sizeof(struct history) : 0,
				 has_spare_records(options) ? sizeof(uint64_t) : 0,
				 has_links ? sizeof(uint32_t) : 0 };
	struct page_format format = { .stride = storage_stride(options),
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

/* ---- Saved generations ---- */

#define NEGLIGIBLE_SHARE_BITS 20

static size_t packed_size(uint32_t count, uint32_t bits)
{
	return ((size_t)count * bits + CHAR_BIT - 1) / CHAR_BIT;
}

static void pack(const struct saved_generations *saved, uint32_t position, uint32_t distance)
{
	size_t at = (size_t)position * saved->bits;

	for (; distance; distance >>= 1, at++)
		saved->distances[at / CHAR_BIT] |= (unsigned char)((distance & 1) << at % CHAR_BIT);
}

uint32_t generations_stamp(const struct saved_generations *saved, const struct layout *layout,
			   uint32_t start, uint32_t position)
{
	size_t at = (size_t)position * saved->bits;
	uint32_t uses = saved->floor;

	for (uint32_t bit = 0; bit < saved->bits; bit++, at++)
		uses += (uint32_t)(saved->distances[at / CHAR_BIT] >> at % CHAR_BIT & 1) << bit;
	if (uses > 0 && saved->omits_head_starts)
		uses += layout_head_start(layout, start + position);
	return layout_stamp_of_use(layout, uses);
}

static uint32_t use_count(const struct layout *layout, struct slot_ref first, uint32_t position,
			  bool omit_head_start)
{
	uint32_t uses = layout_use_count(layout, state_stamp(slot_peek(&first.slot[position])));

	if (uses > 0 && omit_head_start)
		uses -= layout_head_start(layout, first.index + position);
	return uses;
}

/* Not if a slot has wrapped or was loaded without one, nor if rounding up could retire a slot. */
static bool may_omit_head_starts(const struct layout *layout, struct slot_ref first, uint32_t count)
{
	uint32_t too_old = layout->generation_mask - layout_head_start(layout, NO_INDEX);

	for (uint32_t i = 0; layout->head_start_mask && i < count; i++) {
		uint32_t uses = use_count(layout, first, i, false);

		if (uses > 0 &&
		    (uses <= layout_head_start(layout, first.index + i) || uses >= too_old))
			return false;
	}
	return true;
}

static bool may_round_up(const struct layout *layout, uint32_t fewest, uint32_t most)
{
	/* With WRAP no generation is later than all others. Nor may rounding up retire a slot. */
	if (layout_wraps(layout) || layout_is_last(layout, layout_stamp_of_use(layout, most)))
		return false;
	return most - fewest <= layout->generation_mask >> NEGLIGIBLE_SHARE_BITS;
}

bool generations_save(struct saved_generations *saved, const struct layout *layout,
		      struct slot_ref first, uint32_t count, enum rounding rounding,
		      struct memory *memory)
{
	bool omit = may_omit_head_starts(layout, first, count);
	struct saved_generations exact = { .omits_head_starts = omit };
	uint32_t fewest = UINT32_MAX;
	uint32_t most = 0;

	for (uint32_t i = 0; i < count; i++) {
		uint32_t uses = use_count(layout, first, i, omit);

		fewest = uses < fewest ? uses : fewest;
		most = uses > most ? uses : most;
	}
	if (fewest == most || (rounding == MAY_ROUND_UP && may_round_up(layout, fewest, most))) {
		*saved = (struct saved_generations){ .floor = most, .omits_head_starts = omit };
		return true;
	}

	exact.floor = fewest;
	exact.bits = (uint8_t)(32 - __builtin_clz(most - fewest));
	exact.distances = memory_allocate(memory, packed_size(count, exact.bits), 1);
	if (!exact.distances)
		return false;
	memset(exact.distances, 0, packed_size(count, exact.bits));
	for (uint32_t i = 0; i < count; i++)
		pack(&exact, i, use_count(layout, first, i, omit) - fewest);
	*saved = exact;
	return true;
}

void generations_restore(const struct saved_generations *saved, const struct layout *layout,
			 struct slot_ref first, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		slot_restore(&first.slot[i], generations_stamp(saved, layout, first.index, i));
}

void generations_free(const struct saved_generations *saved, uint32_t count, struct memory *memory)
{
	memory_free(memory, saved->distances, packed_size(count, saved->bits));
}

bool generations_all_retired(const struct saved_generations *saved, const struct layout *layout)
{
	return layout_is_last(layout, layout_stamp_of_use(layout, saved->floor));
}
