/* The fork handlers, which every process gets. sys/lock.h explains the approach. */
#include "../alloc/throttle.h"
#include "../reclaim/dispose.h"
#include "../reclaim/reclaim.h"
#include "../reclaim/worker.h"
#include "../sys/grace.h"
#include "../sys/service.h"
#include "debug.h"

/* ---- What a child does with the values that were removed or replaced in its parent ---- */

/*
 * Where a library thread runs the destructors, those values are the parent's to destroy. The child
 * marks their slots, and knows their records by the fork generation, so that its drain only frees
 * them. It does not count those that have a hold until the last is dropped, since the holder may
 * have stayed behind.
 *
 * A thread that stayed behind may also have had a dead slot in hand. So the child forgets the
 * queues, and lists the dead slots anew.
 */

static void forget_queues(hantab *table)
{
	for (uint32_t i = 0; i < stripes_count(&table->stripes); i++) {
		struct stripe *stripe = &table->stripes.array[i];

		stripe->dead = (struct dead_queue){ 0 };
		stripe->newest = (struct dead_stacks){ 0 };
		stack_pop_all(&stripe->reusable);
	}
}

/* Marks DEAD slots as inherited. Given a stripe, it lists and counts those with no hold. */
static size_t mark_dead_slots(hantab *table, struct stripe_ref destination)
{
	size_t listed = 0;

	for_each_page(number, &table->directory, PAGE_PRESENT) {
		for_each_slot(at, &table->directory, number) {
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

static struct slot_ref mark_as_own(const hantab *table, record_id id)
{
	struct slot_ref at = slot_at(table, (uint32_t)id - 1);

	store_relaxed(&at.slot->state, slot_peek(at.slot) | STATE_INHERITED);
	return at;
}

/* A destructor that has forked returns to this work. Marks its slots, and counts its old values. */
static size_t mark_own_work(const hantab *table, const struct local_queues *own)
{
	size_t old_values = !own->slot_in_hand;

	if (own->slot_in_hand)
		mark_as_own(table, own->slot_in_hand);
	for (record_id id = own->slots.first; id;)
		id = (uint32_t)(read_link(dead_links(table), mark_as_own(table, id)) + 1);
	for (record_id id = own->old_values.first; id; id = record_load(table, id, RECORD_LINK))
		old_values++;
	return old_values;
}

/*
 * With HANTAB_DESTROY_AT_ONCE, frees the slots whose destructors the fork has cut short. It trusts
 * no count, since a thread may have been between a step on a slot and the counting of that step.
 */
static void free_interrupted(hantab *table)
{
	const struct local_queues *own = epilogue_queues_in_use(table);
	struct stripe_ref first = { table->stripes.array, true };
	struct old_values *old = &table->old_values;
	size_t old_kept = load_relaxed(&old->held) + (own ? mark_own_work(table, own) : 0);
	size_t kept = 0;
	uint32_t held = 0;

	for_each_page(number, &table->directory, PAGE_PRESENT) {
		for_each_slot(at, &table->directory, number) {
			uint64_t state = slot_peek(at.slot);

			if (state_phase(state) != PHASE_DEAD)
				continue;
			if (!state_is_held(state) && !state_has(state, STATE_INHERITED)) {
				dispose_now(table, first, at, state_stamp(state), GENERAL_PATH);
				continue;
			}
			store_relaxed(&at.slot->state, state & ~STATE_INHERITED);
			held += state_is_held(state);
			kept++;
		}
	}
	held_add(first, held - held_sum(&table->stripes));
	counter_add(first, COUNTER_RECLAIMED, (ptrdiff_t)(count_uncollected_slots(table) - kept));
	store_relaxed(&old->destroyed, load_relaxed(&old->displaced) - old_kept);
}

/* Does that leave work for the table's worker? */
static bool take_over_values(hantab *table)
{
	if (count_uncollected(table) == 0 && !load_relaxed(&table->old_values.newest))
		return false;
	if (table->destroys_at_once) {
		free_interrupted(table);
		return false;
	}
	if (worker_destroys(table))
		leave_to_parent(table);
	reclaim_gather_all(table);
	store_relaxed(&table->reclaim.running, HANTAB_NONE);
	throttle_note_drain(table, false);
	return true;
}

/* ---- The handlers ---- */

/* So that a child seldom inherits, say, a file that the program has closed. */
#define TIME_FOR_DESTRUCTORS (3 * MILLISECOND)

static bool has_fork_handlers;

static size_t measure_backlog(hantab *table)
{
	return count_backlog(table);
}

static void before_fork(void)
{
	uint64_t deadline = os_now() + TIME_FOR_DESTRUCTORS;

	while (workers_hurry(measure_backlog, deadline).sum > 0 && os_now() < deadline)
		os_sleep(TIME_FOR_DESTRUCTORS / 100);
	rcu_before_fork();
	locks_before_fork();
}

/* It allocates nothing and calls nobody, because other handlers may have yet to run. */
static void after_fork_in_child(void)
{
	locks_after_fork_in_child();
	thread_forget_others();
	rcu_after_fork_in_child();
	grace_after_fork_in_child();
	services_after_fork_in_child();
	workers_after_fork_in_child(take_over_values);
	watchdog_after_fork_in_child();
}

static void install_fork_handlers(void)
{
	has_fork_handlers =
		pthread_atfork(before_fork, locks_after_fork_in_parent, after_fork_in_child) == 0;
}

/*
 * At load time, so that the host's handlers come later, and have their locks before the gate
 * closes. In a static program, another constructor may call the library before this one has run.
 */
__attribute__((constructor)) static void ensure_fork_handlers(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, install_fork_handlers);
}

hantab_status hantab_support_fork(void)
{
	ensure_fork_handlers();
	return has_fork_handlers ? HANTAB_OK : HANTAB_ENOMEM;
}
