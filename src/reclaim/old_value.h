/*
 * Values that a replace has displaced, on their way to the destructor:
 *
 *   fresh --> parked --(the entry has been without a hold)--> waiting --(a grace period)--> ready
 *
 * A holder of the entry may have been given the old value, so it must outlive the holds as well as
 * the readers. Replace sets STATE_REPLACED, which only the end of the last hold clears. The old
 * value stays parked until that flag is seen clear.
 *
 * Each old value has a record, which is allocated, or in a heapless table is a spare slot. All but
 * the first three functions need the table's reclaim lock.
 */
#ifndef HANTAB_OLD_VALUE_H
#define HANTAB_OLD_VALUE_H

#include "../core/table.h"
#include "../sys/base.h"

INTERNAL hantab_status old_value_reserve(hantab *table, record_id *record);
INTERNAL void old_value_unreserve(hantab *table, record_id record);
/* Call this before the replace drops its reference, since that is what wakes the worker. */
INTERNAL void old_value_add(hantab *table, record_id record, void *value, hantab_handle handle);

INTERNAL bool old_value_gather(hantab *table);
INTERNAL void old_value_promote(hantab *table);

/* Takes the first of those that are ready. Call old_value_destroyed after its destructor. */
INTERNAL record_id old_value_take(hantab *table, void **value, hantab_handle *handle);
/* This never calls the allocator. It returns an allocated record, for old_value_unreserve. */
INTERNAL record_id old_value_destroyed(hantab *table, record_id record);

#endif
