#include "reclaim.h"

#include "dispose.h"

/* Slots go back in runs this long: one contended step for many, yet none is kept for long. */
#define LONGEST_RUN 256U

static struct claim find_dead(const hantab *table, uint32_t index)
{
	struct claim dead = { .index = index };

	rcu_enter();
	dead.slot = directory_slot(&table->directory, index);
	rcu_leave();
	return dead;
}

static void queue_join(const hantab *table, struct queue *queue, struct queue *tail)
{
	if (tail->first == NO_INDEX)
		return;
	if (queue->first == NO_INDEX)
		queue->first = tail->first;
	else
		*dead_link(table, find_dead(table, queue->last)) = tail->first;
	queue->last = tail->last;
	tail->first = NO_INDEX;
}

static struct queue reverse_stack(const hantab *table, uint32_t top)
{
	struct queue queue = { NO_INDEX, top };

	while (top != NO_INDEX) {
		uint32_t *link = dead_link(table, find_dead(table, top));
		uint32_t below = *link;

		*link = queue.first;
		queue.first = top;
		top = below;
	}
	return queue;
}

static bool gather_stripe(const hantab *table, struct stripe *stripe, struct queue *into)
{
	struct queue gathered;

	if (load_relaxed(&stripe->dead) == NO_INDEX)
		return false;
	/* Acquire, for dispose_later. */
	gathered = reverse_stack(table, swap_acquire(&stripe->dead, NO_INDEX));
	queue_join(table, into, &gathered);
	return true;
}

struct harvest reclaim_gather(hantab *table)
{
	uint32_t stripes = stripes_count(&table->stripes);
	struct harvest harvest = { false, false };

	for (uint32_t i = 0; i < stripes; i++) {
		struct stripe *stripe = &table->stripes.array[i];

		if (gather_stripe(table, stripe, &stripe->waiting)) {
			harvest.any = true;
			harvest.from_this_thread |= i == this_thread()->number;
		}
	}
	return harvest;
}

void reclaim_promote(hantab *table)
{
	uint32_t stripes = stripes_count(&table->stripes);

	for (uint32_t i = 0; i < stripes; i++)
		queue_join(table, &table->stripes.array[i].ready, &table->stripes.array[i].waiting);
}

/* Slots return to the stripe that they were removed on, where they are most likely wanted. */
static size_t drain_run(hantab *table, struct stripe *stripe, size_t limit)
{
	struct destructor_frame frame = { table, this_thread()->destructors };
	struct run run = { 0 };
	size_t count = 0;

	this_thread()->destructors = &frame;
	for (; count < limit && stripe->ready.first != NO_INDEX; count++) {
		struct claim dead = find_dead(table, stripe->ready.first);
		uint32_t stamp = slot_stamp(dead.slot);

		stripe->ready.first = *dead_link(table, dead);
		table->destructor(slot_value(dead.slot),
				  layout_handle(&table->layout, dead.index, stamp), table->context);
		if (vacate(table, dead.slot, stamp))
			run_append(&run, dead);
	}
	this_thread()->destructors = frame.outer;
	if (run.last)
		free_list_push(stripe, run);
	tally_add(stripes_seat(&table->stripes), TALLY_RECLAIMED, (ptrdiff_t)count);
	return count;
}

size_t reclaim_drain(hantab *table, size_t limit)
{
	uint32_t stripes = stripes_count(&table->stripes);
	uint32_t idle = 0;
	size_t count = 0;

	/* Stripes take turns, across calls too, until a whole lap finds nothing. */
	while (idle < stripes && count < limit) {
		struct stripe *stripe =
			&table->stripes.array[table->reclaim.next_stripe++ % stripes];

		if (stripe->ready.first == NO_INDEX) {
			idle++;
			continue;
		}
		count += drain_run(table, stripe, (size_t)min_u64(limit - count, LONGEST_RUN));
		idle = 0;
	}
	return count;
}

void reclaim_own_unread(hantab *table)
{
	struct stripe *stripe = stripes_seat(&table->stripes).stripe;

	while (stripe && gather_stripe(table, stripe, &stripe->ready))
		drain_run(table, stripe, SIZE_MAX);
}

bool reclaim_has_ready(const hantab *table)
{
	uint32_t stripes = stripes_count(&table->stripes);

	for (uint32_t i = 0; i < stripes; i++) {
		if (table->stripes.array[i].ready.first != NO_INDEX)
			return true;
	}
	return false;
}

bool reclaim_all(hantab *table)
{
	reclaim_gather(table);
	rcu_wait_for_readers();
	reclaim_promote(table);
	return reclaim_drain(table, SIZE_MAX) > 0;
}
