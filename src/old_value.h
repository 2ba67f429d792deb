/*
 * Values that a replace has displaced, on their way to the destructor:
 *
 *   fresh --> parked --(the entry has been without a hold)--> waiting --(a grace period)--> ready
 *
 * Each has a record: an allocated one, or in a heapless table a spare slot. All but the first
 * three functions are for reclaiming, under the table's reclaim lock.
 */
#ifndef HANTAB_OLD_VALUE_H
#define HANTAB_OLD_VALUE_H

#include "table.h"

/* A record's address, or one more than its slot's index. Zero is none. */
typedef uintptr_t record_id;

INTERNAL hantab_status old_value_reserve(hantab *table, record_id *record);
INTERNAL void old_value_unreserve(hantab *table, record_id record);
/* Before the replace drops its reference: it is the end of the holds that calls for reclaiming. */
INTERNAL void old_value_add(hantab *table, record_id record, void *value, hantab_handle handle);

INTERNAL bool old_value_gather(hantab *table);
INTERNAL void old_value_promote(hantab *table);

/* Takes the first of those that are ready. Call old_value_destroyed after its destructor. */
INTERNAL record_id old_value_take(hantab *table, void **value, hantab_handle *handle);
/* Returns the record if it was allocated: this never calls the allocator, so unreserve it. */
INTERNAL record_id old_value_destroyed(hantab *table, record_id record);

#endif
