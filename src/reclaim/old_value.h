/*
 * The records of replaced values (core/record.h): getting one, and its way through the table's
 * queue of old values (reclaim.c). holders.h says when it may join that queue, and when it may be
 * freed.
 */
#ifndef HANTAB_OLD_VALUE_H
#define HANTAB_OLD_VALUE_H

#include "../core/page.h"
#include "../core/stripe.h"
#include "../sys/base.h"

/* In a record's RECORD_FIRST. */
#define ONE_USE_ENDED ((record_id)1)

/* ---- For a replace ---- */

INTERNAL hantab_status old_value_allocate(hantab *table, record_id *id);
/* For a record that was never used. */
INTERNAL void old_value_free(hantab *table, record_id id);
/* Gives the page of this index its heads, if it is still there. */
INTERNAL hantab_status old_value_allocate_heads(hantab *table, uint32_t index);
INTERNAL void old_value_count(hantab *table);

/* ---- Inside a section. Both are lock-free. ---- */

INTERNAL void old_value_submit(hantab *table, record_id id);
/* For the latest record of an era that has ended. */
INTERNAL void old_value_end_heirs(hantab *table, record_id id);

/* ---- Under the reclaim lock ---- */

/* Takes the newest records, and returns them with the oldest first. */
INTERNAL struct dead_list old_value_gather(hantab *table);
/* Is done with the records whose destructors have run. Returns how many. */
INTERNAL size_t old_value_free_spent(hantab *table, struct dead_queue *queue);

#endif
