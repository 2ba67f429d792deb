#include "reclaim.h"

#include "dead_queue.h"
#include "dispose.h"
#include "fork.h"
#include "old_value.h"

static bool gather_stripe(const hantab *table, struct stripe *stripe, struct queue *into)
{
	struct queue gathered;

	if (load_relaxed(&stripe->dead) == NO_INDEX)
		return false;
	/* Acquire, for push_dead. */
	gathered = queue_of_stack(table, swap_acquire(&stripe->dead, NO_INDEX));
	queue_join(table, into, &gathered);
	return true;
}

struct harvest reclaim_gather(hantab *table)
{
	uint32_t stripes = stripes_count(&table->stripes);
	struct harvest harvest = { false, false };
	uint32_t removers = 0;

	fork_hold_off();
	harvest.any = old_value_gather(table);
	for (uint32_t i = 0; i < stripes; i++) {
		struct stripe *stripe = &table->stripes.array[i];

		if (gather_stripe(table, stripe, &stripe->waiting)) {
			removers++;
			harvest.any = true;
			harvest.on_own_stripe |= stripe == stripes_seat(&table->stripes).stripe;
		}
	}
	table->reclaim.has_many_removers = removers > 1;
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

/* Between these two, the thread may run the table's destructors. */
static void begin_destructors(const hantab *table, struct destructor_frame *frame)
{
	*frame = (struct destructor_frame){ table, this_thread()->destructors };
	this_thread()->destructors = frame;
}

static void end_destructors(hantab *table, const struct destructor_frame *frame, size_t count)
{
	this_thread()->destructors = frame->outer;
	table->reclaim.destructors_run += count;
}

/*
 * Slots return to the stripe that they were removed on, where they are most likely wanted. But busy
 * threads that run out would then fight over each other's stacks, so their slots are dealt to all.
 */
static struct stripe *choose_home(hantab *table, struct stripe *origin, struct run run)
{
	if (!table->reclaim.has_many_removers || run.length < LONGEST_RUN)
		return origin;
	return &table->stripes.array[table->reclaim.next_home++ % stripes_count(&table->stripes)];
}

static size_t drain_run(hantab *table, struct stripe *stripe, size_t limit)
{
	struct links links = links_of(&table->directory);
	struct claim dead[LONGEST_RUN];
	struct destructor_frame frame;
	uint32_t rest = stripe->ready.first;
	size_t count = queue_follow(table, &rest, dead, (size_t)min_u64(limit, LONGEST_RUN));
	size_t destroyed = 0;
	struct run run = { 0 };

	for (size_t i = 0; i < count; i++)
		prefetch_to_write(dead[i].slot);
	begin_destructors(table, &frame);
	for (size_t i = 0; i < count; i++) {
		uint64_t state = slot_peek(dead[i].slot);
		uint32_t stamp = state_stamp(state);

		/* One at a time, so that a child forked meanwhile destroys the rest. */
		stripe->ready.first = i + 1 < count ? dead[i + 1].index : rest;
		if (table->destructor && !state_has(state, STATE_NO_DESTRUCTOR)) {
			table->destructor(slot_value(dead[i].slot),
					  layout_handle(&table->layout, dead[i].index, stamp),
					  table->context);
			destroyed++;
		}
		if (vacate(table, dead[i], stamp))
			run_append(&run, links, dead[i]);
	}
	end_destructors(table, &frame, destroyed);
	free_list_push(table, choose_home(table, stripe, run), run);
	tally_add(stripes_seat(&table->stripes), TALLY_RECLAIMED, (ptrdiff_t)count);
	return count;
}

static size_t drain_old_values(hantab *table, size_t limit)
{
	struct destructor_frame frame;
	size_t count = 0;

	begin_destructors(table, &frame);
	for (; count < limit; count++) {
		hantab_handle handle;
		void *value;
		record_id record = old_value_take(table, &value, &handle);

		if (!record)
			break;
		table->destructor(value, handle, table->context);
		old_value_destroyed(table, record);
	}
	end_destructors(table, &frame, count);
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
		count += drain_run(table, stripe, limit - count);
		idle = 0;
	}
	return count;
}

void reclaim_own_unread(hantab *table)
{
	struct stripe *stripe = stripes_seat(&table->stripes).stripe;

	while (stripe &&
	       (stripe->ready.first != NO_INDEX || load_relaxed(&stripe->dead) != NO_INDEX)) {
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
