/*
 * A Treiber stack of free slots. They are linked by index, so moving one never allocates. The head
 * is one word:
 *
 *   | tag:32 | index of the top slot:32 |
 *
 * The tag counts pops, which guards against the ABA problem: a pop that has read the top slot's
 * link succeeds only if no other pop came in between, so the link is still right. The guard fails
 * only if a thread sleeps through an exact multiple of 2^32 pops of one stack, and then finds the
 * same slot on top.
 */
#ifndef HANTAB_STACK_H
#define HANTAB_STACK_H

#include "directory.h"

struct stack {
	_Alignas(8) _Atomic uint64_t head;
};

/* Slots that the caller owns, linked from first to last. Empty when zeroed. */
struct chain {
	uint32_t first;
	uint32_t length;
	struct slot_ref last;
};

/*
 * Where a list keeps its links. For dead slots, see dead_links.
 *
 * A free slot's link normally takes the place of the slot's value. With HANTAB_REUSE_WRAP it is in
 * an array beside the slots. Otherwise a lookup that slept while the generations wrapped around
 * would see the same state twice, and return the link as a pointer.
 */
struct links {
	const struct directory *directory;
	bool beside;
};

/* Links need no ordering of their own, because the head of each list orders them. */
HOT_PATH _Atomic uint32_t *link_beside(const struct directory *directory, struct slot_ref at)
{
	const struct block_format *block = directory_block(directory, at.index);

	return beside_in(block, at, block->links_offset, sizeof(uint32_t));
}

/* It means nothing if the slot has left its list. */
HOT_PATH uint32_t read_link(struct links links, struct slot_ref at)
{
	return links.beside ? load_relaxed(link_beside(links.directory, at)) : slot_link(at.slot);
}

HOT_PATH void set_link(struct links links, struct slot_ref at, uint32_t next)
{
	if (likely(!links.beside))
		slot_set_value(at.slot, next);
	else
		store_relaxed(link_beside(links.directory, at), next);
}

HOT_PATH uint64_t head_make(uint32_t tag, uint32_t top)
{
	return (uint64_t)tag << 32 | top;
}

HOT_PATH uint32_t head_tag(uint64_t head)
{
	return (uint32_t)(head >> 32);
}

HOT_PATH uint32_t head_top(uint64_t head)
{
	return (uint32_t)head;
}

HOT_PATH struct chain chain_of(struct slot_ref at)
{
	return (struct chain){ at.index, 1, at };
}

HOT_PATH bool chain_is_empty(struct chain chain)
{
	return chain.length == 0;
}

HOT_PATH void chain_append(struct chain *chain, struct links links, struct slot_ref at)
{
	ASSERT(state_phase(slot_peek(at.slot)) == PHASE_FREE);
	if (chain_is_empty(*chain))
		chain->first = at.index;
	else
		set_link(links, chain->last, at.index);
	chain->last = at;
	chain->length++;
}

static inline void stack_init(struct stack *stack)
{
	store_relaxed(&stack->head, head_make(0, NO_INDEX));
}

HOT_PATH uint64_t stack_head(const struct stack *stack)
{
	/* Acquire, for stack_push: the top slot's page and link are there to be read. */
	return load_acquire(&stack->head);
}

HOT_PATH void stack_push(struct stack *stack, struct links links, struct chain chain)
{
	ck_backoff_t delay = BACKOFF_START;

	while (!chain_is_empty(chain)) {
		uint64_t head = load_relaxed(&stack->head);

		set_link(links, chain.last, head_top(head));
		/* Release, for stack_head: the next owner comes after this one. */
		if (likely(cas_release(&stack->head, &head,
				       head_make(head_tag(head), chain.first))))
			return;
		back_off(&delay);
	}
}

enum pop {
	POP_DONE,
	POP_EMPTY,
	POP_CONTENDED
};

/* Inside a section. */
HOT_PATH enum pop stack_try_pop(struct stack *stack, struct links links, struct slot_ref *at)
{
	const uint64_t head = stack_head(stack);
	uint64_t seen = head;
	uint64_t popped;

	if (unlikely(head_top(head) == NO_INDEX))
		return POP_EMPTY;
	at->index = head_top(head);
	at->slot = directory_slot(links.directory, at->index);
	/* Its page was dropped, so the head has changed. A placeholder has no links to read. */
	if (links.beside && unlikely(directory_is_placeholder(at->slot)))
		return POP_CONTENDED;
	popped = head_make(head_tag(head) + 1, read_link(links, *at));
	/*
	 * Release, for stack_head. A snapshot that sees this pop must see our earlier pushes, and
	 * our read of the link must come before a later owner changes it.
	 */
	while (unlikely(!cas_release(&stack->head, &seen, popped))) {
		/* Retry a spurious failure, or it would change which slot an insert gets. */
		if (seen != head)
			return POP_CONTENDED;
	}
	return POP_DONE;
}

/* Inside a section. False if the stack was empty. */
HOT_PATH bool stack_pop(struct stack *stack, struct links links, struct slot_ref *at)
{
	ck_backoff_t delay = BACKOFF_START;
	enum pop result;

	while (unlikely((result = stack_try_pop(stack, links, at)) == POP_CONTENDED))
		back_off(&delay);
	return result == POP_DONE;
}

/* Empties the stack, and returns the first slot of a list that the caller now owns. */
static inline uint32_t stack_pop_all(struct stack *stack)
{
	uint64_t head = load_relaxed(&stack->head);

	/*
	 * Acquire, for stack_push. Release, for stack_head: a thread that finds the stack emptied
	 * also sees that a shrink has begun. The tag changes, so snapshots notice.
	 */
	while (head_top(head) != NO_INDEX &&
	       !cas_acq_rel(&stack->head, &head, head_make(head_tag(head) + 1, NO_INDEX)))
		continue;
	return head_top(head);
}

#endif
