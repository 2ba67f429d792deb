#include "page.h"

#include "../sys/atomics.h"
#include "../sys/memory.h"
#include "../sys/sanitizer.h"
#include "slot.h"

/* A mapped page costs only what is touched, but a caller's allocator pays for all of it. */
#define LARGEST_MAPPED_PAGE (UINT64_C(1) << 20)
#define LARGEST_ALLOCATED_PAGE (UINT64_C(1) << 15)

/*
 * Large pages make a table fastest, but cost even a table of one entry a mapping and 68 KB of
 * address space. Nor can a table change its pages as it grows, since slots never move. So only this
 * many tables at a time get them by default, and the rest get compact ones.
 */
#define TABLES_WITH_LARGE_PAGES 64U
#define LARGEST_COMPACT_PAGE 6144U

static _Atomic uint32_t tables_with_large_pages;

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

static uint32_t choose_shift(const hantab_options *options, uint64_t bytes_per_slot,
			     bool is_compact)
{
	uint64_t largest = options->allocate ? LARGEST_ALLOCATED_PAGE : LARGEST_MAPPED_PAGE;
	uint32_t shift = LARGEST_PAGE_SHIFT;

	if (options->memory)
		return HEAPLESS_PAGE_SHIFT;
	if (is_compact)
		largest = LARGEST_COMPACT_PAGE;
	while (shift > 0 && bytes_per_slot > largest >> shift)
		shift--;
	return shift;
}

static struct page_format lay_out_page(const hantab_options *options, bool is_compact)
{
	size_t history_size = has_histories(options) ? sizeof(struct history) : 0;
	bool wraps = options->reuse == HANTAB_REUSE_WRAP;
	/* A dead pointer must stay in its slot for the destructor, so its link needs a word. */
	size_t link_size =
		wraps || (options->destructor && !options->value_size) ? sizeof(uint32_t) : 0;
	size_t head_size = has_spare_records(options) ? sizeof(uint64_t) : 0;
	struct page_format format = { .free_links_beside = wraps,
				      .is_compact = is_compact,
				      .stride = storage_stride(options) };
	size_t slots;
	size_t end;

	format.shift = choose_shift(options,
				    sizeof(struct slot) + history_size + head_size + link_size +
					    (uint64_t)format.stride,
				    is_compact);
	format.position_mask = (UINT32_C(1) << format.shift) - 1;
	format.slots = (uint32_t)min_u64(UINT32_C(1) << format.shift, options->max_capacity);
	format.align = (size_t)max_u64(options->value_align, CACHE_LINE);

	slots = format.slots;
	format.histories_offset = history_size ? slots * sizeof(struct slot) : 0;
	end = (size_t)round_up(slots * (sizeof(struct slot) + history_size), CACHE_LINE);
	format.heads_offset = head_size ? end : 0;
	format.links_offset = end + slots * head_size;
	format.storage_offset =
		(size_t)round_up(format.links_offset + slots * link_size, format.align);
	format.size = format.storage_offset + slots * format.stride;
	return format;
}

/*
 * The length of a page affects which handles a table issues. So a table that must repeat its
 * handles cannot let that depend on how many other tables there are.
 */
static bool may_be_compact(const hantab_options *options, const struct page_format *large)
{
	return !options_repeat_handles(options) && !options->memory &&
	       large->size > LARGEST_COMPACT_PAGE && options->initial_capacity < large->slots;
}

struct page_format page_format_for(const hantab_options *options)
{
	struct page_format format = lay_out_page(options, false);

	if (!may_be_compact(options, &format))
		return format;
	if (add_relaxed(&tables_with_large_pages, 1) < TABLES_WITH_LARGE_PAGES) {
		format.counts_as_large = true;
		return format;
	}
	add_relaxed(&tables_with_large_pages, UINT32_MAX);
	return lay_out_page(options, true);
}

void page_format_finish(const struct page_format *format)
{
	if (format->counts_as_large)
		add_relaxed(&tables_with_large_pages, UINT32_MAX);
}
