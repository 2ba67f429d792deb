/*
 * HANTAB_CHOSEN_HANDLES: the caller names the slot and the stamp.
 *
 * Taking a given slot out of a stack is slow, so such a table keeps no free list. A call "claims" a
 * FREE slot with one compare-and-swap, which makes it the owner, and then fills it as any insert
 * does. Nothing can fail after the claim. hantab_start_issuing builds the lists.
 *
 * A slot refuses a stamp that is earlier than its latest, so a late message cannot revive an old
 * handle or remove a newer entry. The latest stamp may come again, which undoes a removal. That is
 * safe for a lookup that sleeps between its two looks at the state. The slot has had no other stamp
 * in between, so each value that it can read was given for its own handle, in a call that
 * succeeded. As in any table, WRAP is the exception: there a stamp can come round.
 *
 * A claim is made inside a section, so its page is not freed meanwhile. A shrink marks every slot
 * of a page before it drops the page, also with a compare-and-swap, so for each slot only one of
 * the two succeeds. A call that finds a mark, or no page, gets the page under the growth lock.
 */
#include "../alloc/alloc.h"
#include "../reclaim/reclaim.h"
#include "../sys/grace.h"
#include "api.h"
#include "debug.h"

/* ---- Claiming a slot ---- */

/* It names no caller, so that debug mode does not take a late remove for a double one. */
static SLOW_PATH hantab_status remove_earlier(hantab *table, struct slot_ref at, uint32_t stamp)
{
	bool was_live;

	return remove_entry(table, &(struct entry){ at, stamp }, ACCESS_HANDLE, NULL, &was_live);
}

/*
 * Inside a section. Sets *latest to the stamp that it found. EAGAIN means that a shrink has the
 * slot, and ETIMEDOUT that the slot is not free yet.
 */
HOT_PATH hantab_status claim_in_page(hantab *table, struct slot_ref at, uint32_t stamp,
				     uint32_t *latest)
{
	for (;;) {
		uint64_t state = slot_peek(at.slot);

		*latest = state_stamp(state);
		if (unlikely(!layout_may_follow(&table->layout, *latest, stamp)))
			return HANTAB_ESTALE;
		if (likely(state_is_vacant(state))) {
			if (likely(slot_try_claim(at.slot, state, stamp)))
				return HANTAB_OK;
		} else if (!state_is_entry(state)) {
			return state_mark(state) == MARK_NONE ? HANTAB_ETIMEDOUT : HANTAB_EAGAIN;
		} else if (*latest == stamp) {
			return HANTAB_EBUSY;
		} else if (remove_earlier(table, at, *latest) == HANTAB_EOWNED) {
			return HANTAB_EOWNED;
		}
	}
}

/* As claim_in_page, with EAGAIN for an absent page too. */
HOT_PATH hantab_status try_to_claim(hantab *table, hantab_handle handle, struct entry *entry,
				    uint32_t *latest)
{
	hantab_status status = HANTAB_EAGAIN;

	rcu_enter();
	if (likely(entry_locate(table, handle, entry) && !directory_is_placeholder(entry->at.slot)))
		status = claim_in_page(table, entry->at, (uint32_t)entry->stamp, latest);
	rcu_leave();
	/* The slot was counted as retired, and its last handle has now brought it back. */
	if (likely(status == HANTAB_OK) && unlikely(layout_is_last(&table->layout, *latest)))
		add_relaxed(&table->retired, UINT32_MAX);
	reclaim_finish_call();
	return status;
}

/* A stale handle brings no page back. */
static hantab_status get_page(hantab *table, const struct entry *entry)
{
	const struct directory *directory = &table->directory;
	hantab_status status = HANTAB_ESTALE;
	uint32_t latest;

	growth_lock(table);
	latest = directory_latest_stamp(directory, entry->at.index, &table->layout);
	if (layout_may_follow(&table->layout, latest, (uint32_t)entry->stamp))
		status = grow_by_page(table, entry->at.index >> directory->shift);
	growth_unlock(table);
	return status;
}

static SLOW_PATH hantab_status claim_slowly(hantab *table, hantab_handle handle, uint64_t timeout,
					    struct entry *entry)
{
	uint64_t deadline = deadline_after(timeout);

	for (;;) {
		uint32_t latest = 0;
		hantab_status status = try_to_claim(table, handle, entry, &latest);
		hantab_handle in_the_way = layout_handle(&table->layout, entry->at.index, latest);

		if (status == HANTAB_EAGAIN) {
			status = get_page(table, entry);
			if (status != HANTAB_OK)
				return status;
		} else if (status != HANTAB_ETIMEDOUT ||
			   !wait_for_slot(table, in_the_way, deadline)) {
			return status;
		}
	}
}

HOT_PATH hantab_status check_choice(const hantab *table, hantab_handle handle, uint64_t timeout)
{
	const struct layout *layout = &table->layout;
	uint64_t stamp = layout_stamp(layout, handle);

	if (unlikely(!table->handles_are_chosen))
		return HANTAB_EINVAL;
	if (timeout > 0 && unlikely(!grace_may_wait()))
		return HANTAB_EDEADLK;
	if (unlikely(layout_index(layout, handle) >= table->directory.max_slots ||
		     !layout_could_issue(layout, stamp)))
		return HANTAB_EUNKNOWN;
	/* With HANTAB_REUSE_NEVER, the first stamp is the only one. */
	if (unlikely(layout_is_last(layout, layout->first_stamp)) && stamp != layout->first_stamp)
		return HANTAB_EUNKNOWN;
	return HANTAB_OK;
}

/*
 * Makes the caller the owner of the handle's slot, which then has the handle's stamp. inserts is
 * the number of entries that the caller will add.
 */
HOT_PATH hantab_status claim(hantab *table, hantab_handle handle, uint64_t timeout, size_t inserts,
			     struct entry *entry)
{
	hantab_status status = check_choice(table, handle, timeout);
	uint32_t latest;

	if (unlikely(status != HANTAB_OK))
		return status;
	reclaim_before_inserts(table, inserts);
	status = try_to_claim(table, handle, entry, &latest);
	if (unlikely(status == HANTAB_EAGAIN || status == HANTAB_ETIMEDOUT))
		return claim_slowly(table, handle, timeout, entry);
	return status;
}

hantab_status hantab_insert_at(hantab *table, hantab_handle handle, const void *bytes, size_t size,
			       uint64_t timeout_ns)
{
	hantab_status status;
	struct entry entry;

	if (unlikely(!table || !bytes || size != storage_size(table)))
		return HANTAB_EINVAL;
	status = claim(table, handle, timeout_ns, 1, &entry);
	if (unlikely(status != HANTAB_OK))
		return status;
	if (debugging(table))
		debug_note_insert(table, entry.at, CALLER);
	counter_add(own_stripe(&table->stripes), COUNTER_INSERTED, 1);
	slot_fill(entry.at.slot, (uint32_t)entry.stamp, storage_write(table, entry.at, bytes));
	epilogue_note_insert(table, entry.at.index);
	return HANTAB_OK;
}

hantab_status hantab_prepare_at(hantab *table, hantab_handle handle, hantab_ref *ref,
				uint64_t timeout_ns)
{
	hantab_status status;
	struct entry entry;

	if (!ref)
		return HANTAB_EINVAL;
	*ref = (hantab_ref){ 0 };
	msan_note_write(ref, sizeof *ref);
	if (!table)
		return HANTAB_EINVAL;
	status = claim(table, handle, timeout_ns, 1, &entry);
	if (status == HANTAB_OK)
		insert_pending(table, &entry, ref, CALLER);
	return status;
}

hantab_status hantab_set_latest(hantab *table, hantab_handle handle, uint64_t timeout_ns)
{
	hantab_status status;
	struct entry entry;

	if (!table)
		return HANTAB_EINVAL;
	status = claim(table, handle, timeout_ns, 0, &entry);
	if (status != HANTAB_OK)
		return status;
	if (layout_is_last(&table->layout, (uint32_t)entry.stamp))
		add_relaxed(&table->retired, 1);
	slot_end_claim(entry.at.slot);
	return HANTAB_OK;
}

/* ---- Starting to issue, and reading the latest handles ---- */

/* As in any table, slots that have been used go before those that have not. */
static void list_free_slots(hantab *table)
{
	const struct directory *directory = &table->directory;
	struct links links = free_links(table);
	struct chain used = { 0 };
	struct chain unused = { 0 };

	for_each_page(number, directory, PAGE_PRESENT) {
		for_each_slot(at, directory, number) {
			uint64_t state = slot_peek(at.slot);
			uint32_t stamp = state_stamp(state);

			/* A claim is found only in a forked child, and ends here. */
			if (state_is_claimed(state))
				slot_end_claim(at.slot);
			if (state_phase(state) == PHASE_FREE &&
			    !layout_is_last(&table->layout, stamp))
				chain_append(stamp ? &used : &unused, links, at);
		}
	}
	if (!chain_is_empty(used))
		free_list_push(table, own_stripe(&table->stripes).stripe, used);
	stack_push(&table->reserve, links, unused);
}

hantab_status hantab_start_issuing(hantab *table)
{
	if (!table)
		return HANTAB_EINVAL;
	if (!grace_may_wait())
		return HANTAB_EDEADLK;
	if (!table->handles_are_chosen)
		return HANTAB_OK;
	/*
	 * The worker frees slots under this lock. So each is either free by now, and listed here,
	 * or freed later, and listed by the worker.
	 */
	mutex_lock(&table->reclaim.lock);
	growth_lock(table);
	list_free_slots(table);
	table->handles_are_chosen = false;
	growth_unlock(table);
	mutex_unlock(&table->reclaim.lock);
	return HANTAB_OK;
}

static SLOW_PATH uint32_t saved_stamp(hantab *table, uint32_t index)
{
	uint32_t stamp;

	growth_lock(table);
	stamp = directory_latest_stamp(&table->directory, index, &table->layout);
	growth_unlock(table);
	return stamp;
}

hantab_handle hantab_latest(const hantab *table, uint64_t index)
{
	const struct slot *slot;
	uint32_t stamp;

	if (!table || index >= directory_limit(&table->directory))
		return HANTAB_NONE;
	rcu_enter();
	slot = directory_slot(&table->directory, (uint32_t)index);
	stamp = state_stamp(slot_peek(slot));
	rcu_leave();
	if (directory_is_placeholder(slot))
		stamp = saved_stamp((hantab *)(uintptr_t)table, (uint32_t)index);
	return stamp ? layout_handle(&table->layout, (uint32_t)index, stamp) : HANTAB_NONE;
}
