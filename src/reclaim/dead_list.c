#include "dead_list.h"

#include "../core/directory.h"
#include "../core/entry.h"
#include "../core/page.h"
#include "../core/slot.h"
#include "../core/stripe.h"
#include "../core/table.h"
#include "../sys/atomics.h"
#include "../sys/grace.h"
#include "../sys/lock.h"
#include "../sys/rcu.h"

#define SLOTS_PER_LINE (CACHE_LINE / sizeof(struct slot))

static struct dead_bitmap *bitmap_at(const hantab *table, uint32_t start)
{
	return bitmap_of(&table->directory, slot_at(table, start));
}

/* A bitmap that is queued already, on whichever stripe, keeps its place. */
static void enqueue(const hantab *table, struct stripe *stripe, enum stage stage,
		    struct slot_mask mask)
{
	struct queue *queue = &stripe->queues[stage];
	struct dead_bitmap *bitmap = bitmap_at(table, mask.start);

	ASSERT(mask.slots && !(bitmap->slots[stage] & mask.slots));
	if (!bitmap->slots[stage]) {
		bitmap->next[stage] = NO_INDEX;
		if (queue->first == NO_INDEX)
			queue->first = mask.start;
		else
			bitmap_at(table, queue->last)->next[stage] = mask.start;
		queue->last = mask.start;
	}
	bitmap->slots[stage] |= mask.slots;
}

static struct slot_mask dequeue(const hantab *table, struct stripe *stripe, enum stage stage)
{
	struct queue *queue = &stripe->queues[stage];
	struct dead_bitmap *bitmap = bitmap_at(table, queue->first);
	struct slot_mask mask = { bitmap->slots[stage], queue->first };

	bitmap->slots[stage] = 0;
	queue->first = bitmap->next[stage];
	return mask;
}

/* Takes the newly dead slots. After this, another thread may push the bitmap again. */
static struct slot_mask take_dead(struct dead_bitmap *bitmap, uint32_t start)
{
	bitmap->may_be_orphan = false;
	/* Pairs with dead_list_push. */
	return (struct slot_mask){ swap_acq_rel(&bitmap->dead, 0), start };
}

/* Reverses a stack, so that the bitmap that was pushed first is reclaimed first. */
static uint32_t reverse(const hantab *table, uint32_t top)
{
	uint32_t reversed = NO_INDEX;

	while (top != NO_INDEX) {
		struct dead_bitmap *bitmap = bitmap_at(table, top);
		uint32_t below = bitmap->next_dead;

		bitmap->next_dead = reversed;
		reversed = top;
		top = below;
	}
	return reversed;
}

bool dead_list_gather(const hantab *table, struct stripe *stripe, enum stage stage)
{
	uint32_t start;

	if (load_relaxed(&stripe->dead) == NO_INDEX)
		return false;
	fork_block();
	/* Acquire, for dead_list_push. */
	start = reverse(table, swap_acquire(&stripe->dead, NO_INDEX));
	while (start != NO_INDEX) {
		struct dead_bitmap *bitmap = bitmap_at(table, start);
		uint32_t next = bitmap->next_dead;

		enqueue(table, stripe, stage, take_dead(bitmap, start));
		start = next;
	}
	fork_unblock();
	return true;
}

void dead_list_promote(const hantab *table, struct stripe *stripe)
{
	while (stripe->queues[STAGE_WAITING].first != NO_INDEX)
		enqueue(table, stripe, STAGE_READY, dequeue(table, stripe, STAGE_WAITING));
}

/* The removers wrote these slots last, most likely on another processor. */
static void prefetch_ready_slots(const hantab *table, uint32_t start)
{
	struct slot_ref first = slot_at(table, start);
	uint64_t slots = bitmap_of(&table->directory, first)->slots[STAGE_READY];

	for (size_t position = 0; slots; position += SLOTS_PER_LINE, slots >>= SLOTS_PER_LINE) {
		if (slots & ((1U << SLOTS_PER_LINE) - 1))
			prefetch_to_write(&first.slot[position]);
	}
}

void dead_list_refill_current(const hantab *table, struct stripe *stripe)
{
	const struct queue *ready = &stripe->queues[STAGE_READY];

	ASSERT(dead_list_has_ready(stripe));
	if (stripe->current.slots)
		return;
	stripe->current = dequeue(table, stripe, STAGE_READY);
	if (ready->first != NO_INDEX)
		prefetch_ready_slots(table, ready->first);
}

/* ---- Bitmaps that a fork has orphaned ---- */

/* BITMAP_SLOTS, unless a page has fewer. */
static uint32_t bitmap_length(const struct directory *directory)
{
	return bitmap_position(directory, NO_INDEX) + 1;
}

/*
 * Moves *start up to the next bitmap that has newly dead slots, and returns it, or null. Those
 * slots keep its page from being dropped.
 */
static struct dead_bitmap *find_bitmap_with_dead(const struct directory *directory, uint64_t *start)
{
	uint32_t limit = directory_limit(directory);
	struct dead_bitmap *found = NULL;

	rcu_enter();
	while (*start < limit &&
	       (*start = directory_skip_absent(directory, (uint32_t)*start)) < limit) {
		struct slot_ref first = { directory_slot(directory, (uint32_t)*start),
					  (uint32_t)*start };

		if (!directory_is_placeholder(first.slot) &&
		    load_relaxed(&bitmap_of(directory, first)->dead)) {
			found = bitmap_of(directory, first);
			break;
		}
		*start += bitmap_length(directory);
	}
	rcu_leave();
	return found;
}

void dead_list_gather_orphans(hantab *table)
{
	const struct directory *directory = &table->directory;
	uint32_t step = bitmap_length(directory);
	struct dead_bitmap *bitmap;
	bool any = false;

	if (likely(table->reclaim.orphans_sought_in == fork_generation()) || !table->defers_reuse)
		return;
	table->reclaim.orphans_sought_in = fork_generation();
	for (uint64_t start = 0; (bitmap = find_bitmap_with_dead(directory, &start)); start += step)
		any = bitmap->may_be_orphan = true;
	if (!any)
		return;

	/*
	 * A remover in this process pushes its bitmap before its section ends, and gathering the
	 * bitmap clears the flag. So a bitmap that is still flagged after that is an orphan.
	 */
	grace_wait();
	fork_block();
	for (uint32_t i = 0; i < stripes_count(&table->stripes); i++)
		dead_list_gather(table, &table->stripes.array[i], STAGE_WAITING);
	for (uint64_t start = 0; (bitmap = find_bitmap_with_dead(directory, &start));
	     start += step) {
		if (bitmap->may_be_orphan)
			enqueue(table, table->stripes.array, STAGE_WAITING,
				take_dead(bitmap, (uint32_t)start));
	}
	fork_unblock();
}
