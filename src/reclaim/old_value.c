#include "old_value.h"

#include "../core/directory.h"
#include "../core/entry.h"
#include "../core/layout.h"
#include "../core/page.h"
#include "../core/slot.h"
#include "../core/table.h"
#include "../core/wakeup.h"
#include "../sys/atomics.h"
#include "../sys/memory.h"
#include "../sys/rcu.h"
#include "record.h"

/* Records that the caller owns, linked from first to last. Empty when zeroed. */
struct records {
	record_id first;
	record_id last;
	size_t count;
};

static void records_prepend(const hantab *table, struct records *records, record_id id)
{
	record_set_next(table, id, records->first);
	records->first = id;
	if (records->count++ == 0)
		records->last = id;
}

/* These stacks are only ever emptied whole, so they need no tag. Was it empty? */
static bool push_records(const hantab *table, _Atomic record_id *stack, struct records records)
{
	record_id earlier = load_relaxed(stack);

	/*
	 * For take_records. Release: the taker sees the records. Acquire: if the taker came first,
	 * we see the flag that it had cleared.
	 */
	do
		record_set_next(table, records.last, earlier);
	while (!cas_acq_rel(stack, &earlier, records.first));
	return !earlier;
}

static record_id take_records(_Atomic record_id *stack)
{
	return swap_acq_rel(stack, 0);
}

static void submit(hantab *table, struct records records)
{
	if (records.count > 0 && push_records(table, &table->old_values.fresh, records))
		wakeup_request(table);
}

void old_value_submit(hantab *table, record_id id)
{
	submit(table, (struct records){ id, id, 1 });
}

/* The slot may have another entry by now, so each record is judged by its own stamp. */
static bool may_be_held(const hantab *table, struct record record, uint64_t state)
{
	return state_may_hold_old_value(state, layout_stamp(&table->layout, record.handle));
}

/* ---- A parked list for each slot ---- */

static bool allocate_parked_lists(hantab *table, struct dead_bitmap *bitmap)
{
	struct parked_lists *lists;
	struct parked_lists *none = NULL;

	if (load_relaxed(&bitmap->parked))
		return true;
	lists = memory_allocate(&table->memory, sizeof *lists, _Alignof(struct parked_lists));
	if (!lists)
		return false;
	*lists = (struct parked_lists){ { 0 } };
	/* Release, for parked_list_of. */
	while (!none) {
		if (cas_release(&bitmap->parked, &none, lists))
			return true;
	}
	memory_free(&table->memory, lists, sizeof *lists);
	return true;
}

/* Null if no slot near this one has been replaced. */
static _Atomic record_id *parked_list_of(const hantab *table, struct slot_ref at)
{
	struct dead_bitmap *bitmap = bitmap_of(&table->directory, at);
	struct parked_lists *lists = load_acquire(&bitmap->parked);

	return lists ? &lists->heads[bitmap_position(&table->directory, at.index)] : NULL;
}

/* Returns false if the holds ended first. The caller must then empty the list. */
static bool park(hantab *table, struct slot_ref at, struct records records)
{
	struct record first = record_read(table, records.first);

	push_records(table, parked_list_of(table, at), records);
	return may_be_held(table, first, slot_state(at.slot));
}

static void empty_parked_list(hantab *table, struct slot_ref at)
{
	_Atomic record_id *list = parked_list_of(table, at);

	while (list) {
		record_id id = take_records(list);
		/* Read once, or a later replace could make the rest of a long list look held. */
		uint64_t state = slot_state(at.slot);
		struct records held = { 0 };
		struct records released = { 0 };

		for (struct record record; id; id = record.next) {
			record = record_read(table, id);
			records_prepend(table,
					may_be_held(table, record, state) ? &held : &released, id);
		}
		add_relaxed(&table->old_values.held, -released.count);
		submit(table, released);
		/* Another replace may have set the flag again, for holds that came later. */
		if (held.count == 0 || park(table, at, held))
			return;
	}
}

hantab_status old_value_reserve(hantab *table, struct slot_ref at, record_id *id)
{
	if (!uses_spare_slots(table) && !table->counts_holders &&
	    !allocate_parked_lists(table, bitmap_of(&table->directory, at)))
		return HANTAB_ENOMEM;
	return record_allocate(table, id);
}

void old_value_add(hantab *table, struct slot_ref at, record_id id, void *value,
		   hantab_handle handle)
{
	ASSERT(rcu_in_section());
	record_write(table, id, (struct record){ 0, value, handle });
	add_relaxed(&table->old_values.displaced, 1);
	if (!slot_mark_replaced(at.slot) || uses_spare_slots(table)) {
		old_value_submit(table, id);
		return;
	}
	add_relaxed(&table->old_values.held, 1);
	if (!park(table, at, (struct records){ id, id, 1 }))
		empty_parked_list(table, at);
}

SLOW_PATH void old_value_unpark(hantab *table, struct slot_ref at)
{
	ASSERT(rcu_in_section());
	if (!uses_spare_slots(table)) {
		empty_parked_list(table, at);
		return;
	}
	/* Release, for gather_spare_slots: it sees the flag clear. */
	swap_release(&table->old_values.must_recheck, true);
	wakeup_request(table);
}

/* ---- From fresh to ready ---- */

static record_id reverse_records(const hantab *table, record_id list)
{
	struct records reversed = { 0 };

	for (record_id next; list; list = next) {
		next = record_read(table, list).next;
		records_prepend(table, &reversed, list);
	}
	return reversed.first;
}

/* Moves a list's records to the front of one of two others, which reverses their order. */
static void sort_out(const hantab *table, record_id id, struct records *held,
		     struct records *released)
{
	for (struct record record; id; id = record.next) {
		struct slot_ref at;

		record = record_read(table, id);
		at = slot_at(table, layout_index(&table->layout, record.handle));
		records_prepend(table,
				may_be_held(table, record, slot_state(at.slot)) ? held : released,
				id);
	}
}

/* Both lists end up with the values of later gathers first, each gather's in order of age. */
static record_id gather_spare_slots(hantab *table)
{
	struct old_values *lists = &table->old_values;
	struct records held = { lists->parked, 0, load_relaxed(&lists->held) };
	struct records released = { 0 };

	if (swap_acquire(&lists->must_recheck, false)) {
		held = (struct records){ 0 };
		sort_out(table, reverse_records(table, lists->parked), &held, &released);
	}
	sort_out(table, take_records(&lists->fresh), &held, &released);
	lists->parked = held.first;
	store_relaxed(&lists->held, held.count);
	return released.first;
}

void old_value_gather(hantab *table)
{
	struct old_values *lists = &table->old_values;

	ASSERT(!lists->waiting);
	if (uses_spare_slots(table))
		lists->waiting = gather_spare_slots(table);
	else if (load_relaxed(&lists->fresh))
		lists->waiting = reverse_records(table, take_records(&lists->fresh));
}

/* Appends, because with slow polling the values at the end of the list would never be reached. */
void old_value_promote(hantab *table)
{
	struct old_values *lists = &table->old_values;

	if (!lists->waiting)
		return;
	if (lists->ready)
		record_set_next(table, lists->last_ready, lists->waiting);
	else
		lists->ready = lists->waiting;
	for (; lists->waiting; lists->waiting = record_read(table, lists->waiting).next)
		lists->last_ready = lists->waiting;
}

record_id old_value_take(hantab *table, struct record *record)
{
	record_id id = table->old_values.ready;

	ASSERT(id);
	*record = record_read(table, id);
	table->old_values.ready = record->next;
	return id;
}

record_id old_value_destroyed(hantab *table, record_id id)
{
	if (uses_spare_slots(table)) {
		record_free(table, id);
		id = 0;
	}
	/* Release, for count_reclaimed: the destructor has returned, and a spare slot is free. */
	add_release(&table->old_values.destroyed, 1);
	return id;
}
