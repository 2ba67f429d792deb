/*
 * Values that a replace has displaced, on their way to the destructor. Each has a record
 * (record.h), which joins the table's queue of old values (reclaim.c) once no hold keeps it.
 *
 * A holder of the entry may have been given the old value, so it must outlive the holds as well as
 * the readers. A replace that finds such a hold sets STATE_REPLACED, and parks the record on a list
 * of that slot's. The step that drops the last of those holds clears the flag, and its thread moves
 * the list on. So a moment without a hold is enough, and nobody looks at a value while it is
 * parked.
 *
 * A record leaves a parked list only when a thread has taken it off and has then seen the flag
 * clear. No record is stranded, because whoever puts one on looks at the flag afterwards. Either
 * that thread sees the flag clear and moves the list on itself, or the thread that clears it finds
 * the record.
 *
 * A heapless table has no room for those lists. So all its records go to the queue, and a
 * gather parks those whose flag is set, on one list for the table.
 */
#ifndef HANTAB_OLD_VALUE_H
#define HANTAB_OLD_VALUE_H

#include "../core/page.h"
#include "../core/slot.h"
#include "../core/stripe.h"
#include "../sys/base.h"

/* ---- For a replace, which holds a pin ---- */

/* Allocates all that old_value_add will need. */
INTERNAL hantab_status old_value_reserve(hantab *table, struct slot_ref at, record_id *id);
/* Inside a section, after the swap. */
INTERNAL void old_value_add(hantab *table, struct slot_ref at, record_id id, void *value,
			    hantab_handle handle);

/* ---- For those who drop a hold, inside a section ---- */

/* After the step that cleared STATE_REPLACED. */
INTERNAL void old_value_unpark(hantab *table, struct slot_ref at);
/* Puts one record that no hold keeps in the queue. */
INTERNAL void old_value_submit(hantab *table, record_id id);

/* ---- Under the reclaim lock ---- */

/* Takes the newest records, and returns those that no hold keeps, with the oldest first. */
INTERNAL struct dead_list old_value_gather(hantab *table);
/* Frees the records whose destructors have run, and returns how many. */
INTERNAL size_t old_value_free_spent(hantab *table);

#endif
