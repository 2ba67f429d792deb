/*
 * HANTAB_REFS_KEEP_ONE_VALUE: counting the holders of each value, and not only those of the entry.
 *
 * Each slot points to a count for its current value. A reference or a modify, which has its hold on
 * the entry already, joins that count and remembers it. A replace gives the slot a new count and
 * closes the old one. Whoever leaves a closed count at zero submits the old value (old_value.h),
 * and nobody can join a closed count, so that happens once.
 *
 * The value and its count are two words, which a replace cannot change at once. So it first
 * attaches a record to the old count, naming the old value and the new count, and only then swaps
 * the value. A thread that has joined a count loads the value, and then looks for a record. If
 * there is none, or it names that value, the two belong together. Otherwise the swap has happened,
 * and the thread moves to the new count. It never waits for the replace, which keeps references
 * lock-free. Replaces exclude each other with a lock.
 *
 * A count is freed with its value's record, after a grace period, so a thread may follow a pointer
 * to one for as long as it stays in its section.
 */
#ifndef HANTAB_HOLDERS_H
#define HANTAB_HOLDERS_H

#include "../core/entry.h"
#include "../core/page.h"
#include "../core/slot.h"
#include "../core/table.h"
#include "../sys/base.h"

/* For a thread that holds the entry. Returns the value, and the count that now keeps it. */
INTERNAL void *holders_join(hantab *table, struct slot_ref at, struct holders **joined);
/* For a thread that is among the holders already. */
INTERNAL void holders_join_again(struct holders *holders);
/* Call this before dropping the hold on the entry. */
INTERNAL void holders_leave(hantab *table, struct holders *holders);

/*
 * With a pin, and a record from old_value_reserve. False if the entry has that value already, which
 * leaves the record unused.
 */
INTERNAL bool holders_replace(hantab *table, const struct entry *entry, record_id id, void *value);

/*
 * The value, for a thread that holds the entry. If this sets *joined to a count, the caller must
 * pass that to holders_leave.
 */
HOT_PATH void *hold_value(hantab *table, struct slot_ref at, struct holders **joined)
{
	*joined = NULL;
	return unlikely(table->counts_holders) ? holders_join(table, at, joined)
					       : slot_value(at.slot);
}

#endif
