/*
 * What the owner of a dead slot does with it: free it now, or leave it for after its readers.
 *
 * The step that made the thread the owner and the disposal share one read section, because
 * hantab_destroy waits for sections: it must not free the table between the two.
 */
#ifndef HANTAB_DISPOSE_H
#define HANTAB_DISPOSE_H

#include "free_list.h"
#include "reclaimer.h"
#include "storage.h"

/* DEAD -> FREE. False if that was its last generation: then it is retired, and on no list. */
HOT_PATH bool vacate(hantab *table, struct claim dead, uint32_t stamp)
{
	storage_close(table, dead);
	slot_vacate(dead.slot, stamp);
	if (likely(!layout_is_last(&table->layout, stamp)))
		return true;
	add_relaxed(&table->retired, 1);
	return false;
}

HOT_PATH void dispose_now(hantab *table, struct seat seat, struct claim dead, uint32_t stamp)
{
	if (likely(vacate(table, dead, stamp)))
		free_list_push(table, seat.stripe, run_of(dead));
}

/*
 * Sets the slot's bit, and if it is the first, stacks the row. Between the two steps, other threads
 * can add slots that no gather would find: reclaim_all and strays.h allow for that.
 *
 * True if the stack was empty: the caller must then call the library's thread.
 */
HOT_PATH bool push_dead(hantab *table, struct seat seat, struct claim dead)
{
	uint32_t position = row_position(&table->directory, dead.index);
	struct row *row = row_of(&table->directory, dead);
	uint32_t earlier;

	/* For take_dead. Release: it sees the slot dead. Acquire: it has read the row's link. */
	if (likely(add_acq_rel(&row->dead, UINT64_C(1) << position) != 0))
		return false;
	earlier = load_relaxed(&seat.stripe->dead);
	/* This stack is only ever emptied whole, so it needs no tag. Release, for its gatherer. */
	do
		row->next_dead = earlier;
	while (unlikely(!cas_release(&seat.stripe->dead, &earlier, dead.index - position)));
	return unlikely(earlier == NO_INDEX);
}

HOT_PATH void dispose_later(hantab *table, struct seat seat, struct claim dead)
{
	if (push_dead(table, seat, dead))
		reclaimer_call(table);
}

/* For a slot that the caller has come to own by this step. */
HOT_PATH bool must_wait_for_readers(const hantab *table, struct change change)
{
	if (likely(!state_has(change.after, STATE_NO_DESTRUCTOR)))
		return table->defers_reuse;
	/* Only a detached copy: readers have their own pointer, and never saw a prepared entry. */
	return stores_copies(table) && state_phase(change.before) == PHASE_LIVE;
}

/* After a step that killed an entry. */
HOT_PATH void dispose_killed(hantab *table, struct claim dead, struct change change)
{
	struct seat seat = stripes_seat(&table->stripes);
	bool is_owner = !state_is_held(change.after);

	if (likely(state_phase(change.before) == PHASE_LIVE))
		tally_add(seat, TALLY_LIVE, -1);
	if (likely(is_owner) && !must_wait_for_readers(table, change)) {
		dispose_now(table, seat, dead, state_stamp(change.after));
		return;
	}
	tally_add(seat, TALLY_DOOMED, 1);
	if (likely(is_owner))
		dispose_later(table, seat, dead);
	else
		tally_add(seat, TALLY_PINNED, 1);
}

/* After a step that dropped a hold. */
HOT_PATH void dispose_released(hantab *table, struct claim at, struct change change)
{
	struct seat seat;
	bool was_doomed;

	if (unlikely(state_has(change.before & ~change.after, STATE_REPLACED)) && table->destructor)
		reclaimer_call(table);
	if (likely(!state_is_abandoned(change.after)))
		return;
	seat = stripes_seat(&table->stripes);
	/* An entry that this very step cancelled was never counted as doomed. */
	was_doomed = state_phase(change.before) == PHASE_DEAD;
	if (was_doomed)
		tally_add(seat, TALLY_PINNED, -1);
	if (must_wait_for_readers(table, change)) {
		dispose_later(table, seat, at);
		return;
	}
	dispose_now(table, seat, at, state_stamp(change.after));
	if (was_doomed)
		tally_add(seat, TALLY_RECLAIMED, 1);
}

#endif
