/*
 * Where a library thread runs the destructors, those values are the parent's to destroy. The child
 * marks their slots, and knows their records by the fork generation, so that its drain only frees
 * them. It does not count those that have a hold until the last is dropped, since the holder may
 * have stayed behind.
 *
 * A thread that stayed behind may also have had a dead slot in hand. So the child forgets the
 * queues, and lists the dead slots anew.
 */
#include "inherited.h"

#include "../alloc/throttle.h"
#include "../core/counts.h"
#include "../core/directory.h"
#include "../core/stripe.h"
#include "../core/table.h"
#include "../sys/thread.h"
#include "dispose.h"
#include "reclaim.h"

static void forget_queues(hantab *table)
{
	for (uint32_t i = 0; i < stripes_count(&table->stripes); i++) {
		struct stripe *stripe = &table->stripes.array[i];

		stripe->dead = (struct dead_queue){ 0 };
		stripe->newest = (struct dead_stacks){ 0 };
		stack_pop_all(&stripe->reusable);
	}
}

/* Returns how many it has put on the stripe, if there is one. */
static size_t mark_dead_slots(hantab *table, struct stripe_ref destination)
{
	const struct directory *directory = &table->directory;
	size_t listed = 0;

	for (uint32_t number = 0;
	     (number = directory_find_page(directory, number, PAGE_PRESENT)) != NO_INDEX;
	     number++) {
		struct slot_ref at = { directory_page(directory, number)->slots,
				       directory_page_start(directory, number) };

		for (uint32_t end = directory_page_end(directory, at.index); at.index < end;
		     at.index++, at.slot++) {
			uint64_t state = slot_peek(at.slot);

			if (state_phase(state) != PHASE_DEAD)
				continue;
			store_relaxed(&at.slot->state, state | STATE_INHERITED);
			if (destination.stripe && !state_is_held(state)) {
				dispose_later(table, destination, at);
				listed++;
			}
		}
	}
	return listed;
}

static void leave_to_parent(hantab *table)
{
	struct stripe_ref first = { table->stripes.array, true };
	size_t held = counter_sum(&table->stripes, COUNTER_HELD);
	size_t uncounted = held;

	/* A destructor that has forked may yet return to its drain, which needs the queues. */
	if (thread_in_destructor_of(table)) {
		mark_dead_slots(table, (struct stripe_ref){ 0 });
	} else {
		forget_queues(table);
		uncounted = count_uncollected_slots(table) - mark_dead_slots(table, first);
	}
	counter_add(first, COUNTER_RECLAIMED, (ptrdiff_t)uncounted);
	counter_add(first, COUNTER_HELD, -(ptrdiff_t)held);
	store_relaxed(&table->old_values.destroyed, load_relaxed(&table->old_values.displaced));
	store_relaxed(&table->old_values.held, 0);
}

bool inherited_take_over(hantab *table)
{
	if (count_uncollected(table) == 0 && !load_relaxed(&table->old_values.newest))
		return false;
	if (worker_destroys(table))
		leave_to_parent(table);
	reclaim_gather_all(table);
	store_relaxed(&table->reclaim.running, HANTAB_NONE);
	throttle_note_drain(table, false);
	return true;
}
