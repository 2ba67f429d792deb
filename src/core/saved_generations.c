#include "saved_generations.h"

#include <limits.h>
#include <string.h>

#include "../sys/memory.h"
#include "layout.h"
#include "slot.h"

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
