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
#include "../sys/list.h"
#include "../sys/lock.h"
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

static void free_now(hantab *table, struct stripe *stripe, struct slot_ref dead)
{
	if (free_slot(table, dead, state_stamp(slot_peek(dead.slot)), GENERAL_PATH))
		free_list_push(table, stripe, chain_of(dead));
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
			if (!table->destroys_at_once)
				store_relaxed(&at.slot->state, state | STATE_INHERITED);
			if (!destination.stripe || state_is_held(state))
				continue;
			if (table->destroys_at_once) {
				free_now(table, destination.stripe, at);
			} else {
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
	uint32_t held = held_sum(&table->stripes);
	size_t uncounted = held;

	/* A destructor that has forked may yet return to its drain, which needs the queues. */
	if (thread_in_destructor_of(table)) {
		mark_dead_slots(table, (struct stripe_ref){ 0 });
	} else {
		forget_queues(table);
		uncounted = count_uncollected_slots(table) - mark_dead_slots(table, first);
	}
	counter_add(first, COUNTER_RECLAIMED, (ptrdiff_t)uncounted);
	held_add(first, -held);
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

/* ---- Tables with HANTAB_DESTROY_AT_ONCE, whose destructors other threads may have been running
 * ---- */

static struct mutex watched_lock = MUTEX_INITIALIZER;
static struct list watched_tables = { &watched_tables, &watched_tables };

/* Not a heapless one, whose memory the program may reuse without destroying it. */
static bool needs_watching(const hantab *table)
{
	return table->destroys_at_once && table->destructor && !memory_is_heapless(&table->memory);
}

static void set_watched(hantab *table, bool is_watched)
{
	mutex_lock(&watched_lock);
	fork_block();
	if (is_watched)
		list_move_to_end(&watched_tables, &table->work.membership);
	else
		list_remove(&table->work.membership);
	fork_unblock();
	mutex_unlock(&watched_lock);
}

void inherited_watch(hantab *table)
{
	if (!needs_watching(table))
		return;
	list_init(&table->work.membership);
	set_watched(table, true);
}

void inherited_forget(hantab *table)
{
	if (needs_watching(table))
		set_watched(table, false);
}

void inherited_after_fork_in_child(void)
{
	for (struct list *node = watched_tables.next; node != &watched_tables; node = node->next) {
		hantab *table = CONTAINER_OF(node, hantab, work.membership);
		struct stripe_ref first = { table->stripes.array, true };
		struct old_values *old = &table->old_values;

		if (count_backlog(table) == 0 || thread_in_destructor_of(table))
			continue;
		mark_dead_slots(table, first);
		counter_add(
			first, COUNTER_RECLAIMED,
			(ptrdiff_t)(count_uncollected_slots(table) - held_sum(&table->stripes)));
		store_relaxed(&old->destroyed,
			      load_relaxed(&old->displaced) - load_relaxed(&old->held));
	}
}
