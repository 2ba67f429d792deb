/*
 * From a dead entry to a free slot: how reclaim/ works, and why it is safe.
 *
 * A remove makes its entry DEAD with one compare-and-swap. If the entry has a hold, nothing more
 * happens until the last one is dropped. The thread whose step leaves the slot DEAD with no hold
 * owns the slot, and disposes of it (dispose.h). It frees the slot at once if no reader can need
 * it, as in a pointer table with no destructor. Otherwise it pushes the slot on its stripe's stack
 * of the newest dead slots, and wakes the worker. This file has the remaining steps:
 *
 *   newest --gather--> waiting --a grace period, then promote--> ready --drain--> spent --> free
 *
 * A drain runs destructors, and then pushes their slots on the stripe's free stack. A value is
 * "spent" from the start of its destructor until then. The values that replaces displace
 * (old_value.h) take the same steps, in one more queue.
 *
 * The steps are run by the library's thread (worker.c), by collect, poll, wait and destroy, and by
 * busy inserts. With HANTAB_DESTROY_AT_ONCE no reader can need a slot. It is then ready at once, in
 * a queue of the calling thread's (core/epilogue.h), which drains it before the call returns.
 *
 * A value is destroyed only once, because only one step can leave its slot DEAD with no hold, and
 * only that step's thread puts the slot in a queue.
 *
 * Nobody can see a value when it is destroyed. No hold exists, and each was dropped with release
 * ordering that the owner's step acquired. A reader that found the entry LIVE did so in a section
 * that began before the slot was gathered. Each gather notes the next grace period to start, which
 * waits for that section, and nothing is promoted until it has ended. A section that begins later
 * finds the entry DEAD. Destroy alone skips that grace period, once the last reader has left.
 *
 * One thread's values are destroyed in the order of their removal, because it always has the same
 * stripe. The newest are a stack, so that a push is one step which no fork can cut short. A
 * gather reverses them, and the later steps keep that order.
 *
 * A queue's lock is the table's reclaim lock, so the table's destructors never overlap. Each step
 * leaves its results in the queue and not on a thread's stack. So whoever holds the lock can reach
 * all outstanding work. That is how collect can promise to finish it, and how a forked child takes
 * it over.
 *
 * Inserts take "turns" at their own stripe's queue where the table has no destructor, or has
 * HANTAB_COLLECT_IN_INSERT. Slots and memory are then reused on the processor that has them in its
 * cache. Each stripe's queue has a lock of its own there, which inserts only try, and no order is
 * promised. A turn on the fast path also leaves the last step to the inserts: it puts its slots on
 * the stripe's reusable stack, and each is freed by the insert that pops it (api/insert.c). That
 * saves a pass, and keeps other threads from stealing them.
 */
#include "reclaim.h"

#include "../alloc/alloc.h"
#include "../alloc/throttle.h"
#include "../sys/grace.h"
#include "dispose.h"

/* How far ahead values and links are fetched, to overlap cache misses. */
#define VALUES_AHEAD 128U
#define LINKS_AHEAD 512
/* Unless it sorts them, a long drain frees its slots after each run of this many. */
#define LARGEST_DRAIN 512U
#define DESTRUCTORS_PER_LOOK 32U
/* Inserts gather for themselves only if a stripe has this many between the worker's rounds. */
#ifndef INSERTS_PER_GATHER
#define INSERTS_PER_GATHER 1024U
#define INSERTS_PER_LOOK 64U
#endif
/* The worker takes over from inserts that have had no turn, or not caught up, for this long. */
#define LONGEST_GAP (2 * MILLISECOND)
#define LONGEST_LAG (50 * MILLISECOND)

/* ---- Following a list of dead slots ---- */

/*
 * Each link must be loaded before the next slot can be found. The cursor remembers its block, so
 * that most moves skip the directory. It starts out zeroed, and needs no section.
 */
struct cursor {
	struct slot_ref at;
	/* The block that it is in. */
	uint32_t start;
	uint32_t length;
	struct slot *slots;
	_Atomic uint32_t *links; /* null if they are in the slots */
};

HOT_PATH void cursor_seek(const hantab *table, struct cursor *cursor, uint32_t index)
{
	if (unlikely(index - cursor->start >= cursor->length)) {
		const struct directory *directory = &table->directory;
		const struct block_format *block = directory_block(directory, index);
		uint32_t position = index & block->position_mask;
		struct slot_ref first = { slot_at(table, index).slot - position, index - position };

		cursor->start = first.index;
		cursor->length = block->slots;
		cursor->slots = first.slot;
		cursor->links = dead_links(table).beside ? link_beside(directory, first) : NULL;
	}
	cursor->at = (struct slot_ref){ &cursor->slots[index - cursor->start], index };
}

/* Moves to a slot, and returns its successor. */
HOT_PATH record_id cursor_follow(const hantab *table, struct cursor *cursor, record_id id)
{
	uint32_t index = (uint32_t)id - 1;

	cursor_seek(table, cursor, index);
	return (uint32_t)(1 + (cursor->links ? load_relaxed(&cursor->links[index - cursor->start])
					     : slot_link(cursor->at.slot)));
}

HOT_PATH void cursor_set_link(const struct cursor *cursor, record_id next)
{
	if (cursor->links)
		store_relaxed(&cursor->links[cursor->at.index - cursor->start], (uint32_t)next - 1);
	else
		slot_set_value(cursor->at.slot, (uint32_t)next - 1);
}

/* The walk cannot look ahead, but slots die roughly in the order of their addresses. */
HOT_PATH void cursor_prefetch_link(const struct cursor *cursor, ptrdiff_t distance)
{
	uintptr_t position = cursor->at.index - cursor->start + (uintptr_t)distance;

	prefetch_to_write(
		(void *)(cursor->links
				 ? (uintptr_t)cursor->links + position * sizeof *cursor->links
				 : (uintptr_t)cursor->slots + position * sizeof *cursor->slots));
}

/* ---- One queue. A null stripe stands for the old values. ---- */

HOT_PATH struct dead_queue *queue_of(hantab *table, struct stripe *stripe)
{
	return stripe ? &stripe->dead : &table->old_values.queue;
}

/* Null unless inserts take turns at this queue. */
HOT_PATH struct turns *turns_of(const hantab *table, const struct stripe *stripe)
{
	return stripe && table->inserts_per_turn
		       ? &table->stripes.turns[stripe - table->stripes.array]
		       : NULL;
}

/* The slots from this one down, turned round. */
static struct dead_list reversed(const hantab *table, record_id id, uint32_t count)
{
	struct dead_list list = { .last = id };
	struct cursor cursor = { 0 };

	for (; count > 0; count--) {
		record_id next = cursor_follow(table, &cursor, id);

		cursor_prefetch_link(&cursor, -LINKS_AHEAD);
		cursor_set_link(&cursor, list.first);
		list.first = id;
		id = next;
	}
	return list;
}

static uint64_t dead_head(const struct dead_stacks *stacks, bool is_shared)
{
	/* Acquire, for dispose_later. */
	return load_acquire(&stacks->heads[is_shared]);
}

/* Empties one stack. If order does not matter and its bottom is known, that needs no walk. */
static struct dead_list gather_slots(const hantab *table, struct dead_stacks *stacks,
				     bool is_shared, uint64_t head)
{
	uint64_t bottom = load_relaxed(&stacks->bottom);
	uint32_t depth = dead_depth(stacks, is_shared, head);
	struct dead_list list = { (record_id)head_top(head) + 1, (record_id)head_top(bottom) + 1 };

	if (depth > 0 && table->inserts_per_turn && !is_shared &&
	    dead_depth(stacks, false, bottom) == 1)
		set_dead_link(table, slot_at(table, head_top(bottom)), 0);
	else
		list = reversed(table, list.first, depth);
	store_relaxed(&stacks->gathered[is_shared], head_tag(head));
	return list;
}

/* Puts the newest values after the waiting ones, if there are any. Forks are blocked. */
static void gather(hantab *table, struct stripe *stripe)
{
	struct dead_queue *queue = queue_of(table, stripe);
	struct dead_list last;

	if (stripe) {
		/*
		 * In this order, because a thread that exits goes on as a sharer of its stripe, and
		 * a sharer may become the owner as soon as its slots count as gathered.
		 */
		uint64_t shared = dead_head(&stripe->newest, true);
		uint64_t own = dead_head(&stripe->newest, false);

		dead_list_append(table, true, &queue->waiting,
				 gather_slots(table, &stripe->newest, false, own));
		last = gather_slots(table, &stripe->newest, true, shared);
	} else {
		last = old_value_gather(table);
	}
	dead_list_append(table, stripe != NULL, &queue->waiting, last);
	queue->target = grace_target();
}

/* Puts the waiting values after the ready ones. Forks are blocked. */
static void promote(hantab *table, struct stripe *stripe)
{
	struct dead_queue *queue = queue_of(table, stripe);
	struct turns *turns = turns_of(table, stripe);

	if (turns && !queue->ready.first)
		turns->promoted_at = os_now();
	dead_list_append(table, stripe != NULL, &queue->ready, queue->waiting);
	queue->waiting = (struct dead_list){ 0 };
}

static bool has_newest(const hantab *table, const struct stripe *stripe)
{
	return stripe ? has_dead(&stripe->newest) : load_relaxed(&table->old_values.newest);
}

static void advance_queue(hantab *table, struct stripe *stripe, bool may_promote, bool may_gather)
{
	struct dead_queue *queue = queue_of(table, stripe);

	if (queue->waiting.first && may_promote && grace_has_passed(queue->target)) {
		fork_block();
		promote(table, stripe);
		fork_unblock();
		/* Waiters run this table's destructors themselves. */
		if (table->worker_job == WORKER_AWAITS_READERS)
			progress_notify(table, table->stripes.array);
	}
	if (queue->waiting.first || !may_gather || !has_newest(table, stripe))
		return;
	fork_block();
	gather(table, stripe);
	fork_unblock();
	if (turns_of(table, stripe))
		turns_of(table, stripe)->inserts = 0;
}

/* Fails if another word has the cell that this index needs. */
HOT_PATH bool sorter_add(struct sorter *sorter, uint32_t index)
{
	uint32_t cell = index / 64 % SORTER_CELLS;

	if (unlikely(!sorter->words[cell])) {
		sorter->word_numbers[cell] = index / 64;
		if (!sorter->end_cell || cell < sorter->first_cell)
			sorter->first_cell = cell;
		if (cell >= sorter->end_cell)
			sorter->end_cell = cell + 1;
	} else if (unlikely(sorter->word_numbers[cell] != index / 64)) {
		return false;
	}
	sorter->words[cell] |= UINT64_C(1) << index % 64;
	return true;
}

/* The handle is zero if the value has no destructor to run. */
HOT_PATH struct record read_dead_slot(const hantab *table, struct cursor *cursor, record_id id)
{
	struct record record = { .next = cursor_follow(table, cursor, id) };
	struct slot_ref dead = cursor->at;
	uint64_t state = slot_peek(dead.slot);

	ASSERT(state_is_reclaimable(state));
	record.value = stores_copies(table) ? storage_of(table, dead) : slot_value(dead.slot);
	if (likely(!state_has(state, STATE_NO_DESTRUCTOR | STATE_INHERITED)))
		record.handle = layout_handle(&table->layout, dead.index, state_stamp(state));
	return record;
}

/* The removers wrote these last, most likely on another processor. Most destructors free them. */
HOT_PATH record_id prefetch_value(const hantab *table, struct cursor *cursor, record_id id)
{
	record_id next = cursor_follow(table, cursor, id);

	cursor_prefetch_link(cursor, LINKS_AHEAD);
	prefetch_to_write(cursor->at.slot);
	if (stores_copies(table))
		__builtin_prefetch(storage_of(table, cursor->at));
	else
		prefetch_to_write(slot_value(cursor->at.slot));
	return next;
}

/*
 * Counts a destructor, and returns whether the slice has ended. Reading the clock costs as much as
 * a cheap destructor, so that is rare unless they are slow, or somebody waits for the deadline.
 */
HOT_PATH bool count_destructor(hantab *table, struct slice *slice, size_t destroyed)
{
	bool is_due = (destroyed & (destroyed - 1)) == 0 || destroyed % DESTRUCTORS_PER_LOOK == 0;
	uint64_t now;

	store_relaxed(&table->reclaim.destructors_run,
		      load_relaxed(&table->reclaim.destructors_run) + 1);
	if (likely(!is_due && !slice->is_slow) &&
	    (slice->event ? !event_has_changed(slice->event, slice->seen)
			  : slice->deadline == NO_DEADLINE))
		return false;
	now = os_now();
	slice->is_slow = now >= load_relaxed(&table->reclaim.running_since) + TIME_SLICE;
	store_relaxed(&table->reclaim.running_since, now);
	if (now >= slice->began + TIME_SLICE)
		throttle_note_drain(table, true);
	return slice->is_over = now >= slice->deadline;
}

/*
 * Each value stops being ready before its destructor runs, so that a child forked meanwhile runs
 * exactly the remaining ones. Returns the last slot that it dealt with.
 */
HOT_PATH struct slot_ref run_destructors(hantab *table, struct dead_queue *queue, bool has_slots,
					 size_t limit, struct slice *slice)
{
	struct sorter *sorter = slice && has_slots ? slice->sorter : NULL;
	struct cursor cursor = { 0 };
	struct cursor scout = { 0 };
	struct destructor_frame frame;
	record_id id = queue->ready.first;
	record_id ahead = slice && has_slots ? id : 0;
	size_t destroyed = 0;

	queue->spent = id;
	light_fence();
	for (size_t count = 1; ahead && count < min_u64(limit, VALUES_AHEAD); count++)
		ahead = prefetch_value(table, &scout, ahead);
	if (slice)
		store_relaxed(&table->reclaim.running_since, os_now());
	thread_begin_destructors(&frame, table);
	for (size_t count = 0; id && count < limit; count++) {
		struct record record;

		if (ahead)
			ahead = prefetch_value(table, &scout, ahead);
		if (sorter && !sorter_add(sorter, (uint32_t)id - 1))
			break;
		record = has_slots ? read_dead_slot(table, &cursor, id) : record_read(table, id);
		queue->ready.first = id = record.next;
		if (unlikely(!record.handle))
			continue;
		if (slice)
			store_relaxed(&table->reclaim.running, record.handle);
		msan_note_arguments();
		table->destructor(record.value, record.handle, table->context);
		if (slice && count_destructor(table, slice, ++destroyed))
			break;
	}
	thread_end_destructors(&frame);
	if (slice) {
		store_relaxed(&table->reclaim.running, HANTAB_NONE);
		/* Nothing orders these two, so the next handle may be seen with this time. */
		store_relaxed(&table->reclaim.running_since, 0);
	}
	return cursor.at;
}

HOT_PATH void free_and_append(hantab *table, struct slot_ref dead, struct chain *chain)
{
	if (likely(free_slot(table, dead, state_stamp(slot_peek(dead.slot)), GENERAL_PATH)))
		chain_append(chain, free_links(table), dead);
}

/* Frees a list's slots from *id up to end, at most limit. Moves *id on, and chains the usable. */
HOT_PATH size_t free_and_chain(hantab *table, record_id *id, record_id end, size_t limit,
			       struct chain *chain)
{
	struct cursor cursor = { 0 };
	size_t count = 0;

	for (; *id && *id != end && count < limit; count++) {
		*id = cursor_follow(table, &cursor, *id);
		free_and_append(table, cursor.at, chain);
	}
	return count;
}

/* The same for the slots in a sorter, which this empties. */
HOT_PATH size_t free_and_chain_sorted(hantab *table, struct sorter *sorter, struct chain *chain)
{
	struct cursor cursor = { 0 };
	size_t count = 0;

	for (uint32_t cell = sorter->first_cell; cell < sorter->end_cell; cell++) {
		for (uint64_t bits = sorter->words[cell]; bits; bits &= bits - 1, count++) {
			cursor_seek(table, &cursor,
				    sorter->word_numbers[cell] * 64 +
					    (uint32_t)__builtin_ctzll(bits));
			free_and_append(table, cursor.at, chain);
		}
		sorter->words[cell] = 0;
	}
	sorter->end_cell = 0;
	return count;
}

/*
 * Frees a list's slots up to end onto the stripe's free stack, and leaves in *first what is over
 * the limit. If there is a sorter, it has those same slots.
 */
HOT_PATH size_t free_onto_stripe(hantab *table, struct stripe *stripe, record_id *first,
				 record_id end, size_t limit, struct sorter *sorter)
{
	uint32_t steps = load_relaxed(&stripe->freeing_steps) + 1;
	struct chain chain = { 0 };
	record_id id = sorter ? end : *first;
	size_t count;

	*first = 0;
	store_relaxed(&stripe->freeing_steps, steps);
	if (sorter)
		count = free_and_chain_sorted(table, sorter, &chain);
	else
		count = free_and_chain(table, &id, end, limit, &chain);
	if (id != end)
		*first = id;
	free_list_push(table, stripe, chain);
	counter_add((struct stripe_ref){ stripe, true }, COUNTER_RECLAIMED, (ptrdiff_t)count);
	/* Release, for wait_for_freeing. */
	store_release(&stripe->freeing_steps, steps + 1);
	return count;
}

static bool has_reusable(const hantab *table, const struct stripe *stripe)
{
	return turns_of(table, stripe) && head_top(stack_head(&stripe->reusable)) != NO_INDEX;
}

static bool has_ready(hantab *table, struct stripe *stripe)
{
	const struct dead_queue *queue = queue_of(table, stripe);

	return queue->ready.first || queue->spent || has_reusable(table, stripe);
}

/*
 * Drains a queue, with its lock held. The slice is null in an insert. Returns how many values it
 * reclaimed, which is zero only if none is ready.
 *
 * Values that are spent already are freed first. That is all the recovery that a forked child
 * needs.
 */
static SLOW_PATH size_t drain(hantab *table, struct stripe *stripe, size_t limit,
			      struct slice *slice)
{
	struct dead_queue *queue = queue_of(table, stripe);
	struct sorter *sorter = NULL;
	size_t count;

	if (queue->spent == queue->ready.first)
		queue->spent = 0;
	if (!queue->spent && has_reusable(table, stripe)) {
		fork_block();
		queue->spent = (uint32_t)(stack_pop_all(&stripe->reusable) + 1);
		fork_unblock();
	}
	if (!queue->spent && !queue->ready.first)
		return 0;
	if (table->destructor && !queue->spent) {
		run_destructors(table, queue, stripe != NULL, limit, slice);
		sorter = slice ? slice->sorter : NULL;
	}
	if (!stripe) {
		count = old_value_free_spent(table, queue);
	} else {
		fork_block();
		if (queue->spent)
			count = free_onto_stripe(table, stripe, &queue->spent, queue->ready.first,
						 (size_t)max_u64(limit, LARGEST_DRAIN), sorter);
		else
			count = free_onto_stripe(table, stripe, &queue->ready.first, 0, limit,
						 NULL);
		fork_unblock();
	}
	PROBE(drain, table, count);
	progress_notify(table, stripe ? stripe : table->stripes.array);
	return count;
}

/* ---- An insert's turn ---- */

static SLOW_PATH void advance_in_insert(hantab *table, struct stripe *stripe, struct turns *turns)
{
	const struct dead_queue *queue = &stripe->dead;
	uint64_t now = turns->looked_at = os_now();

	if (!queue->waiting.first && turns->inserts >= INSERTS_PER_GATHER &&
	    grace_is_imminent(now)) {
		advance_queue(table, stripe, false, true);
		turns->gathered_at = now;
		turns->inserts = 0;
	}
	if (queue->waiting.first && grace_poll(queue->target, now) && !queue->ready.first)
		advance_queue(table, stripe, true, false);
}

/*
 * Moves ready slots to the reusable stack: all of them if they have no destructor. Otherwise a fork
 * in here loses a few slots in the child, as one in a remove loses one.
 */
HOT_PATH void make_reusable(hantab *table, struct stripe *stripe, size_t limit)
{
	struct dead_queue *queue = &stripe->dead;
	struct chain chain = { .first = (uint32_t)(queue->ready.first - 1), .length = 1 };

	if (table->destructor) {
		chain.last = run_destructors(table, queue, true, limit, NULL);
		queue->spent = 0;
		light_fence();
		stack_push(&stripe->reusable, dead_links(table), chain);
		return;
	}
	chain.last = slot_at(table, (uint32_t)(queue->ready.last - 1));
	fork_block();
	queue->ready.first = 0;
	stack_push(&stripe->reusable, dead_links(table), chain);
	fork_unblock();
}

static bool is_lagging(const struct dead_queue *queue, const struct turns *turns)
{
	return queue->ready.first && queue->waiting.first &&
	       turns->inserts > INSERTS_PER_GATHER / 2;
}

__attribute__((nonnull)) size_t reclaim_take_turn(hantab *table, struct stripe *stripe,
						  size_t wanted, enum path path)
{
	const struct dead_queue *queue = &stripe->dead;
	struct turns *turns = &table->stripes.turns[stripe - table->stripes.array];
	uint32_t before;
	size_t count = 0;
	int cancel;

	if ((table->destructor && !grace_may_wait()) || !mutex_try_lock(&turns->lock))
		return 0;
	before = turns->inserts;
	turns->inserts += (uint32_t)wanted;
	if (!queue->ready.first || before / INSERTS_PER_LOOK != turns->inserts / INSERTS_PER_LOOK)
		advance_in_insert(table, stripe, turns);
	cancel = os_defer_cancel();
	/* One for one would never shorten a backlog, so a turn that lags does twice as much. */
	if (path == GENERAL_PATH || unlikely(queue->spent))
		count = drain(table, stripe, wanted << is_lagging(queue, turns), NULL);
	else if (queue->ready.first)
		make_reusable(table, stripe, wanted << is_lagging(queue, turns));
	os_restore_cancel(cancel);
	mutex_unlock(&turns->lock);
	return count;
}

bool reclaim_for_insert(hantab *table, struct stripe *own)
{
	if (reclaim_take_turn(table, own, table->inserts_per_turn, GENERAL_PATH) > 0)
		return true;
	for (uint32_t i = 0; grow_is_finished(table) && i < stripes_count(&table->stripes); i++) {
		struct stripe *other = &table->stripes.array[i];

		if (has_reusable(table, other) &&
		    reclaim_take_turn(table, other, table->inserts_per_turn, GENERAL_PATH) > 0)
			return true;
	}
	return false;
}

void reclaim_before_inserts(hantab *table, size_t count)
{
	struct stripe *stripe = table->inserts_per_turn ? own_stripe(&table->stripes).stripe : NULL;

	if (!stripe || reclaim_try_count(stripe, count))
		return;
	store_relaxed(&stripe->inserts_left, (uint16_t)(table->inserts_per_turn - 1));
	reclaim_take_turn(table, stripe, (size_t)max_u64(count, table->inserts_per_turn),
			  GENERAL_PATH);
}

/* ---- All of a table's queues ---- */

/* The queues are numbered by stripe, and the next number is the old values. */
static struct stripe *stripe_numbered(const hantab *table, uint32_t number, uint32_t stripes)
{
	return number < stripes ? &table->stripes.array[number] : NULL;
}

static bool lock_queue(struct turns *turns, enum deference deference)
{
	if (turns && deference != WAIT_FOR_INSERTS)
		return mutex_try_lock(&turns->lock);
	if (turns)
		mutex_lock(&turns->lock);
	return true;
}

static void unlock_queue(struct turns *turns)
{
	if (turns)
		mutex_unlock(&turns->lock);
}

static bool is_within(uint64_t span, uint64_t since)
{
	return os_now() < since + span;
}

static bool is_left_to_inserts(const struct turns *turns, enum deference deference)
{
	return turns && deference == SKIP_IF_SERVED && is_within(LONGEST_GAP, turns->looked_at) &&
	       is_within(LONGEST_LAG, turns->promoted_at);
}

struct outstanding reclaim_advance(hantab *table, enum deference deference, bool may_gather)
{
	uint32_t stripes = stripes_count(&table->stripes);
	struct outstanding left = { 0 };

	for (uint32_t number = 0; stripes > 0 && number <= stripes; number++) {
		struct stripe *stripe = stripe_numbered(table, number, stripes);
		const struct dead_queue *queue = queue_of(table, stripe);
		struct turns *turns = turns_of(table, stripe);

		if (!lock_queue(turns, deference)) {
			left.is_with_inserts = true;
			continue;
		}
		if (is_left_to_inserts(turns, deference) &&
		    is_within(LONGEST_GAP, turns->gathered_at)) {
			left.is_with_inserts = true;
		} else {
			advance_queue(table, stripe,
				      !queue->ready.first || !is_left_to_inserts(turns, deference),
				      may_gather);
			if (queue->waiting.first)
				left.target = max_u64(left.target, queue->target);
			left.is_with_inserts |= turns && has_ready(table, stripe);
		}
		unlock_queue(turns);
	}
	return left;
}

static void wait_for_readers(hantab *table, uint64_t target, enum lock_use use)
{
	if (!target)
		return;
	if (use == DROP_LOCK)
		mutex_unlock(&table->reclaim.lock);
	grace_wait_until(target, AT_ONCE, NO_DEADLINE);
	if (use == DROP_LOCK)
		mutex_lock(&table->reclaim.lock);
}

/*
 * The first gather is a shortcut, which usually leaves the second nothing to wait for. It misses a
 * queue whose earlier values are still waiting, and a slot that a call under way has yet to push.
 * A grace period ends both. If another thread has gathered since, it has taken our values too.
 */
void reclaim_catch_up(hantab *table, enum lock_use use)
{
	reclaim_advance(table, WAIT_FOR_INSERTS, true);
	wait_for_readers(table, grace_target(), use);
	wait_for_readers(table, reclaim_advance(table, WAIT_FOR_INSERTS, true).target, use);
	reclaim_advance(table, WAIT_FOR_INSERTS, false);
}

/* It keeps the queue's lock throughout, so that no turn can add to its work. */
static size_t drain_unless_served(hantab *table, struct stripe *stripe, size_t limit,
				  struct slice *slice)
{
	size_t most = slice->sorter && table->destructor ? SIZE_MAX : LARGEST_DRAIN;
	struct turns *turns = turns_of(table, stripe);
	size_t count = 0;
	size_t drained;

	if (!lock_queue(turns, slice->deference))
		return 0;
	while (count < limit && !slice->is_over && !is_left_to_inserts(turns, slice->deference) &&
	       (drained = drain(table, stripe, (size_t)min_u64(limit - count, most), slice)) > 0) {
		count += drained;
		slice->is_over = slice->deadline != NO_DEADLINE && os_now() >= slice->deadline;
	}
	unlock_queue(turns);
	return count;
}

size_t reclaim_drain(hantab *table, size_t limit, struct slice *slice)
{
	uint32_t stripes = stripes_count(&table->stripes);
	size_t count = 0;

	ASSERT(!rcu_in_section());
	slice->began = os_now();
	/* Resuming where the last call was cut short starves no queue. */
	for (uint32_t served = 0; served <= stripes; served++) {
		uint32_t number = table->reclaim.next_queue % (stripes + 1);

		table->reclaim.next_queue = number + 1;
		count += drain_unless_served(table, stripe_numbered(table, number, stripes),
					     limit - count, slice);
		if (count >= limit || slice->is_over)
			return count;
	}
	table->reclaim.next_queue = stripes;
	throttle_note_drain(table, false);
	return count;
}

void reclaim_gather_all(hantab *table)
{
	uint32_t stripes = stripes_count(&table->stripes);

	for (uint32_t number = 0; number <= stripes; number++)
		gather(table, stripe_numbered(table, number, stripes));
}

static bool drain_without_readers(hantab *table, struct stripe *stripe)
{
	struct dead_queue *queue = queue_of(table, stripe);
	bool has_drained = false;

	for (; has_newest(table, stripe) || queue->waiting.first || has_ready(table, stripe);
	     has_drained = true) {
		fork_block();
		gather(table, stripe);
		promote(table, stripe);
		fork_unblock();
		drain_unless_served(table, stripe, SIZE_MAX, UNLIMITED_SLICE);
	}
	return has_drained;
}

bool reclaim_without_readers(hantab *table, enum queues queues)
{
	uint32_t stripes = stripes_count(&table->stripes);
	bool has_drained =
		stripes > 0 && drain_without_readers(table, own_stripe(&table->stripes).stripe);

	for (uint32_t number = 0; queues == ALL_QUEUES && number <= stripes; number++)
		has_drained |=
			drain_without_readers(table, stripe_numbered(table, number, stripes));
	return has_drained;
}

/* ---- The calling thread's queues ---- */

/* One value at a time, since its destructor may add to the list. */
static void drain_first(struct epilogue *work, bool has_slots)
{
	hantab *table = work->table;
	struct dead_list *list = has_slots ? &work->queues.slots : &work->queues.old_values;
	struct dead_queue queue = { .ready = *list };
	struct stripe_ref mine;
	struct slot_ref dead;

	work->queues.slot_in_hand = has_slots ? list->first : 0;
	list->first = has_slots ? cursor_follow(table, &(struct cursor){ 0 }, list->first)
				: record_load(table, list->first, RECORD_LINK);
	dead = run_destructors(table, &queue, has_slots, 1, NULL);
	rcu_enter();
	epilogue_visit_for(work, table);
	mine = own_stripe(&table->stripes);
	if (has_slots) {
		dispose_now(table, mine, dead, state_stamp(slot_peek(dead.slot)), GENERAL_PATH);
		counter_add(mine, COUNTER_RECLAIMED, 1);
	} else {
		old_value_free_spent(table, &queue);
	}
	progress_notify(table, mine.stripe);
	rcu_leave();
}

SLOW_PATH void reclaim_run_epilogue(void)
{
	struct epilogue work = hantab_epilogue;
	struct local_queues *queues = &work.queues;
	struct destructor_frame frame;

	hantab_epilogue = (struct epilogue){ 0 };
	thread_begin_destructors(&frame, work.table);
	frame.queues = queues;
	while (queues->old_values.first || queues->slots.first)
		drain_first(&work, !queues->old_values.first);
	thread_end_destructors(&frame);
	if (work.is_visitor)
		work.table->closing.end_visit(work.table);
}
