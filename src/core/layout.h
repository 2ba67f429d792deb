/*
 * The format of a handle, and the order of a slot's generations.
 *
 *   | zeros | tag | generation | index |
 *           |<---- stamp ----->|
 *
 * The stamp is everything above the index. A slot stores the stamp of its latest entry, or zero
 * before its first. Its generations run from the table's first generation up to the highest, skip
 * zero, and continue to just below the first.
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

HOT_PATH uint32_t layout_next_stamp(const struct layout *layout, uint32_t stamp)
{
	if (stamp == 0)
		return layout->first_stamp;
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

/* Does the stamp have the right tag, a generation other than zero, and no higher bits? */
INTERNAL bool layout_could_issue(const struct layout *layout, uint64_t stamp);

/* How many entries a slot has had once it reaches this stamp, and the inverse. Zero gives zero. */
INTERNAL uint32_t layout_use_count(const struct layout *layout, uint32_t stamp);
INTERNAL uint32_t layout_stamp_of_use(const struct layout *layout, uint32_t uses);

/* May a slot whose stamp is latest be given this one: is it the same, or later? */
INTERNAL bool layout_may_follow(const struct layout *layout, uint32_t latest, uint32_t stamp);

#endif
