#include "counts.h"

#include "../sys/atomics.h"
#include "stripe.h"
#include "table.h"

/* While writers are active, a sum can include a decrement without the increment before it. */
static size_t at_least_zero(size_t sum)
{
	return sum > PTRDIFF_MAX ? 0 : sum;
}

size_t count_live(const hantab *table)
{
	return at_least_zero(live_sum(&table->stripes));
}

static size_t count_reclaimed(const hantab *table)
{
	/* Acquire, for old_value_free_spent. */
	return counter_sum(&table->stripes, COUNTER_RECLAIMED) +
	       load_acquire(&table->old_values.destroyed);
}

/*
 * Both totals only rise, and a value is counted as deferred before it is counted as reclaimed. So
 * reading the reclaimed first cannot miss a value, even one that a destructor has just removed.
 */
size_t count_uncollected(const hantab *table)
{
	size_t reclaimed = count_reclaimed(table);

	return counter_sum(&table->stripes, COUNTER_DEFERRED) +
	       load_relaxed(&table->old_values.displaced) - reclaimed;
}

size_t count_uncollected_slots(const hantab *table)
{
	size_t reclaimed = counter_sum(&table->stripes, COUNTER_RECLAIMED);

	/* Acquire, for free_used. */
	return load_acquire(&table->old_values.borrowed) +
	       counter_sum(&table->stripes, COUNTER_DEFERRED) - reclaimed;
}

size_t count_held(const hantab *table)
{
	uint32_t slots = held_sum(&table->stripes);

	/* More than there are is a sum below zero. */
	return (slots <= directory_limit(&table->directory) ? slots : 0) +
	       at_least_zero(load_relaxed(&table->old_values.held));
}

size_t count_backlog(const hantab *table)
{
	return at_least_zero(count_uncollected(table) - count_held(table));
}
