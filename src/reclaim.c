#include "reclaim.h"

#include "dead_queue.h"
#include "dispose.h"
#include "fork.h"
#include "old_value.h"
#include "strays.h"

/* Slots go back in runs of about this many: one contended step for all. */
#define LONGEST_RUN 256U

struct harvest reclaim_gather(hantab *table)
{
	struct harvest harvest = { .any = strays_gather(table) };
	uint32_t stripes = stripes_count(&table->stripes);

	fork_hold_off();
	harvest.any |= old_value_gather(table);
	fork_allow();
	for (uint32_t i = 0; i < stripes; i++) {
		struct stripe *stripe = &table->stripes.array[i];

		if (dead_queue_gather(table, stripe, STAGE_WAITING)) {
			harvest.any = true;
			harvest.on_own_stripe |= stripe == stripes_seat(&table->stripes).stripe;
		}
	}
	return harvest;
}

void reclaim_promote(hantab *table)
{
	uint32_t stripes = stripes_count(&table->stripes);

	fork_hold_off();
	old_value_promote(table);
	fork_allow();
	for (uint32_t i = 0; i < stripes; i++)
		dead_queue_promote(table, &table->stripes.array[i]);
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

/* The lowest bits of a word, at most this many. */
static uint64_t lowest_bits(uint64_t bits, size_t most)
{
	uint64_t rest = bits;

	if (most >= ROW_LENGTH)
		return bits;
	for (; rest && most > 0; most--)
		rest &= rest - 1;
	return bits ^ rest;
}

static struct claim lowest_slot(struct claim first, uint64_t slots)
{
	uint32_t position = (uint32_t)__builtin_ctzll(slots);

	return (struct claim){ first.slot + position, first.index + position };
}

/* Takes the slots out of the hand one at a time, so that a child forked meanwhile does the rest. */
static void destroy_slots(hantab *table, struct handful *hand, struct claim first, uint64_t slots)
{
	struct destructor_frame frame;
	size_t destroyed = 0;

	/* Most destructors free what they are given. Copies lie in a row, and need no help. */
	for (uint64_t rest = stores_copies(table) ? 0 : slots; rest; rest &= rest - 1)
		prefetch_to_write(slot_value(lowest_slot(first, rest).slot));
	begin_destructors(table, &frame);
	for (; slots; slots &= slots - 1) {
		struct claim dead = lowest_slot(first, slots);
		uint64_t state = slot_peek(dead.slot);

		hand->slots &= hand->slots - 1;
		if (unlikely(state_has(state, STATE_NO_DESTRUCTOR)))
			continue;
		table->destructor(slot_value(dead.slot),
				  layout_handle(&table->layout, dead.index, state_stamp(state)),
				  table->context);
		destroyed++;
	}
	end_destructors(table, &frame, destroyed);
}

/* Returns how many there were. */
static size_t vacate_slots(hantab *table, struct claim first, uint64_t slots, struct run *run)
{
	struct links links = links_of(&table->directory);
	struct run longer = *run;
	size_t count = 0;

	for (; slots; slots &= slots - 1, count++) {
		struct claim dead = lowest_slot(first, slots);

		if (vacate(table, dead, state_stamp(slot_peek(dead.slot))))
			run_append(&longer, links, dead);
	}
	*run = longer;
	return count;
}

static size_t drain_run(hantab *table, struct stripe *stripe, size_t limit)
{
	struct handful *hand = &stripe->in_hand;
	struct run run = { 0 };
	size_t count = 0;

	while (count < min_u64(limit, LONGEST_RUN) && dead_queue_fill_hand(table, stripe)) {
		struct claim first = claim_at(table, hand->start);
		uint64_t slots = lowest_bits(hand->slots, limit - count);

		if (table->destructor)
			destroy_slots(table, hand, first, slots);
		else
			hand->slots &= ~slots;
		count += vacate_slots(table, first, slots, &run);
	}
	/* To the stripe that they were removed on, where they are most likely wanted. */
	free_list_push(table, stripe, run);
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

		if (!dead_queue_has_ready(stripe)) {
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
	       (dead_queue_gather(table, stripe, STAGE_READY) || dead_queue_has_ready(stripe)))
		drain_run(table, stripe, SIZE_MAX);
}

bool reclaim_has_ready(const hantab *table)
{
	uint32_t stripes = stripes_count(&table->stripes);

	for (uint32_t i = 0; i < stripes; i++) {
		if (dead_queue_has_ready(&table->stripes.array[i]))
			return true;
	}
	return table->old_values.ready != 0;
}

bool reclaim_all(hantab *table)
{
	reclaim_gather(table);
	rcu_wait_for_readers();
	/* A remove that had returned may have joined a row that another had yet to stack. */
	if (reclaim_gather(table).any)
		rcu_wait_for_readers();
	reclaim_promote(table);
	return reclaim_drain(table, SIZE_MAX) > 0;
}
