/*
 * What follows a step that kills an entry or drops a hold. If the step left the slot DEAD with no
 * hold, the thread now owns the slot, and either frees it or pushes it on its stripe's stack of
 * the newest dead slots (reclaim.c).
 *
 * The step and the disposal must be inside one read section. hantab_destroy waits for sections, and
 * could otherwise free the table between the two.
 */
#ifndef HANTAB_DISPOSE_H
#define HANTAB_DISPOSE_H

#include "../alloc/free_list.h"
#include "../core/epilogue.h"
#include "../core/wakeup.h"
#include "old_value.h"

/*
 * DEAD -> FREE. Returns whether the slot belongs on the free list. It does not after its last
 * generation, which retires it, nor while handles are chosen, nor if it is avoided
 * (alloc/free_list.h).
 */
HOT_PATH bool free_slot(hantab *table, struct slot_ref dead, uint32_t stamp, enum path path)
{
	bool is_retired = layout_is_last(&table->layout, stamp);

	if (path == GENERAL_PATH)
		storage_close(table, dead);
	/* Counted first, because a claim may take it off the count as soon as it is FREE. */
	if (unlikely(is_retired))
		add_relaxed(&table->retired, 1);
	slot_free(dead.slot, stamp);
	if (is_retired || table->handles_are_chosen)
		return false;
	if (likely(dead.index < load_relaxed(&table->first_avoided)))
		return true;
	stack_push(&table->reserve, free_links_on(table, path), chain_of(dead));
	return false;
}

HOT_PATH void dispose_now(hantab *table, struct stripe_ref mine, struct slot_ref dead,
			  uint32_t stamp, enum path path)
{
	if (likely(free_slot(table, dead, stamp, path)))
		free_list_push_own(table, mine, dead, path);
}

/*
 * Returns whether the stack was empty. The caller must then wake the worker. It may miss a gather
 * that has just emptied it. But that gather's grace period waits for our section, and the worker
 * looks again after it.
 */
HOT_PATH bool dispose_later(hantab *table, struct stripe_ref mine, struct slot_ref dead)
{
	struct dead_stacks *stacks = &mine.stripe->newest;
	uint64_t earlier = load_relaxed(&stacks->heads[mine.is_shared]);
	uint64_t head;
	bool was_empty;

	ASSERT(table->defers_reuse && state_is_reclaimable(slot_peek(dead.slot)));
	/* Release, for dead_head. */
	do {
		head = head_make(head_tag(earlier) + 1, dead.index);
		set_link(dead_links(table), dead, head_top(earlier));
		/* Before the push, which a gather may take at once. */
		was_empty = dead_depth(stacks, mine.is_shared, earlier) == 0;
	} while (unlikely(mine.is_shared) && !cas_release(&stacks->heads[true], &earlier, head));
	if (likely(!mine.is_shared))
		store_release(&stacks->heads[false], head);
	if (likely(!was_empty))
		return false;
	if (!mine.is_shared)
		store_relaxed(&stacks->bottom, head);
	return true;
}

/* As dispose_later, for any table. The fast path has dealt with HANTAB_DESTROY_AT_ONCE. */
HOT_PATH bool dispose_to_queue(hantab *table, struct stripe_ref mine, struct slot_ref dead,
			       enum path path)
{
	if (path == FAST_PATH || likely(!table->destroys_at_once))
		return dispose_later(table, mine, dead);
	epilogue_add_slot(table, dead);
	return false;
}

/* The caller has just become the slot's owner. Must it wait for a destructor, or for readers? */
HOT_PATH bool must_be_queued(const hantab *table, struct change change)
{
	if (likely(!state_skips_destructor(change.after)))
		return table->defers_reuse;
	/*
	 * The entry was detached or cancelled. Readers never saw a cancelled entry, and have their
	 * own copy of a detached pointer. That leaves a detached copy, which lies in the slot's
	 * storage.
	 */
	return stores_copies(table) && state_phase(change.before) == PHASE_LIVE &&
	       !table->destroys_at_once;
}

/* As dispose_killed, but returns whether to wake the worker, to spare the fast path a call. */
HOT_PATH bool dispose_killed_quietly(hantab *table, struct stripe_ref mine, struct slot_ref dead,
				     struct change change, enum path path)
{
	bool is_owner = !state_is_held(change.after);
	bool skips_destructor = state_skips_destructor(change.after);
	bool must_wait = must_be_queued(table, change);

	ASSERT(state_phase(change.after) == PHASE_DEAD);
	ASSERT(rcu_in_section());
	if (likely(state_phase(change.before) == PHASE_LIVE)) {
		counter_add(mine, COUNTER_REMOVED, 1);
		/* A take, which alone leaves a hold and no destructor, waits for readers itself. */
		if (!must_wait && (is_owner || !skips_destructor))
			counter_add(mine, COUNTER_FORGOTTEN, 1);
	}
	if (likely(is_owner) && !must_wait) {
		dispose_now(table, mine, dead, state_stamp(change.after), path);
		/* A wait may have found the slot DEAD just now. */
		if (skips_destructor && table->defers_reuse)
			progress_notify(table, mine.stripe);
		return false;
	}
	counter_add(mine, COUNTER_DEFERRED, 1);
	if (likely(is_owner))
		return dispose_to_queue(table, mine, dead, path);
	held_add(mine, 1);
	return false;
}

/* After a step that killed an entry. */
HOT_PATH void dispose_killed(hantab *table, struct slot_ref dead, struct change change)
{
	if (dispose_killed_quietly(table, own_stripe(&table->stripes), dead, change, GENERAL_PATH))
		wakeup_request(table);
}

/* After a step that dropped a hold. */
HOT_PATH void dispose_released(hantab *table, struct slot_ref at, struct change change)
{
	struct stripe_ref mine;
	bool was_deferred;

	ASSERT(rcu_in_section());
	if (unlikely(state_has(change.before & ~change.after, STATE_WAITERS)) &&
	    state_phase(change.before) == PHASE_DEAD)
		event_signal(progress_of_release(table, at.index));
	if (likely(!state_is_reclaimable(change.after)))
		return;
	mine = own_stripe(&table->stripes);
	/* A prepared entry that this step cancelled was never counted as deferred. */
	was_deferred = state_phase(change.before) == PHASE_DEAD;
	if (unlikely(state_has(change.after, STATE_INHERITED)))
		counter_add(mine, COUNTER_DEFERRED, 1);
	else if (was_deferred)
		held_add(mine, UINT32_MAX);
	if (must_be_queued(table, change)) {
		if (dispose_to_queue(table, mine, at, GENERAL_PATH))
			wakeup_request(table);
		return;
	}
	dispose_now(table, mine, at, state_stamp(change.after), GENERAL_PATH);
	if (was_deferred)
		counter_add(mine, COUNTER_RECLAIMED, 1);
	progress_notify(table, mine.stripe);
}

/* ---- Taking and dropping a hold. Both open their own section. ---- */

HOT_PATH hantab_status hold_take(const hantab *table, hantab_handle handle, enum access access,
				 enum hold hold, struct entry *entry, ticket *held)
{
	hantab_status status = HANTAB_ESTALE;
	uint64_t before = 0;

	rcu_enter();
	if (likely(entry_locate(table, handle, entry)))
		status = slot_hold(entry->at.slot, entry->stamp, access, hold, &before);
	*held = ticket_for(before);
	status = entry_status(table, handle, status);
	rcu_leave();
	return status;
}

HOT_PATH enum stop stop_for(const hantab *table, ticket held)
{
	if (!table->destructor)
		return STOP_NOWHERE;
	return held == TICKET_NONE ? STOP_IF_LAST : STOP_AT_ONCE;
}

/*
 * Returns the state before the step. Once this returns, the table may have been destroyed.
 *
 * A drop may stop to remove a shared entry, to leave its value's count, and to end the era
 * (old_value.h). The hold is kept until the last pass.
 */
HOT_PATH uint64_t hold_drop(hantab *table, const struct entry *entry, enum hold hold, ticket held)
{
	struct change change = { 0, 0 };
	enum drop drop;

	rcu_enter();
	epilogue_visit(table);
	for (;;) {
		drop = slot_drop_hold(entry->at.slot, entry->stamp, hold, stop_for(table, held),
				      &change);
		if (likely(drop == DROP_DONE) || drop == DROP_REFUSED)
			break;
		if (drop == DROP_REMOVED)
			dispose_killed(table, entry->at, change);
		else
			held = holders_leave(table, entry->at, held);
	}
	if (likely(drop == DROP_DONE))
		dispose_released(table, entry->at, change);
	rcu_leave();
	return change.before;
}

/* After slot_kill. Disposes of the slot, and drops the reference that it may have taken. */
HOT_PATH void dispose_removed(hantab *table, struct slot_ref dead, struct change change)
{
	dispose_killed(table, dead, change);
	if (unlikely(state_has(change.before ^ change.after, STATE_COUNT)))
		hold_drop(table, &(struct entry){ dead, state_stamp(change.after) }, HOLD_REFERENCE,
			  TICKET_NONE);
}

#endif
