/*
 * A Treiber stack of free slots, linked by index. Its head is one word:
 *
 *   | tag:32 | index of the top slot:32 |
 *
 * The tag counts pops. A pop that has read the top slot's link succeeds only if no other pop came
 * between, so the link is still right. That fails only if a thread sleeps through an exact
 * multiple of 2^32 pops of one stack, and then finds the same slot on top.
 */
#ifndef HANTAB_STACK_H
#define HANTAB_STACK_H

#include "linking.h"

struct stack {
	_Alignas(8) _Atomic uint64_t head;
};

/* Owned slots, linked from first to last. Empty when zeroed. */
struct run {
	uint32_t first;
	uint32_t length;
	struct claim last;
};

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

HOT_PATH struct run run_of(struct claim claim)
{
	return (struct run){ claim.index, 1, claim };
}

HOT_PATH bool run_is_empty(struct run run)
{
	return run.length == 0;
}

HOT_PATH void run_append(struct run *run, struct links links, struct claim claim)
{
	if (run_is_empty(*run))
		run->first = claim.index;
	else
		set_free_link(links, run->last, claim.index);
	run->last = claim;
	run->length++;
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

HOT_PATH void stack_push(struct stack *stack, struct links links, struct run run)
{
	ck_backoff_t delay = BACKOFF_START;

	while (!run_is_empty(run)) {
		uint64_t head = load_relaxed(&stack->head);

		set_free_link(links, run.last, head_top(head));
		/* Release, for stack_head: the next owner comes after this one. */
		if (likely(cas_release(&stack->head, &head, head_make(head_tag(head), run.first))))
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
HOT_PATH enum pop stack_try_pop(struct stack *stack, struct links links, struct claim *claim)
{
	const uint64_t head = stack_head(stack);
	uint64_t seen = head;
	uint64_t popped;

	if (unlikely(head_top(head) == NO_INDEX))
		return POP_EMPTY;
	claim->index = head_top(head);
	claim->slot = directory_slot(links.directory, claim->index);
	popped = head_make(head_tag(head) + 1, free_link(links, *claim));
	/*
	 * Release, for stack_head: a survey that sees this pop sees our earlier pushes, and the
	 * link was read before any later owner changed it.
	 */
	while (unlikely(!cas_release(&stack->head, &seen, popped))) {
		/* A failure for no reason must not change which slot an insert gets. */
		if (seen != head)
			return POP_CONTENDED;
	}
	return POP_DONE;
}

/* Inside a section. False if the stack was empty. */
HOT_PATH bool stack_pop(struct stack *stack, struct links links, struct claim *claim)
{
	ck_backoff_t delay = BACKOFF_START;
	enum pop result;

	while (unlikely((result = stack_try_pop(stack, links, claim)) == POP_CONTENDED))
		back_off(&delay);
	return result == POP_DONE;
}

/* Returns the first of a list that the caller now owns. It counts as one pop. */
static inline uint32_t stack_pop_all(struct stack *stack)
{
	uint64_t head = load_relaxed(&stack->head);

	/* Acquire, for stack_push. Release, for a survey: who sees this sees a shrink begun. */
	while (head_top(head) != NO_INDEX &&
	       !cas_acq_rel(&stack->head, &head, head_make(head_tag(head) + 1, NO_INDEX)))
		continue;
	return head_top(head);
}

#endif
