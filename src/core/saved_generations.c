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

uint32_t generations_use_count(const struct saved_generations *saved, uint32_t position)
{
	size_t at = (size_t)position * saved->bits;
	uint32_t distance = 0;

	for (uint32_t bit = 0; bit < saved->bits; bit++, at++)
		distance |= (uint32_t)(saved->distances[at / CHAR_BIT] >> at % CHAR_BIT & 1) << bit;
	return saved->floor + distance;
}

static uint32_t use_count(const struct layout *layout, const struct slot *slot)
{
	return layout_use_count(layout, state_stamp(slot_peek(slot)));
}

static bool may_round_up(const struct layout *layout, uint32_t fewest, uint32_t most)
{
	/* With WRAP no generation is later than all others. Nor may rounding up retire a slot. */
	if (layout_wraps(layout) || layout_is_last(layout, layout_stamp_of_use(layout, most)))
		return false;
	return most - fewest <= layout->generation_mask >> NEGLIGIBLE_SHARE_BITS;
}

bool generations_save(struct saved_generations *saved, const struct layout *layout,
		      const struct slot *slots, uint32_t count, enum rounding rounding,
		      struct memory *memory)
{
	uint32_t fewest = UINT32_MAX;
	uint32_t most = 0;
	struct saved_generations exact;

	for (uint32_t i = 0; i < count; i++) {
		uint32_t uses = use_count(layout, &slots[i]);

		fewest = uses < fewest ? uses : fewest;
		most = uses > most ? uses : most;
	}
	if (fewest == most || (rounding == MAY_ROUND_UP && may_round_up(layout, fewest, most))) {
		*saved = (struct saved_generations){ .floor = most };
		return true;
	}

	exact.floor = fewest;
	exact.bits = 32 - (uint32_t)__builtin_clz(most - fewest);
	exact.distances = memory_allocate(memory, packed_size(count, exact.bits), 1);
	if (!exact.distances)
		return false;
	memset(exact.distances, 0, packed_size(count, exact.bits));
	for (uint32_t i = 0; i < count; i++)
		pack(&exact, i, use_count(layout, &slots[i]) - fewest);
	*saved = exact;
	return true;
}

void generations_restore(const struct saved_generations *saved, const struct layout *layout,
			 struct slot *slots, uint32_t count)
{
	/* A new page is zeroed already, and is best left untouched until it is needed. */
	if (saved->floor == 0 && saved->bits == 0)
		return;
	for (uint32_t i = 0; i < count; i++)
		slot_restore(&slots[i],
			     layout_stamp_of_use(layout, generations_use_count(saved, i)));
}

void generations_forget(struct saved_generations *saved, uint32_t count, struct memory *memory)
{
	memory_free(memory, saved->distances, packed_size(count, saved->bits));
	*saved = (struct saved_generations){ 0 };
}

bool generations_all_retired(const struct saved_generations *saved, const struct layout *layout)
{
	return layout_is_last(layout, layout_stamp_of_use(layout, saved->floor));
}
