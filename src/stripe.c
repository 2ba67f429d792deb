#include "stripe.h"

#include "lull.h"
#include "os.h"

#define FEWEST_STRIPES 16U
#define STRIPES_PER_PROCESSOR 4U
/* A small table gets fewer, which keeps them under a byte a slot. */
#define SLOTS_PER_STRIPE ((uint32_t)sizeof(struct stripe))

static uint32_t choose_stripe_count(uint32_t max_slots)
{
	uint32_t count = 2;

	while (count < UNIQUE_THREAD_NUMBERS && 2 * count * SLOTS_PER_STRIPE <= max_slots &&
	       (count < FEWEST_STRIPES || count < STRIPES_PER_PROCESSOR * os_processor_count()))
		count *= 2;
	return count;
}

bool stripes_allocate(struct stripes *stripes, struct memory *memory, uint32_t max_slots)
{
	uint32_t count = choose_stripe_count(max_slots);
	struct stripe *array =
		memory_allocate(memory, count * sizeof *array, _Alignof(struct stripe));

	if (!array)
		return false;
	for (uint32_t i = 0; i < count; i++) {
		array[i] = (struct stripe){ .dead = NO_INDEX,
					    .queues[STAGE_WAITING].first = NO_INDEX,
					    .queues[STAGE_READY].first = NO_INDEX };
		stack_init(&array[i].free[0]);
		stack_init(&array[i].free[1]);
	}
	stripes->array = array;
	/* Release, for stripes_count. */
	store_release(&stripes->count, count);
	return true;
}

void stripes_finish(struct stripes *stripes, struct memory *memory)
{
	memory_free(memory, stripes->array, stripes_count(stripes) * sizeof *stripes->array);
}

SLOW_PATH struct seat stripes_find_seat(const struct stripes *stripes)
{
	uint32_t count = stripes_count(stripes);
	uint32_t number = this_thread()->number;

	if (number == UNNUMBERED) {
		number = thread_claim_number();
		if (number < UNIQUE_THREAD_NUMBERS)
			lull_watch_writer(number);
	}
	if (count == 0)
		return (struct seat){ NULL, false };
	return (struct seat){ &stripes->array[number & (count - 1)], number >= count };
}

size_t tally_sum(const struct stripes *stripes, enum tally tally)
{
	uint32_t count = stripes_count(stripes);
	size_t sum = 0;

	/* Acquire, for tally_add. */
	for (uint32_t i = 0; i < count; i++) {
		sum += load_acquire(&stripes->array[i].own_counts[tally]);
		sum += load_acquire(&stripes->array[i].guest_counts[tally]);
	}
	return sum;
}

/* While writers are active, a sum can have an entry's end in it without its beginning. */
static size_t at_least_zero(size_t sum)
{
	return sum > PTRDIFF_MAX ? 0 : sum;
}

size_t tally_live(const struct stripes *stripes)
{
	return at_least_zero(tally_sum(stripes, TALLY_LIVE));
}

size_t tally_uncollected(const struct stripes *stripes)
{
	/* In this order, so that it errs on the high side. */
	size_t reclaimed = tally_sum(stripes, TALLY_RECLAIMED);

	return at_least_zero(tally_sum(stripes, TALLY_DOOMED) - reclaimed);
}

size_t tally_backlog(const struct stripes *stripes)
{
	return at_least_zero(tally_uncollected(stripes) - tally_sum(stripes, TALLY_PINNED));
}
