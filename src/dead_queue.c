#include "dead_queue.h"

#include "fork.h"
#include "free_list.h"

#define SLOTS_PER_LINE (CACHE_LINE / sizeof(struct slot))

static struct row *row_at(const hantab *table, uint32_t start)
{
	return row_of(&table->directory, claim_at(table, start));
}

/* A row that is queued already, on whichever stripe, keeps its place. */
static void enqueue(const hantab *table, struct stripe *stripe, enum stage stage,
		    struct handful handful)
{
	struct queue *queue = &stripe->queues[stage];
	struct row *row = row_at(table, handful.start);

	if (!row->slots[stage]) {
		row->next[stage] = NO_INDEX;
		if (queue->first == NO_INDEX)
			queue->first = handful.start;
		else
			row_at(table, queue->last)->next[stage] = handful.start;
		queue->last = handful.start;
	}
	row->slots[stage] |= handful.slots;
}

static struct handful dequeue(const hantab *table, struct stripe *stripe, enum stage stage)
{
	struct queue *queue = &stripe->queues[stage];
	struct row *row = row_at(table, queue->first);
	struct handful handful = { row->slots[stage], queue->first };

	row->slots[stage] = 0;
	queue->first = row->next[stage];
	return handful;
}

/* From here on, another thread may stack the row again. */
static struct handful take_dead(struct row *row, uint32_t start)
{
	row->may_be_stray = false;
	/* For push_dead. */
	return (struct handful){ swap_acq_rel(&row->dead, 0), start };
}

/* So that the row which was stacked first comes first. */
static uint32_t reverse(const hantab *table, uint32_t top)
{
	uint32_t reversed = NO_INDEX;

	while (top != NO_INDEX) {
		struct row *row = row_at(table, top);
		uint32_t below = row->next_dead;

		row->next_dead = reversed;
		reversed = top;
		top = below;
	}
	return reversed;
}

bool dead_queue_gather(const hantab *table, struct stripe *stripe, enum stage stage)
{
	uint32_t start;

	if (load_relaxed(&stripe->dead) == NO_INDEX)
		return false;
	fork_hold_off();
	/* Acquire, for push_dead. */
	start = reverse(table, swap_acquire(&stripe->dead, NO_INDEX));
	while (start != NO_INDEX) {
		struct row *row = row_at(table, start);
		uint32_t next = row->next_dead;

		enqueue(table, stripe, stage, take_dead(row, start));
		start = next;
	}
	fork_allow();
	return true;
}

void dead_queue_adopt(const hantab *table, struct stripe *stripe, uint32_t start)
{
	fork_hold_off();
	enqueue(table, stripe, STAGE_WAITING, take_dead(row_at(table, start), start));
	fork_allow();
}

void dead_queue_promote(const hantab *table, struct stripe *stripe)
{
	if (stripe->queues[STAGE_WAITING].first == NO_INDEX)
		return;
	fork_hold_off();
	while (stripe->queues[STAGE_WAITING].first != NO_INDEX)
		enqueue(table, stripe, STAGE_READY, dequeue(table, stripe, STAGE_WAITING));
	fork_allow();
}

/* Their removers wrote them last, most likely on another processor. */
static void prefetch_ready_slots(const hantab *table, uint32_t start)
{
	struct claim first = claim_at(table, start);
	uint64_t slots = row_of(&table->directory, first)->slots[STAGE_READY];

	for (size_t position = 0; slots; position += SLOTS_PER_LINE, slots >>= SLOTS_PER_LINE) {
		if (slots & ((1U << SLOTS_PER_LINE) - 1))
			prefetch_to_write(&first.slot[position]);
	}
}

void dead_queue_fill_hand(const hantab *table, struct stripe *stripe)
{
	const struct queue *ready = &stripe->queues[STAGE_READY];

	if (stripe->in_hand.slots)
		return;
	stripe->in_hand = dequeue(table, stripe, STAGE_READY);
	if (ready->first != NO_INDEX)
		prefetch_ready_slots(table, ready->first);
}
