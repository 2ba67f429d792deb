/*
 * Replaced values. A reference keeps the value that it was given, and no other: how, and why it is
 * safe.
 *
 * The state word counts every hold on an entry. That is all there is to an entry until a replace
 * sets STATE_REPLACED, which lasts until the entry next has no hold. During that "era", the holders
 * of each value are counted as well, in the records of the replaces (core/record.h):
 *
 *   the slot's head --> latest record --PREVIOUS--> ... --PREVIOUS--> the era's FIRST record
 *
 * A record's LINK counts the holders of the value that it displaced, and its HEIRS count those of
 * the value that it stored. Each hold has a ticket, which names the count that includes it.
 *
 * The head is a word for each slot that names its latest record. It has a lock, which holders take
 * only in the cases below. A replace holds both the entry and that lock. Its steps:
 *
 *   1. Make a record whose LINK has a large bias, and publish it as the latest.
 *   2. Learn who has the old value. If there is no era, set STATE_REPLACED: it is everyone whom
 *      that step finds holding the entry, and their tickets are PLAIN. Otherwise close the HEIRS
 *      of the previous record, by storing the new one there: it is everyone whom those counted.
 *   3. Store the new value, and unlock.
 *   4. Put that number in LINK, in place of the bias.
 *
 * A holder leaves its count when it lets go. If that is PLAIN, or HEIRS that have closed, it leaves
 * the LINK that took them over. Whoever brings a LINK to zero closes it, and submits the old value.
 * That happens once, because nobody can join a closed count. It happens after the last holder,
 * because the bias keeps LINK above zero until step 4 has added them all.
 *
 * A new holder loads the value, and then the state. If there is no era, no replace has passed step
 * 2, so a PLAIN ticket is right. Otherwise it loads the value between two loads of the head. If
 * those agree, the value is the latest record's old one or its new one, and it joins LINK or HEIRS
 * to match. It retries only if a replace has moved on, so it is lock-free. Its value comes from the
 * slot, as a get's does, so both are linearizable with step 3.
 *
 * A record has two uses, and whoever ends the second frees it. The old value's ends with its
 * destructor. That of HEIRS ends with the next record's destructor, whose grace period has waited
 * for every thread that could still be looking at them; or else with the era, when no holder is
 * left to look. The last holder ends the era while it still has its hold, so that no other era can
 * end before it has cleared the head. If a replace locks the head first, that replace clears it.
 * As a shortcut, a replace that has the only hold drops it and ends the era in one step. Its lock
 * then keeps the next era waiting, and its section keeps the head from being freed.
 *
 * With HANTAB_DESTROY_AT_ONCE, and in a closed table, there is no grace period. So there a holder
 * takes the head's lock to look at the latest record. Any other record that it uses is kept by its
 * own count.
 *
 * A table with no destructor has no records. There the flag only makes hantab_own fail.
 */
#ifndef HANTAB_OLD_VALUE_H
#define HANTAB_OLD_VALUE_H

#include "../core/record.h"

/* A record's id for its HEIRS, that plus one for its LINK, or one of these. */
typedef record_id ticket;
#define TICKET_PLAIN ((ticket)0)
#define TICKET_NONE ((ticket)1) /* the hold keeps no value */

/* For a hold that was taken in this state. */
HOT_PATH ticket ticket_for(uint64_t state)
{
	return state_has(state, STATE_REPLACED) ? TICKET_NONE : TICKET_PLAIN;
}

/* ---- For a thread that holds an entry, during an era ---- */

INTERNAL void *holders_join(hantab *table, struct slot_ref at, ticket *held);
/* Inside a section. Adds holders to those that have this ticket, or takes them away. */
INTERNAL void holders_recount(hantab *table, struct slot_ref at, ticket held, int32_t change);
/* Inside a section, where slot_drop_hold has stopped. Returns the ticket to go on with. */
INTERNAL ticket holders_leave(hantab *table, struct slot_ref at, ticket held);

/* The entry's value, which the hold keeps from now on. */
HOT_PATH void *hold_value(hantab *table, struct slot_ref at, ticket *held)
{
	void *value = slot_value(at.slot);

	if (unlikely(state_has(slot_state(at.slot), STATE_REPLACED)) && table->destructor)
		return holders_join(table, at, held);
	return value;
}

/* ---- For a replace ---- */

struct replacement {
	void *pointer;
	void *expected;
	bool is_conditional;
	record_id record; /* zeroed once it has been used */
};

/* Has a replace that finds this value anything to do? If not, *status is its result. */
HOT_PATH bool replacement_is_due(const struct replacement *replacement, const void *value,
				 hantab_status *status)
{
	if (*status == HANTAB_OK && replacement->is_conditional && value != replacement->expected)
		*status = HANTAB_ECHANGED;
	return *status == HANTAB_OK && value != replacement->pointer;
}

/* Inside a section. The caller has a reference with this ticket. Returns whether it still has. */
INTERNAL bool holders_replace(hantab *table, const struct entry *entry, ticket *held,
			      struct replacement *replacement, hantab_status *status);

INTERNAL hantab_status old_value_allocate(hantab *table, record_id *id);
/* For a record that was never used. */
INTERNAL void old_value_free(hantab *table, record_id id);
/* Gives the page of this index its heads, if it is still there. */
INTERNAL hantab_status old_value_allocate_heads(hantab *table, uint32_t index);

/* ---- Under the reclaim lock ---- */

/* Takes the newest records, and returns them with the oldest first. */
INTERNAL struct dead_list old_value_gather(hantab *table);
/* Is done with the records whose destructors have run. Returns how many. */
INTERNAL size_t old_value_free_spent(hantab *table, struct dead_queue *queue);

#endif
