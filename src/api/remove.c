/*
 * The calls that end entries. hantab_remove is the fast path, and remove_handle the general one.
 * Both kill the entry (core/slot.h), and then dispose of its slot (reclaim/dispose.h).
 */
#include "../alloc/alloc.h"
#include "../reclaim/dispose.h"
#include "../reclaim/reclaim.h"
#include "../sys/grace.h"
#include "api.h"
#include "debug.h"

enum removal_kind {
	END_BY_REMOVE,
	END_BY_DETACH,
	END_BY_TAKE
};

struct removal_call {
	enum removal_kind kind;
	enum access access;
	const void *caller;
};

/* Inside a section. */
HOT_PATH hantab_status end_entry(hantab *table, const struct entry *entry, struct removal_call call,
				 struct change *change)
{
	hantab_status status;

	epilogue_visit(table);
	if (debugging(table)) {
		watchdog_resume();
		mutex_lock(&table->debug.lock);
	}
	if (call.kind == END_BY_REMOVE)
		status = slot_kill(entry->at.slot, entry->stamp, call.access, change);
	else
		status = slot_detach(entry->at.slot, entry->stamp, call.access,
				     call.kind == END_BY_TAKE, change);
	if (debugging(table)) {
		if (status == HANTAB_OK && state_phase(change->before) == PHASE_LIVE)
			debug_note_remove(table, entry->at, (uint32_t)entry->stamp, call.caller);
		mutex_unlock(&table->debug.lock);
	}
	return status;
}

/* Inside a section, which it ends. */
static SLOW_PATH hantab_status refuse(hantab *table, hantab_handle handle, hantab_status status,
				      const void *caller)
{
	status = entry_status(table, handle, status);
	rcu_leave();
	if (status == HANTAB_ESTALE && debugging(table))
		debug_report_double_remove(table, handle, caller);
	reclaim_finish_call();
	return status;
}

/* On success the caller is inside a section, and ends it once it has disposed of the slot. */
HOT_PATH hantab_status end_handle(hantab *table, hantab_handle handle, struct removal_call call,
				  struct slot_ref *dead, struct change *change)
{
	hantab_status status = HANTAB_ESTALE;
	struct entry entry;

	rcu_enter();
	if (likely(entry_locate(table, handle, &entry)))
		status = end_entry(table, &entry, call, change);
	if (unlikely(status != HANTAB_OK))
		return refuse(table, handle, status, call.caller);
	*dead = entry.at;
	return HANTAB_OK;
}

/* Inside a section, which it ends. */
static hantab_status dispose_and_finish(hantab *table, struct slot_ref dead, struct change change)
{
	dispose_removed(table, dead, change);
	rcu_leave();
	reclaim_finish_call();
	return HANTAB_OK;
}

static SLOW_PATH hantab_status remove_handle(hantab *table, hantab_handle handle,
					     enum access access, const void *caller)
{
	struct removal_call call = { END_BY_REMOVE, access, caller };
	struct change change = { 0, 0 };
	hantab_status status;
	struct slot_ref dead = { NULL, 0 };

	if (unlikely(!table))
		return HANTAB_EINVAL;
	status = end_handle(table, handle, call, &dead, &change);
	return likely(status == HANTAB_OK) ? dispose_and_finish(table, dead, change) : status;
}

/* Inside a section, which it ends. */
static SLOW_PATH hantab_status wake_worker(hantab *table)
{
	wakeup_request(table);
	rcu_leave();
	return HANTAB_OK;
}

/* Inside a section, which it ends. The fast path of reclaim_run_epilogue, for an outermost call. */
static SLOW_PATH hantab_status destroy_at_once(hantab *table, struct stripe *stripe,
					       struct slot_ref dead, hantab_handle handle)
{
	struct stripe_ref mine = { stripe, false };
	struct destructor_frame frame;
	struct local_queues more = { .slot_in_hand = (record_id)dead.index + 1 };

	counter_add(mine, COUNTER_REMOVED, 1);
	counter_add(mine, COUNTER_DEFERRED, 1);
	rcu_leave();
	thread_begin_destructors(&frame, table);
	frame.queues = &more;
	table->destructor(slot_value(dead.slot), handle, table->context);
	thread_end_destructors(&frame);
	rcu_enter();
	dispose_now(table, mine, dead, state_stamp(slot_peek(dead.slot)), FAST_PATH);
	counter_add(mine, COUNTER_RECLAIMED, 1);
	if (progress_is_watched(stripe))
		progress_notify(table, stripe);
	rcu_leave();
	if (unlikely(more.slots.first || more.old_values.first)) {
		hantab_epilogue = (struct epilogue){ table, false, more };
		reclaim_run_epilogue();
	}
	return HANTAB_OK;
}

hantab_status hantab_remove(hantab *table, hantab_handle handle)
{
	struct stripe_ref mine;
	struct section section;
	struct change change;
	struct entry entry;

	if (unlikely(!table || !rcu_try_enter(&section)))
		return remove_handle(table, handle, ACCESS_HANDLE, CALLER);
	if (unlikely(!fast_stripe(table, DETOUR_ALWAYS, &mine) ||
		     !fast_locate(table, handle, &entry) ||
		     !slot_try_kill_idle(entry.at.slot, (uint32_t)entry.stamp, &change))) {
		rcu_leave_entered(section);
		return remove_handle(table, handle, ACCESS_HANDLE, CALLER);
	}
	if (table->defers_reuse && unlikely(table->destroys_at_once))
		return this_thread()->destructors
			       ? dispose_and_finish(table, entry.at, change)
			       : destroy_at_once(table, mine.stripe, entry.at, handle);
	if (dispose_killed_quietly(table, mine, entry.at, change, FAST_PATH))
		return wake_worker(table);
	rcu_leave_entered(section);
	return HANTAB_OK;
}

static hantab_status hand_over(hantab *table, hantab_handle handle, struct removal_call call,
			       void *out, size_t size)
{
	struct change change = { 0, 0 };
	hantab_status status;
	struct slot_ref dead = { NULL, 0 };

	if (!table || !out || size != storage_size(table))
		return HANTAB_EINVAL;
	if (table->destroys_at_once)
		call.kind = END_BY_DETACH;
	if (call.kind == END_BY_TAKE && !grace_may_wait())
		return HANTAB_EDEADLK;
	status = end_handle(table, handle, call, &dead, &change);
	if (status != HANTAB_OK)
		return status;
	if (call.kind == END_BY_DETACH)
		storage_read(table, slot_value(dead.slot), out);
	dispose_killed(table, dead, change);
	rcu_leave();
	if (call.kind == END_BY_TAKE) {
		/* Our reference keeps the copy in place, and makes a destroy fail with EBUSY. */
		grace_wait();
		storage_read(table, slot_value(dead.slot), out);
		hold_drop(table, &(struct entry){ dead, state_stamp(change.after) }, HOLD_REFERENCE,
			  TICKET_PLAIN);
	}
	reclaim_finish_call();
	return HANTAB_OK;
}

hantab_status hantab_detach(hantab *table, hantab_handle handle, void *out, size_t size)
{
	return hand_over(table, handle,
			 (struct removal_call){ END_BY_DETACH, ACCESS_HANDLE, CALLER }, out, size);
}

hantab_status hantab_take(hantab *table, hantab_handle handle, void *out, size_t size)
{
	return hand_over(table, handle, (struct removal_call){ END_BY_TAKE, ACCESS_HANDLE, CALLER },
			 out, size);
}

/* The key is zeroed first, because it may live inside the very value that it owns. */
static hantab_status end_by_key(hantab_key *key, struct removal_call call, void *out, size_t size)
{
	hantab_status status;
	hantab_key used;

	if (!key)
		return HANTAB_EINVAL;
	used = *key;
	*key = (hantab_key){ 0 };
	if (call.kind == END_BY_REMOVE)
		status = remove_handle(used.table, used.handle, call.access, call.caller);
	else
		status = hand_over(used.table, used.handle, call, out, size);
	if (status != HANTAB_OK)
		*key = used;
	return status;
}

hantab_status hantab_key_remove(hantab_key *key)
{
	return end_by_key(key, (struct removal_call){ END_BY_REMOVE, ACCESS_KEY, CALLER }, NULL, 0);
}

hantab_status hantab_key_take(hantab_key *key, void *out, size_t size)
{
	return end_by_key(key, (struct removal_call){ END_BY_TAKE, ACCESS_KEY, CALLER }, out, size);
}

hantab_status remove_entry(hantab *table, const struct entry *entry, enum access access,
			   const void *caller, bool *was_live)
{
	struct change change = { 0, 0 };
	hantab_status status = end_entry(
		table, entry, (struct removal_call){ END_BY_REMOVE, access, caller }, &change);

	if (status == HANTAB_OK)
		dispose_removed(table, entry->at, change);
	*was_live = state_phase(change.before) == PHASE_LIVE;
	return status;
}

bool remove_next(hantab *table, struct walk *walk, enum access access, const void *caller)
{
	bool removed = false;
	struct entry entry;

	rcu_enter();
	while (!removed && entry_next(table, walk, &entry))
		remove_entry(table, &entry, access, caller, &removed);
	rcu_leave();
	reclaim_finish_call();
	return removed;
}

uint64_t hantab_clear(hantab *table)
{
	uint64_t count = 0;
	struct walk walk;

	if (!table)
		return 0;
	for (walk = walk_begin(table); remove_next(table, &walk, ACCESS_HANDLE, CALLER);)
		count++;
	return count;
}
