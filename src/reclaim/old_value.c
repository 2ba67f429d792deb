#include "old_value.h"

#include "../alloc/grow.h"
#include "../core/directory.h"
#include "../core/entry.h"
#include "../core/layout.h"
#include "../core/page.h"
#include "../core/slot.h"
#include "../core/table.h"
#include "../core/wakeup.h"
#include "../sys/atomics.h"
#include "../sys/lock.h"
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
	if (records.count > 0 && push_records(table, &table->old_values.newest, records))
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

/* Inside a section. Null if no entry of this page has been replaced. */
static _Atomic record_id *parked_list_of(const hantab *table, struct slot_ref at)
{
	struct parked_lists *lists = directory_parked_lists(&table->directory, at.index);

	return lists ? &lists->heads[directory_position(&table->directory, at.index)] : NULL;
}

static bool allocate_parked_lists(hantab *table, struct slot_ref at)
{
	size_t size = parked_lists_size(&table->directory.format);
	struct parked_lists *lists;
	bool is_done;

	rcu_enter();
	is_done = parked_list_of(table, at);
	rcu_leave();
	if (is_done)
		return true;
	lists = memory_map(&table->memory, size, _Alignof(struct parked_lists), size);
	if (!lists)
		return false;
	growth_lock(table);
	is_done = directory_add_parked_lists(&table->directory, at.index, lists);
	growth_unlock(table);
	if (!is_done)
		memory_unmap(&table->memory, lists, size, _Alignof(struct parked_lists));
	return true;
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
	if (!uses_spare_slots(table) && !table->counts_holders && !allocate_parked_lists(table, at))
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

/* ---- In the queue ---- */

static struct dead_list reverse_records(const hantab *table, record_id list)
{
	struct records reversed = { 0 };

	for (record_id next; list; list = next) {
		next = record_read(table, list).next;
		records_prepend(table, &reversed, list);
	}
	return (struct dead_list){ reversed.first, reversed.last };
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
static struct dead_list gather_spare_slots(hantab *table)
{
	struct old_values *lists = &table->old_values;
	struct records held = { lists->parked, 0, load_relaxed(&lists->held) };
	struct records released = { 0 };

	if (swap_acquire(&lists->must_recheck, false)) {
		held = (struct records){ 0 };
		sort_out(table, reverse_records(table, lists->parked).first, &held, &released);
	}
	sort_out(table, take_records(&lists->newest), &held, &released);
	lists->parked = held.first;
	store_relaxed(&lists->held, held.count);
	return (struct dead_list){ released.first, released.last };
}

struct dead_list old_value_gather(hantab *table)
{
	return uses_spare_slots(table)
		       ? gather_spare_slots(table)
		       : reverse_records(table, take_records(&table->old_values.newest));
}

static void free_records(hantab *table, record_id id, record_id end)
{
	for (record_id next; id && id != end; id = next) {
		next = record_read(table, id).next;
		record_free(table, id);
	}
}

size_t old_value_free_spent(hantab *table)
{
	struct dead_queue *queue = &table->old_values.queue;
	record_id spent = queue->spent;
	size_t count = 0;

	fork_block();
	for (record_id id = spent; id && id != queue->ready.first; id = record_read(table, id).next)
		count++;
	queue->spent = 0;
	if (uses_spare_slots(table))
		free_records(table, spent, queue->ready.first);
	/* Release, for count_reclaimed: the destructors have returned, and spare slots are free. */
	add_release(&table->old_values.destroyed, count);
	fork_unblock();
	/*
	 * Not while forks are blocked, since the thread that forks may hold the allocator's lock. A
	 * child that is forked just now leaks these records.
	 */
	if (!uses_spare_slots(table))
		free_records(table, spent, queue->ready.first);
	return count;
}
