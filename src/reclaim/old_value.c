#include "old_value.h"

#include "../alloc/alloc.h"
#include "../alloc/free_list.h"
#include "../core/entry.h"
#include "../core/slot.h"
#include "../core/stack.h"
#include "../core/stripe.h"
#include "../core/table.h"
#include "../sys/atomics.h"
#include "../sys/memory.h"
#include "../sys/rcu.h"

static bool uses_slots(const hantab *table)
{
	return memory_is_heapless(&table->memory);
}

/* The slot stays FREE, and keeps its generation. */
static struct slot_ref spare_slot(const hantab *table, record_id id)
{
	return slot_at(table, (uint32_t)(id - 1));
}

static struct record read_record(const hantab *table, record_id id)
{
	struct slot_ref spare;

	if (!uses_slots(table))
		return *(const struct record *)id;
	spare = spare_slot(table, id);
	return (struct record){ load_relaxed(link_beside(&table->directory, spare)),
				slot_value(spare.slot),
				*(const hantab_handle *)storage_of(table, spare) };
}

static void write_record(const hantab *table, record_id id, struct record record)
{
	struct slot_ref spare;

	if (!uses_slots(table)) {
		*(struct record *)id = record;
		return;
	}
	spare = spare_slot(table, id);
	store_relaxed(link_beside(&table->directory, spare), (uint32_t)record.next);
	slot_set_value(spare.slot, (uintptr_t)record.value);
	*(hantab_handle *)storage_of(table, spare) = record.handle;
}

hantab_status old_value_reserve(hantab *table, record_id *record)
{
	struct slot_ref spare;
	hantab_status status;

	if (!uses_slots(table)) {
		*record = (record_id)memory_allocate(&table->memory, sizeof(struct record),
						     _Alignof(struct record));
		return *record ? HANTAB_OK : HANTAB_ENOMEM;
	}
	status = alloc_slot(table, &spare);
	if (status == HANTAB_OK)
		*record = (record_id)spare.index + 1;
	return status;
}

void old_value_unreserve(hantab *table, record_id record)
{
	if (uses_slots(table))
		free_list_push(table, own_stripe(&table->stripes).stripe,
			       chain_of(spare_slot(table, record)));
	else
		memory_free(&table->memory, (void *)record, sizeof(struct record));
}

/* Only spare slots go in the stripes' counters, which inserts read as slots on their way back. */
static void count_record(hantab *table, enum counter counter)
{
	if (uses_slots(table))
		counter_add(own_stripe(&table->stripes), counter, 1);
	else
		add_relaxed(&table->old_values.allocated,
			    counter == COUNTER_DEFERRED ? 1 : SIZE_MAX);
}

void old_value_add(hantab *table, record_id record, void *value, hantab_handle handle)
{
	record_id earlier = load_relaxed(&table->old_values.fresh);

	count_record(table, COUNTER_DEFERRED);
	/* Release, for old_value_gather. */
	do
		write_record(table, record, (struct record){ earlier, value, handle });
	while (!cas_release(&table->old_values.fresh, &earlier, record));
}

static void set_next(const hantab *table, record_id id, record_id next)
{
	struct record record = read_record(table, id);

	record.next = next;
	write_record(table, id, record);
}

static void move_first(const hantab *table, record_id *from, record_id *to)
{
	record_id id = *from;

	*from = read_record(table, id).next;
	set_next(table, id, *to);
	*to = id;
}

static bool may_be_held(const hantab *table, record_id id)
{
	struct entry entry;
	uint64_t state = 0;

	rcu_enter();
	if (entry_locate(table, read_record(table, id).handle, &entry))
		state = slot_state(entry.at.slot);
	rcu_leave();
	return state_may_hold_old_value(state, entry.stamp);
}

static void sort_out(hantab *table, record_id list)
{
	struct old_values *lists = &table->old_values;

	while (list)
		move_first(table, &list,
			   may_be_held(table, list) ? &lists->parked : &lists->waiting);
}

bool old_value_gather(hantab *table)
{
	struct old_values *lists = &table->old_values;
	record_id parked = lists->parked;
	record_id waiting = lists->waiting;

	lists->parked = 0;
	sort_out(table, parked);
	/* Acquire, for old_value_add. */
	if (load_relaxed(&lists->fresh))
		sort_out(table, swap_acquire(&lists->fresh, 0));
	return lists->waiting != waiting;
}

/* Appends, because with slow polling the values at the end of the list would never be reached. */
void old_value_promote(hantab *table)
{
	struct old_values *lists = &table->old_values;

	if (!lists->waiting)
		return;
	if (lists->ready)
		set_next(table, lists->last_ready, lists->waiting);
	else
		lists->ready = lists->waiting;
	for (; lists->waiting; lists->waiting = read_record(table, lists->waiting).next)
		lists->last_ready = lists->waiting;
}

record_id old_value_take(hantab *table, void **value, hantab_handle *handle)
{
	record_id id = table->old_values.ready;
	struct record record = read_record(table, id);

	table->old_values.ready = record.next;
	*value = record.value;
	*handle = record.handle;
	return id;
}

record_id old_value_destroyed(hantab *table, record_id record)
{
	if (uses_slots(table)) {
		old_value_unreserve(table, record);
		record = 0;
	}
	count_record(table, COUNTER_RECLAIMED);
	return record;
}
