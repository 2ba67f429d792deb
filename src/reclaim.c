#include "reclaim.h"

#include "dispose.h"
#include "fork.h"
#include "old_value.h"

/* Slots go back in runs this long: one contended step for many, yet none is kept for long. */
#define LONGEST_RUN 256U

static void queue_join(const hantab *table, struct queue *queue, struct queue *tail)
{
	if (tail->first == NO_INDEX)
		return;
	if (queue->first == NO_INDEX)
		queue->first = tail->first;
	else
		set_dead_link(&table->directory, claim_at(table, queue->last), tail->first);
	queue->last = tail->last;
	tail->first = NO_INDEX;
}

static struct queue reverse_stack(const hantab *table, uint32_t top)
{
	struct queue queue = { NO_INDEX, top };

	while (top != NO_INDEX) {
		struct claim dead = claim_at(table, top);
		uint32_t below = dead_link(&table->directory, dead);

		set_dead_link(&table->directory, dead, queue.first);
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

	fork_hold_off();
	harvest.any = old_value_gather(table);
	for (uint32_t i = 0; i < stripes; i++) {
		struct stripe *stripe = &table->stripes.array[i];

		if (gather_stripe(table, stripe, &stripe->waiting)) {
			harvest.any = true;
			harvest.on_own_stripe |= stripe == stripes_seat(&table->stripes).stripe;
		}
	}
	fork_allow();
	return harvest;
}

void reclaim_promote(hantab *table)
{
	uint32_t stripes = stripes_count(&table->stripes);

	fork_hold_off();
	old_value_promote(table);
	for (uint32_t i = 0; i < stripes; i++)
		queue_join(table, &table->stripes.array[i].ready, &table->stripes.array[i].waiting);
	fork_allow();
}

static void run_destructor(hantab *table, void *value, hantab_handle handle)
{
	struct destructor_frame frame = { table, this_thread()->destructors };

	this_thread()->destructors = &frame;
	table->destructor(value, handle, table->context);
	this_thread()->destructors = frame.outer;
	table->reclaim.destructors_run++;
}

/* Slots return to the stripe that they were removed on, where they are most likely wanted. */
static size_t drain_run(hantab *table, struct stripe *stripe, size_t limit)
{
	struct run run = { 0 };
	size_t count = 0;

	for (; count < limit && stripe->ready.first != NO_INDEX; count++) {
		struct claim dead = claim_at(table, stripe->ready.first);
		uint64_t state = slot_peek(dead.slot);
		uint32_t stamp = state_stamp(state);

		stripe->ready.first = dead_link(&table->directory, dead);
		if (table->destructor && !state_has(state, STATE_NO_DESTRUCTOR))
			run_destructor(table, slot_value(dead.slot),
				       layout_handle(&table->layout, dead.index, stamp));
		if (vacate(table, dead, stamp))
			run_append(&run, links_of(&table->directory), dead);
	}
	free_list_push(table, stripe, run);
	tally_add(stripes_seat(&table->stripes), TALLY_RECLAIMED, (ptrdiff_t)count);
	return count;
}

static size_t drain_old_values(hantab *table, size_t limit)
{
	size_t count = 0;

	for (; count < limit; count++) {
		hantab_handle handle;
		void *value;
		record_id record = old_value_take(table, &value, &handle);

		if (!record)
			break;
		run_destructor(table, value, handle);
		old_value_destroyed(table, record);
	}
	return count;
}

size_t reclaim_drain(hantab *table, size_t limit)
{
	uint32_t stripes = stripes_count(&table->stripes);
	size_t count = drain_old_values(table, limit);
	uint32_t idle = 0;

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

	while (stripe && load_relaxed(&stripe->dead) != NO_INDEX) {
		fork_hold_off();
		gather_stripe(table, stripe, &stripe->ready);
		fork_allow();
		drain_run(table, stripe, SIZE_MAX);
	}
}

bool reclaim_has_ready(const hantab *table)
{
	uint32_t stripes = stripes_count(&table->stripes);

	for (uint32_t i = 0; i < stripes; i++) {
		if (table->stripes.array[i].ready.first != NO_INDEX)
			return true;
	}
	return table->old_values.ready != 0;
}

bool reclaim_all(hantab *table)
{
	reclaim_gather(table);
	rcu_wait_for_readers();
	reclaim_promote(table);
	return reclaim_drain(table, SIZE_MAX) > 0;
}
