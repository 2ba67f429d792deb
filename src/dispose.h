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

/* A dead slot keeps its pointer for the destructor, so its link lies beside the page's slots. */
HOT_PATH uint32_t *dead_link(const hantab *table, struct claim dead)
{
	return directory_beside(&table->directory, dead.slot, dead.index,
				table->directory.format.links_offset, sizeof(uint32_t));
}

/* DEAD -> FREE. False if that was its last generation: then it is retired, and on no list. */
HOT_PATH bool vacate(hantab *table, struct slot *slot, uint32_t stamp)
{
	slot_vacate(slot, stamp);
	if (likely(!layout_is_last(&table->layout, stamp)))
		return true;
	add_relaxed(&table->retired, 1);
	return false;
}

HOT_PATH void dispose_now(hantab *table, struct seat seat, struct claim dead, uint32_t stamp)
{
	if (likely(vacate(table, dead.slot, stamp)))
		free_list_push(seat.stripe, run_of(dead));
}

HOT_PATH void dispose_later(hantab *table, struct seat seat, struct claim dead)
{
	uint32_t *link = dead_link(table, dead);
	uint32_t earlier = load_relaxed(&seat.stripe->dead);

	/* This stack is only ever emptied whole, so it needs no tag. Release, for reclaim_gather.
	 */
	do
		*link = earlier;
	while (unlikely(!cas_release(&seat.stripe->dead, &earlier, dead.index)));
	/* Whoever found the stack empty has called for these too. */
	if (unlikely(earlier == NO_INDEX))
		reclaimer_call(table);
}

/* After a step that killed an entry and left this state. */
HOT_PATH void dispose_killed(hantab *table, struct claim dead, uint64_t state)
{
	struct seat seat = stripes_seat(&table->stripes);

	tally_add(seat, TALLY_LIVE, -1);
	if (likely(!state_is_held(state)) && !table->defers_reuse) {
		dispose_now(table, seat, dead, state_stamp(state));
		return;
	}
	tally_add(seat, TALLY_DOOMED, 1);
	if (likely(!state_is_held(state)))
		dispose_later(table, seat, dead);
}

/* After a step that dropped the last hold on an entry that was killed earlier. */
static inline void dispose_abandoned(hantab *table, struct claim dead, uint64_t state)
{
	struct seat seat = stripes_seat(&table->stripes);

	if (table->defers_reuse) {
		dispose_later(table, seat, dead);
		return;
	}
	dispose_now(table, seat, dead, state_stamp(state));
	tally_add(seat, TALLY_RECLAIMED, 1);
}

#endif
