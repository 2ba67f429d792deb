#include "free_list.h"

/* Inside a section. */
HOT_PATH enum pop try_stack(hantab *table, uint32_t number, struct slot_ref *at)
{
	return stack_try_pop(free_list_victim(table, number), free_links(table), at);
}

/* Inside a section. Tries every stripe but *victim, and sets that to one that had a slot. */
static enum pop steal_elsewhere(hantab *table, const struct stripe *home, uint32_t *victim,
				struct slot_ref *at)
{
	uint32_t stripes = stripes_count(&table->stripes);
	/* An odd stride visits every stripe. Each stripe has its own, so thieves spread out. */
	uint32_t stride = 2 * (uint32_t)(home - table->stripes.array) + 1;
	uint32_t first = *victim;
	enum pop best = POP_EMPTY;

	for (uint32_t tried = 1; tried <= stripes && best != POP_DONE; tried++) {
		uint32_t other = (first + tried * stride) & (stripes - 1);
		enum pop pop = other == first ? POP_EMPTY : try_stack(table, other, at);

		if (pop != POP_EMPTY) {
			best = pop;
			*victim = other;
		}
	}
	return best;
}

/* After the stacks, since it may take a system call. */
static bool steal_cached(const hantab *table, struct slot_ref *at)
{
	for (uint32_t i = 0; table->caches_slots && i < stripes_count(&table->stripes); i++) {
		uint32_t index = cache_steal(&table->stripes.array[i].cache);

		if (index != NO_INDEX) {
			*at = slot_at(table, index);
			return true;
		}
	}
	return false;
}

enum pop free_list_steal(hantab *table, struct stripe *home, struct slot_ref *at)
{
	struct steal_hint *hint = &home->steal;
	uint32_t reserve = stripes_count(&table->stripes);
	uint32_t victim = load_relaxed(&hint->victim);
	enum pop pop;

	if (!load_relaxed(&hint->is_hungry))
		store_relaxed(&hint->is_hungry, true);
	rcu_enter();
	pop = load_relaxed(&hint->lost_race) ? POP_CONTENDED : try_stack(table, victim, at);
	if (pop != POP_DONE) {
		enum pop elsewhere = steal_elsewhere(table, home, &victim, at);

		if (elsewhere != POP_EMPTY)
			pop = elsewhere;
	}
	if (pop == POP_EMPTY && steal_cached(table, at)) {
		victim = 0;
		pop = POP_DONE;
	} else if (pop == POP_EMPTY) {
		victim = reserve;
		if (load_relaxed(&table->first_avoided) != NO_INDEX)
			store_relaxed(&table->first_avoided, NO_INDEX);
		pop = try_stack(table, reserve, at);
		if (pop != POP_EMPTY)
			store_relaxed(&hint->reserve_streak, 0);
	}
	rcu_leave();

	if (pop == POP_EMPTY)
		victim = 0;
	/* Other thieves read this cache line, so it is written only if the hint has changed. */
	if (load_relaxed(&hint->lost_race) || victim != load_relaxed(&hint->victim)) {
		store_relaxed(&hint->lost_race, false);
		store_relaxed(&hint->victim, (uint16_t)victim);
	}
	if (pop == POP_DONE && victim == reserve)
		free_list_count_reserved(hint);
	return pop;
}

static bool has_slot(const struct stack *stack, struct snapshot *snapshot)
{
	uint64_t head = stack_head(stack);

	snapshot->pops += head_tag(head);
	return head_top(head) != NO_INDEX;
}

struct snapshot free_list_snapshot(const hantab *table)
{
	struct snapshot snapshot = { .rotation = load_relaxed(&table->rotation) };
	uint32_t stripes = stripes_count(&table->stripes);
	size_t usable = snapshot.rotation & 1;

	for (uint32_t i = 0; i < stripes; i++) {
		const struct stack *stacks = table->stripes.array[i].free;

		snapshot.any_usable |= has_slot(&stacks[usable], &snapshot);
		if (table->caches_slots)
			snapshot.any_usable |=
				cache_has_slot(&table->stripes.array[i].cache, &snapshot.pops);
		if (table->rotates)
			snapshot.any_resting |= has_slot(&stacks[!usable], &snapshot);
	}
	snapshot.any_usable |= has_slot(&table->reserve, &snapshot);
	return snapshot;
}

bool free_list_is_rotation_apart(uint32_t earlier_pops, uint32_t pops)
{
	uint32_t length = pops - earlier_pops;

	/*
	 * In a race, "earlier" can be slightly later. The difference is then close to 2^32, and
	 * must not count as long.
	 */
	return length >= SHORTEST_ROTATION && length <= UINT32_MAX - UINT32_MAX / 256;
}

/* A table's rotation word is | pops when it began:32 | its number:32 |. */
bool free_list_rotation_is_long(const struct snapshot *snapshot)
{
	return free_list_is_rotation_apart((uint32_t)(snapshot->rotation >> 32), snapshot->pops);
}

void free_list_end_rotation(hantab *table, const struct snapshot *snapshot)
{
	uint64_t rotation = snapshot->rotation;

	cas_relaxed(&table->rotation, &rotation,
		    (uint64_t)snapshot->pops << 32 | (uint32_t)(rotation + 1));
}

/* Moves a page's marked slots to the chain for their mark. */
static void unmark_page(hantab *table, struct slot_ref at, uint32_t end, struct chain *chains,
			bool is_avoided)
{
	for (; at.index < end; at.index++, at.slot++) {
		enum mark mark = state_mark(slot_peek(at.slot));

		if (mark == MARK_NONE)
			continue;
		slot_mark(at.slot, MARK_NONE);
		if (!table->handles_are_chosen)
			chain_append(&chains[is_avoided ? MARK_RESERVED : mark], free_links(table),
				     at);
	}
}

static void avoid_from(hantab *table, uint32_t index)
{
	store_relaxed(&table->first_avoided, index);
	for (uint32_t i = 0; index != NO_INDEX && i < stripes_count(&table->stripes); i++)
		store_relaxed(&table->stripes.array[i].steal.victim, 0);
}

/* Other freed slots stay off the reserve, where new slots would be pushed on top of them. */
void free_list_return_marked(hantab *table, uint64_t room)
{
	const struct directory *directory = &table->directory;
	struct stripe *stripe = own_stripe(&table->stripes).stripe;
	struct chain chains[MARK_RESERVED + 1] = { 0 };
	uint32_t limit = directory_limit(directory);
	uint32_t first_avoided = NO_INDEX;
	uint64_t passed = 0;

	fork_block();
	for (uint32_t index = 0, end; index < limit; index = end) {
		rcu_enter();
		end = index = directory_skip_absent(directory, index);
		if (index < limit) {
			end = (uint32_t)min_u64(directory_page_end(directory, index), limit);
			if (passed >= room && first_avoided == NO_INDEX)
				first_avoided = index;
			passed += end - index;
			unmark_page(table,
				    (struct slot_ref){ directory_slot(directory, index), index },
				    end, chains, index >= first_avoided);
		}
		rcu_leave();
	}
	if (stripe) {
		stack_push(free_list_usable(table, stripe), free_links(table), chains[MARK_USABLE]);
		stack_push(&table->reserve, free_links(table), chains[MARK_RESERVED]);
		free_list_push(table, stripe, chains[MARK_RESTING]);
	}
	avoid_from(table, first_avoided);
	fork_unblock();
}
