/*
 * The format of a handle, and the order of a slot's generations.
 *
 *   | zeros | tag | generation | index |
 *           |<---- stamp ----->|
 *
 * The stamp is everything above the index. A slot stores the stamp of its latest entry, or zero
 * before its first. Its generations run from the table's first generation up to the highest, skip
 * zero, and continue to just below the first.
 *
 * A program may pass a handle through a double, which rounds its index. If neighbouring slots had
 * equal generations, the result would be another entry's handle. So where that can happen, and the
 * caller has not asked for exact handles, each slot has a "head start": it skips a number of
 * generations that depends on its index.
 */
#ifndef HANTAB_LAYOUT_H
#define HANTAB_LAYOUT_H

#include "../sys/base.h"

/* Wider than a stamp, so that it equals none. */
#define NO_STAMP UINT64_MAX

struct layout {
	uint32_t index_bits;
	uint32_t index_mask;
	uint32_t generation_mask; /* also the number of generations */
	uint32_t first_stamp;
	uint64_t last_stamp; /* after which a slot is retired; NO_STAMP if it never is */
	uint32_t generation_bits;
	uint32_t tag_mask;
	uint32_t head_start_mask;
	uint32_t head_start_shift;
};

/* The options have been resolved. */
INTERNAL void layout_init(struct layout *layout, const hantab_options *options);

HOT_PATH uint32_t layout_index(const struct layout *layout, hantab_handle handle)
{
	return (uint32_t)handle & layout->index_mask;
}

/* Keeps any bits above the layout, so that a malformed handle matches no slot. */
HOT_PATH uint64_t layout_stamp(const struct layout *layout, hantab_handle handle)
{
	return handle >> layout->index_bits;
}

static inline uint32_t layout_generation(const struct layout *layout, uint64_t stamp)
{
	return (uint32_t)stamp & layout->generation_mask;
}

static inline uint32_t layout_tag(const struct layout *layout, uint64_t stamp)
{
	return (uint32_t)(stamp >> layout->generation_bits) & layout->tag_mask;
}

HOT_PATH hantab_handle layout_handle(const struct layout *layout, uint32_t index, uint32_t stamp)
{
	return (uint64_t)stamp << layout->index_bits | index;
}

/* It never takes a slot past the highest generation. NO_INDEX gives the longest. */
HOT_PATH uint32_t layout_head_start(const struct layout *layout, uint32_t index)
{
	return (index & layout->head_start_mask) << layout->head_start_shift;
}

HOT_PATH uint32_t layout_next_stamp(const struct layout *layout, uint32_t index, uint32_t stamp)
{
	if (unlikely(stamp == 0))
		return layout->first_stamp + layout_head_start(layout, index);
	if (unlikely((stamp & layout->generation_mask) == layout->generation_mask))
		return (stamp & ~layout->generation_mask) | 1;
	return stamp + 1;
}

HOT_PATH bool layout_is_last(const struct layout *layout, uint32_t stamp)
{
	return stamp == layout->last_stamp;
}

static inline bool layout_wraps(const struct layout *layout)
{
	return layout->last_stamp == NO_STAMP;
}

/* Is it too wide for a double, and yet a number that a double can hold? */
INTERNAL bool layout_looks_rounded(hantab_handle handle);

/* Does the stamp have the right tag, a generation other than zero, and no higher bits? */
INTERNAL bool layout_could_issue(const struct layout *layout, uint64_t stamp);

/* The generations that a slot has used or skipped at this stamp, and the inverse. 0 gives 0. */
INTERNAL uint32_t layout_use_count(const struct layout *layout, uint32_t stamp);
INTERNAL uint32_t layout_stamp_of_use(const struct layout *layout, uint32_t uses);

/* May a slot whose stamp is latest be given this one: is it the same, or later? */
INTERNAL bool layout_may_follow(const struct layout *layout, uint32_t latest, uint32_t stamp);

#endif
