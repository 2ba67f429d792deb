#include "holders.h"

#include "../core/directory.h"
#include "../core/entry.h"
#include "../core/page.h"
#include "../core/slot.h"
#include "../core/table.h"
#include "../sys/atomics.h"
#include "../sys/lock.h"
#include "../sys/rcu.h"
#include "old_value.h"

#define CLOSED (SIZE_MAX - SIZE_MAX / 2)

static struct slot_holders *holders_of(const hantab *table, struct slot_ref at)
{
	const struct directory *directory = &table->directory;

	ASSERT(table->counts_holders);
	return directory_beside(directory, at.slot, at.index, directory->format.holders_offset,
				sizeof(struct slot_holders));
}

static struct holders *current_holders(struct slot_holders *of_slot)
{
	/* Acquire, for switch_holders: the count is initialised, and its value is in the slot. */
	struct holders *current = load_acquire(&of_slot->current);

	return current ? current : &of_slot->first;
}

/* False if the count is closed. */
static bool try_to_join(struct holders *holders)
{
	size_t count = load_relaxed(&holders->count);

	do {
		if (count & CLOSED)
			return false;
	} while (!cas_relaxed(&holders->count, &count, count + 1));
	return true;
}

void *holders_join(hantab *table, struct slot_ref at, struct holders **joined)
{
	struct slot_holders *of_slot = holders_of(table, at);
	struct holders *holders;
	void *value;

	rcu_enter();
	for (holders = current_holders(of_slot);;) {
		const struct counted_record *record;

		if (!try_to_join(holders)) {
			holders = current_holders(of_slot);
			continue;
		}
		value = slot_value(at.slot);
		/* Acquire, for switch_holders. */
		record = load_acquire(&holders->record);
		if (!record || record->record.value == value)
			break;
		holders_leave(table, holders);
		holders = record->successors;
	}
	rcu_leave();
	*joined = holders;
	return value;
}

void holders_join_again(struct holders *holders)
{
	add_relaxed(&holders->count, 1);
}

void holders_leave(hantab *table, struct holders *holders)
{
	/* Release and acquire: every holder's use of the value comes before its submission. */
	size_t before = add_acq_rel(&holders->count, SIZE_MAX);

	ASSERT((before & ~CLOSED) > 0);
	if (before != CLOSED + 1)
		return;
	rcu_enter();
	add_relaxed(&table->old_values.held, SIZE_MAX);
	old_value_submit(table, (record_id)load_relaxed(&holders->record));
	rcu_leave();
}

/* With the replace lock held. Returns the old count, which the caller has joined and closed. */
static struct holders *switch_holders(hantab *table, const struct entry *entry,
				      struct counted_record *record, void *value)
{
	struct slot_holders *of_slot = holders_of(table, entry->at);
	struct holders *old = current_holders(of_slot);

	/* The record came with the new value's count, and leaves with the old value's. */
	*record->holders = (struct holders){ 0 };
	*record = (struct counted_record){
		.record = { 0, slot_value(entry->at.slot), entry_handle(table, entry) },
		.holders = old == &of_slot->first ? NULL : old,
		.successors = record->holders,
	};
	add_relaxed(&table->old_values.displaced, 1);
	add_relaxed(&table->old_values.held, 1);
	/* Release, for holders_join. */
	store_release(&old->record, record);
	slot_swap_value(entry->at.slot, value);
	/* Release, for current_holders. */
	store_release(&of_slot->current, record->successors);
	add_relaxed(&old->count, CLOSED + 1);
	return old;
}

bool holders_replace(hantab *table, const struct entry *entry, record_id id, void *value)
{
	struct holders *old = NULL;

	/* In this order, or a queue of replaces could keep a fork waiting for good. */
	mutex_lock(&table->replace_lock);
	fork_block();
	if (slot_value(entry->at.slot) != value)
		old = switch_holders(table, entry, (struct counted_record *)id, value);
	fork_unblock();
	mutex_unlock(&table->replace_lock);
	if (!old)
		return false;
	/* For hantab_own, which is refused as in any other table. */
	slot_mark_replaced(entry->at.slot);
	holders_leave(table, old);
	return true;
}
