#include "drain.h"

#include "dead_queue.h"
#include "dispose.h"
#include "fork.h"
#include "old_value.h"

#define OLD_VALUES_PER_TURN 256U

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
static void destroy_slots(hantab *table, struct handful *hand, uint64_t slots)
{
	struct claim first = claim_at(table, hand->start);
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
static size_t vacate_slots(hantab *table, struct handful spent, struct run *run)
{
	struct links links = links_of(&table->directory);
	struct claim first = claim_at(table, spent.start);
	struct run longer = *run;
	size_t count = 0;

	for (; spent.slots; spent.slots &= spent.slots - 1, count++) {
		struct claim dead = lowest_slot(first, spent.slots);

		if (vacate(table, dead, state_stamp(slot_peek(dead.slot))))
			run_append(&longer, links, dead);
	}
	*run = longer;
	return count;
}

static size_t finish_run(hantab *table)
{
	struct draining *draining = &table->reclaim.draining;
	const struct handful *hand = &draining->stripe->in_hand;
	struct run run = { 0 };
	size_t count = 0;

	fork_hold_off();
	for (uint32_t i = 0; i < draining->count; i++) {
		struct handful spent = draining->rows[i];

		/* After a fork, some may still be waiting for their destructors. */
		if (spent.start == hand->start)
			spent.slots &= ~hand->slots;
		count += vacate_slots(table, spent, &run);
	}
	draining->count = 0;
	/* To the stripe that stacked their rows, where they are most likely wanted. */
	free_list_push(table, draining->stripe, run);
	tally_add(stripes_seat(&table->stripes), TALLY_RECLAIMED, (ptrdiff_t)count);
	fork_allow();
	return count;
}

/* Notes the next slots as part of the run, and returns them. They stay in the stripe's hand. */
static uint64_t extend_draining(hantab *table, struct stripe *stripe, size_t most)
{
	struct draining *draining = &table->reclaim.draining;
	struct handful next;

	fork_hold_off();
	dead_queue_fill_hand(table, stripe);
	next = (struct handful){ lowest_bits(stripe->in_hand.slots, most), stripe->in_hand.start };
	draining->stripe = stripe;
	draining->rows[draining->count++] = next;
	fork_allow();
	return next.slots;
}

size_t drain_stripe(hantab *table, struct stripe *stripe, size_t limit)
{
	const struct draining *draining = &table->reclaim.draining;

	while (limit > 0 && draining->count < ROWS_PER_RUN && dead_queue_has_ready(stripe)) {
		uint64_t slots = extend_draining(table, stripe, limit);

		if (table->destructor)
			destroy_slots(table, &stripe->in_hand, slots);
		else
			stripe->in_hand.slots &= ~slots;
		limit -= (size_t)__builtin_popcountll(slots);
	}
	return draining->count > 0 ? finish_run(table) : 0;
}

static void finish_old_value(hantab *table)
{
	record_id allocated;

	fork_hold_off();
	allocated = old_value_destroyed(table, table->reclaim.draining.old_value);
	table->reclaim.draining.old_value = 0;
	fork_allow();
	/* A thread that forks may have the allocator's lock. Its child then leaks this record. */
	if (allocated)
		old_value_unreserve(table, allocated);
}

size_t drain_old_values(hantab *table, size_t limit)
{
	struct destructor_frame frame;
	size_t count = 0;

	begin_destructors(table, &frame);
	for (; count < min_u64(limit, OLD_VALUES_PER_TURN) && table->old_values.ready; count++) {
		hantab_handle handle;
		void *value;

		fork_hold_off();
		table->reclaim.draining.old_value = old_value_take(table, &value, &handle);
		fork_allow();
		table->destructor(value, handle, table->context);
		finish_old_value(table);
	}
	end_destructors(table, &frame, count);
	return count;
}

void drain_after_fork(hantab *table)
{
	if (unlikely(table->reclaim.draining.count > 0))
		finish_run(table);
	if (unlikely(table->reclaim.draining.old_value))
		finish_old_value(table);
}
