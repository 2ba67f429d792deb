#include "stripe.h"

#include "../sys/service.h"

#define NO_OWNER UINT16_MAX
#define MOST_REMOVES_IN_A_LOOK 64U
#define MOST_LOOKS 4U
#define FEWEST_STRIPES 16U
#define MOST_STRIPES 256U
#define STRIPES_PER_PROCESSOR 4U
/* A table with a small max_capacity gets fewer stripes, so that they cost under a byte a slot. */
#define SLOTS_PER_STRIPE ((uint32_t)sizeof(struct stripe))

static uint32_t choose_stripe_count(uint32_t slots)
{
	uint32_t count = 2;

	while (count < MOST_STRIPES && 2 * count * SLOTS_PER_STRIPE <= slots &&
	       (count < FEWEST_STRIPES || count < STRIPES_PER_PROCESSOR * processor_count()))
		count *= 2;
	return count;
}

static bool allocate_turns(struct stripes *stripes, struct memory *memory)
{
	uint32_t count = load_relaxed(&stripes->count);

	stripes->turns =
		memory_allocate(memory, count * sizeof *stripes->turns, _Alignof(struct turns));
	for (uint32_t i = 0; stripes->turns && i < count; i++) {
		stripes->turns[i] = (struct turns){ .inserts = 0 };
		mutex_init(&stripes->turns[i].lock);
	}
	return stripes->turns != NULL;
}

bool stripes_allocate(struct stripes *stripes, struct memory *memory, uint32_t slots,
		      bool with_turns)
{
	uint32_t count = choose_stripe_count(slots);
	struct stripe *array =
		memory_allocate(memory, count * sizeof *array, _Alignof(struct stripe));

	if (!array)
		return false;
	for (uint32_t i = 0; i < count; i++) {
		array[i] = (struct stripe){ .owner = NO_OWNER };
		stack_init(&array[i].free[0]);
		stack_init(&array[i].free[1]);
		stack_init(&array[i].reusable);
	}
	*stripes = (struct stripes){ count, array, NULL };
	if (!with_turns || allocate_turns(stripes, memory))
		return true;
	stripes_finish(stripes, memory);
	return false;
}

void stripes_publish(struct stripes *stripes, const struct stripes *allocated)
{
	stripes->array = allocated->array;
	stripes->turns = allocated->turns;
	/* Release, for stripes_count. */
	store_release(&stripes->count, load_relaxed(&allocated->count));
}

void stripes_finish(struct stripes *stripes, struct memory *memory)
{
	uint32_t count = stripes_count(stripes);

	for (uint32_t i = 0; stripes->turns && i < count; i++)
		mutex_finish(&stripes->turns[i].lock);
	memory_free(memory, stripes->turns, count * sizeof *stripes->turns);
	memory_free(memory, stripes->array, count * sizeof *stripes->array);
}

static bool try_to_own(struct stripe *stripe, uint16_t number)
{
	uint16_t owner = load_relaxed(&stripe->owner);
	bool has_won;

	if (owner == number)
		return true;
	/*
	 * A gather takes the owner's dead slots first, so ours must not be waiting as a sharer's.
	 * They may be even if there is no owner, after a claim that failed for no reason.
	 */
	if (dead_depth(&stripe->newest, true, load_relaxed(&stripe->newest.heads[true])) > 0)
		return false;
	if (owner == NO_OWNER)
		return cas_relaxed(&stripe->owner, &owner, number);
	if (!thread_borrow_number(owner))
		return false;
	has_won = load_relaxed(&stripe->owner) == owner;
	if (has_won)
		store_relaxed(&stripe->owner, number);
	thread_return_number(owner);
	return has_won;
}

SLOW_PATH struct stripe_ref claim_or_share_stripe(const struct stripes *stripes)
{
	struct stripe *stripe;
	uint32_t count = stripes_count(stripes);
	uint32_t number = this_thread()->number;

	if (number == UNNUMBERED) {
		rcu_register();
		number = thread_assign_number();
	}
	if (count == 0)
		return (struct stripe_ref){ NULL, false };
	stripe = &stripes->array[number & (count - 1)];
	return (struct stripe_ref){ stripe, number >= UNIQUE_THREAD_NUMBERS ||
						    !try_to_own(stripe, (uint16_t)number) };
}

size_t counter_sum(const struct stripes *stripes, enum counter counter)
{
	uint32_t count = stripes_count(stripes);
	size_t sum = 0;

	/* Acquire, for counter_add. */
	for (uint32_t i = 0; i < count; i++) {
		sum += load_acquire(&stripes->array[i].own_counts[counter]);
		sum += load_acquire(&stripes->array[i].shared_counts[counter]);
	}
	return sum;
}

/* It looks again after a delay between the loads, when every insert meanwhile would seem live. */
static size_t live_in(const _Atomic size_t *counts)
{
	for (unsigned looks = 1;; looks++) {
		size_t removed = load_relaxed(&counts[COUNTER_REMOVED]);
		size_t live = load_relaxed(&counts[COUNTER_INSERTED]) - removed;

		if (looks == MOST_LOOKS ||
		    load_relaxed(&counts[COUNTER_REMOVED]) - removed <= MOST_REMOVES_IN_A_LOOK)
			return live;
	}
}

size_t live_sum(const struct stripes *stripes)
{
	size_t sum = 0;

	for (uint32_t i = 0; i < stripes_count(stripes); i++)
		sum += live_in(stripes->array[i].own_counts) +
		       live_in(stripes->array[i].shared_counts);
	return sum;
}

uint32_t held_sum(const struct stripes *stripes)
{
	uint32_t sum = 0;

	for (uint32_t i = 0; i < stripes_count(stripes); i++)
		sum += load_relaxed(&stripes->array[i].held[false]) +
		       load_relaxed(&stripes->array[i].held[true]);
	return sum;
}
