#include "layout.h"

#include <unistd.h>

#include "../sys/os.h"

/* A double holds this many bits exactly, and rounds a wider handle by at most 2^10. */
#define DOUBLE_BITS 53U
#define ROUNDED_BITS 11U
/* Head starts cost a slot at most a 64th of its generations. */
#define HEAD_START_SHARE_BITS 6U
/* Leaves a billion uses before a default handle is negative as an int64_t. */
#define HIGHEST_PICK (UINT32_C(1) << 30)

/*
 * Tables start at different generations, so that one table's handle misses in another. Steps of the
 * golden ratio keep a process's tables as far apart as possible. Each process, a forked one too,
 * starts from a point that depends on the clock and its ID.
 */
static uint32_t pick_first_generation(uint32_t generations)
{
	static _Atomic uint64_t latest; /* | process ID:32 | position:32 | */
	const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15);
	uint64_t process = (uint64_t)getpid() << 32;
	uint64_t seen = load_relaxed(&latest);
	uint32_t position;

	do {
		if (seen >> 32 == process >> 32)
			position = (uint32_t)(seen + (golden >> 32));
		else
			position = (uint32_t)((os_now() ^ process) * golden >> 32);
	} while (!cas_relaxed(&latest, &seen, process | position));
	return 1 + (uint32_t)((uint64_t)position * generations >> 32);
}

static uint32_t low_bits(uint32_t count)
{
	return (uint32_t)((UINT64_C(1) << count) - 1);
}

static bool fits_double(const hantab_options *options, uint32_t generation)
{
	uint64_t stamp = (uint64_t)options->tag << options->generation_bits | generation;

	return stamp >> (DOUBLE_BITS - options->index_bits) == 0;
}

static void give_head_starts(struct layout *layout)
{
	uint32_t bits = (uint32_t)max_u64(layout->generation_bits, HEAD_START_SHARE_BITS) -
			HEAD_START_SHARE_BITS;
	uint32_t index_bits = (uint32_t)min_u64(bits, ROUNDED_BITS);

	layout->head_start_mask = low_bits(index_bits);
	layout->head_start_shift = bits - index_bits;
}

/* Decides on head starts, and returns the first generation. */
static uint32_t choose_start(struct layout *layout, const hantab_options *options)
{
	uint32_t first = (uint32_t)options->first_generation;
	uint32_t highest = layout->generation_mask;

	if (options->reuse == HANTAB_REUSE_NEVER) {
		/* Its slots have one generation, which can be low enough for a double. */
		while (highest > 1 && fits_double(options, 1) && !fits_double(options, highest))
			highest /= 2;
	} else if (!fits_double(options, first ? first : highest) &&
		   (!first || options->flags & HANTAB_CHOSEN_HANDLES)) {
		give_head_starts(layout);
		highest -= layout_head_start(layout, NO_INDEX);
		if (first > highest)
			layout->head_start_mask = 0;
	}
	return first ? first : pick_first_generation((uint32_t)min_u64(highest, HIGHEST_PICK));
}

bool layout_looks_rounded(hantab_handle handle)
{
	return handle >> DOUBLE_BITS != 0 &&
	       __builtin_clzll(handle) + __builtin_ctzll(handle) >= 64 - (int)DOUBLE_BITS;
}

void layout_init(struct layout *layout, const hantab_options *options)
{
	uint32_t first;

	*layout = (struct layout){ .index_bits = options->index_bits,
				   .index_mask = low_bits(options->index_bits),
				   .generation_mask = low_bits(options->generation_bits),
				   .generation_bits = options->generation_bits,
				   .tag_mask = low_bits(options->tag_bits) };
	first = choose_start(layout, options);
	layout->first_stamp =
		(uint32_t)((uint64_t)options->tag << options->generation_bits) | first;

	if (options->reuse == HANTAB_REUSE_WRAP)
		layout->last_stamp = NO_STAMP;
	else if (options->reuse == HANTAB_REUSE_NEVER)
		layout->last_stamp = layout->first_stamp;
	else
		layout->last_stamp = layout_stamp_of_use(layout, layout->generation_mask);
}

bool layout_could_issue(const struct layout *layout, uint64_t stamp)
{
	uint64_t generations = layout->generation_mask;

	return (stamp & generations) != 0 && ((stamp ^ layout->first_stamp) & ~generations) == 0;
}

uint32_t layout_use_count(const struct layout *layout, uint32_t stamp)
{
	if (stamp == 0)
		return 0;
	if (stamp >= layout->first_stamp)
		return stamp - layout->first_stamp + 1;
	return layout->generation_mask - (layout->first_stamp - stamp) + 1;
}

uint32_t layout_stamp_of_use(const struct layout *layout, uint32_t uses)
{
	uint32_t generations = layout->generation_mask;
	uint64_t generation = (uint64_t)(layout->first_stamp & generations) + uses - 1;

	if (uses == 0)
		return 0;
	if (generation > generations)
		generation -= generations;
	return (layout->first_stamp & ~generations) | (uint32_t)generation;
}

bool layout_may_follow(const struct layout *layout, uint32_t latest, uint32_t stamp)
{
	int64_t ahead = (int64_t)layout_use_count(layout, stamp) - layout_use_count(layout, latest);

	if (!layout_wraps(layout) || latest == 0)
		return ahead >= 0;
	/* On a circle, the shorter way round decides. */
	if (ahead < 0)
		ahead += layout->generation_mask;
	return 2 * ahead < layout->generation_mask;
}
