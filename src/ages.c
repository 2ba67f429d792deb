#include "ages.h"

#include <limits.h>
#include <string.h>

#define NEGLIGIBLE_SHARE_BITS 20

static size_t packed_size(uint32_t count, uint32_t bits)
{
	return ((size_t)count * bits + CHAR_BIT - 1) / CHAR_BIT;
}

static void pack(const struct ages *ages, uint32_t position, uint32_t distance)
{
	size_t at = (size_t)position * ages->bits;

	for (; distance; distance >>= 1, at++)
		ages->distances[at / CHAR_BIT] |= (unsigned char)((distance & 1) << at % CHAR_BIT);
}

static uint32_t unpack(const struct ages *ages, uint32_t position)
{
	size_t at = (size_t)position * ages->bits;
	uint32_t distance = 0;

	for (uint32_t bit = 0; bit < ages->bits; bit++, at++)
		distance |= (uint32_t)(ages->distances[at / CHAR_BIT] >> at % CHAR_BIT & 1) << bit;
	return distance;
}

static uint32_t age_of(const struct layout *layout, const struct slot *slot)
{
	return layout_age(layout, state_stamp(slot_peek(slot)));
}

static bool may_round_up(const struct layout *layout, uint32_t youngest, uint32_t oldest)
{
	/* Where generations wrap, none is the highest. And rounding must retire no slot. */
	if (layout_wraps(layout) || layout_is_last(layout, layout_stamp_at_age(layout, oldest)))
		return youngest == oldest;
	return oldest - youngest <= layout->generation_mask >> NEGLIGIBLE_SHARE_BITS;
}

bool ages_record(struct ages *ages, const struct layout *layout, const struct slot *slots,
		 uint32_t count, struct memory *memory)
{
	uint32_t youngest = UINT32_MAX;
	uint32_t oldest = 0;
	struct ages exact;

	for (uint32_t i = 0; i < count; i++) {
		uint32_t age = age_of(layout, &slots[i]);

		youngest = age < youngest ? age : youngest;
		oldest = age > oldest ? age : oldest;
	}
	if (may_round_up(layout, youngest, oldest)) {
		*ages = (struct ages){ .floor = oldest };
		return true;
	}

	exact.floor = youngest;
	exact.bits = 32 - (uint32_t)__builtin_clz(oldest - youngest);
	exact.distances = memory_allocate(memory, packed_size(count, exact.bits), 1);
	if (!exact.distances)
		return false;
	memset(exact.distances, 0, packed_size(count, exact.bits));
	for (uint32_t i = 0; i < count; i++)
		pack(&exact, i, age_of(layout, &slots[i]) - youngest);
	*ages = exact;
	return true;
}

void ages_restore(const struct ages *ages, const struct layout *layout, struct slot *slots,
		  uint32_t count)
{
	/* A new page is zeroed already, and is best left untouched until it is needed. */
	if (ages->floor == 0 && ages->bits == 0)
		return;
	for (uint32_t i = 0; i < count; i++)
		slot_vacate(&slots[i], layout_stamp_at_age(layout, ages->floor + unpack(ages, i)));
}

void ages_forget(struct ages *ages, uint32_t count, struct memory *memory)
{
	memory_free(memory, ages->distances, packed_size(count, ages->bits));
	*ages = (struct ages){ 0 };
}

bool ages_all_retired(const struct ages *ages, const struct layout *layout)
{
	return layout_is_last(layout, layout_stamp_at_age(layout, ages->floor));
}
