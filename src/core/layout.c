#include "layout.h"

#include <unistd.h>

#include "../sys/atomics.h"
#include "../sys/os.h"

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

void layout_init(struct layout *layout, const hantab_options *options)
{
	uint32_t first = (uint32_t)options->first_generation;

	layout->index_bits = options->index_bits;
	layout->index_mask = low_bits(options->index_bits);
	layout->generation_mask = low_bits(options->generation_bits);
	layout->generation_bits = options->generation_bits;
	layout->tag_mask = low_bits(options->tag_bits);
	if (!first)
		first = pick_first_generation(layout->generation_mask);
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
