/* Floods of replaces, all of one entry. */
#include "flood.h"

/* No value comes twice, because the same pointer again would do nothing. */
static void replace(struct flooder *flooder)
{
	const struct flood *flood = flooder->flood;
	uintptr_t value = (flooder->steps + 1) * flood->variant->flooders + flooder->number;

	require_ok(hantab_replace(flood->table, flood->replaced, (void *)value));
}

/* Every collect finds the entry referenced. It has no reference only between two steps. */
static void replace_and_collect_under_reference(struct flooder *flooder)
{
	const struct flood *flood = flooder->flood;
	hantab_ref ref;

	require_ok(hantab_acquire(flood->table, flood->replaced, &ref));
	replace(flooder);
	require_ok(hantab_collect(flood->table));
	hantab_release(&ref);
}

/* The entry is never without a reference. */
static void replace_hand_over_hand(struct flooder *flooder)
{
	const struct flood *flood = flooder->flood;
	hantab_ref next;

	require_ok(hantab_acquire(flood->table, flood->replaced, &next));
	hantab_release(&flooder->ref);
	flooder->ref = next;
	replace(flooder);
}

static void flood_one_entry(const struct sizes *sizes, const struct variant *variant,
			    step_function *step)
{
	struct flood flood;

	flood_init(&flood, variant);
	flood.replaced = insert_number(flood.table, 0);
	flood.other_values = 1;
	flood_start(&flood, step);
	flood_finish(&flood, sizes);
}

void soak_replaces(const struct sizes *sizes, const struct variant *variant)
{
	flood_one_entry(sizes, variant, replace);
}

void soak_replaces_and_collects(const struct sizes *sizes, const struct variant *variant)
{
	flood_one_entry(sizes, variant, replace_and_collect_under_reference);
}

void soak_replaces_hand_over_hand(const struct sizes *sizes, const struct variant *variant)
{
	flood_one_entry(sizes, variant, replace_hand_over_hand);
}
