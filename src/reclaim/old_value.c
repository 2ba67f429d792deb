#include "old_value.h"

#include "../alloc/alloc.h"
#include "../alloc/free_list.h"
#include "../alloc/grow.h"
#include "../core/directory.h"
#include "../core/ending.h"
#include "../core/record.h"
#include "../core/table.h"
#include "../core/wakeup.h"
#include "../sys/atomics.h"
#include "../sys/lock.h"
#include "../sys/memory.h"

hantab_status old_value_allocate(hantab *table, record_id *id)
{
	struct slot_ref spare;
	hantab_status status;

	if (!uses_spare_slots(table)) {
		*id = (record_id)memory_allocate(&table->memory, sizeof(struct allocated_record),
						 _Alignof(struct allocated_record));
		return *id ? HANTAB_OK : HANTAB_ENOMEM;
	}
	status = alloc_slot_for(table, &(struct alloc_request){ .slots = 1 }, &spare);
	if (status == HANTAB_OK)
		*id = record_in_slot(spare.index);
	return status;
}

void old_value_free(hantab *table, record_id id)
{
	if (!uses_spare_slots(table)) {
		memory_free(&table->memory, allocated(id), sizeof(struct allocated_record));
		return;
	}
	/* The slot's next entry needs an empty head. */
	record_write(table, id, NULL, HANTAB_NONE);
	free_list_push(table, own_stripe(&table->stripes).stripe,
		       chain_of(slot_of_record(table, id)));
}

hantab_status old_value_allocate_heads(hantab *table, uint32_t index)
{
	size_t size = record_heads_size(&table->directory.format);
	struct record_heads *heads =
		memory_map(&table->memory, size, _Alignof(struct record_heads), size);
	bool is_used;

	if (!heads)
		return HANTAB_ENOMEM;
	growth_lock(table);
	is_used = directory_add_record_heads(&table->directory, index, heads);
	growth_unlock(table);
	if (!is_used)
		memory_unmap(&table->memory, heads, size, _Alignof(struct record_heads));
	return HANTAB_OK;
}

void old_value_count(hantab *table)
{
	add_relaxed(&table->old_values.displaced, 1);
	if (uses_spare_slots(table))
		add_relaxed(&table->old_values.borrowed, 1);
}

void old_value_submit(hantab *table, record_id id)
{
	record_id earlier = load_relaxed(&table->old_values.newest);

	if (table->destroys_at_once) {
		ending_add_old_value(table, id);
		return;
	}
	/* The stack is only ever emptied whole, so it needs no tag. Release, for old_value_gather.
	 */
	do
		record_store(table, id, RECORD_LINK, earlier);
	while (!cas_release(&table->old_values.newest, &earlier, id));
	if (!earlier)
		wakeup_request(table);
}

/* Was that the record's last use? */
static bool end_use(const hantab *table, record_id id)
{
	record_id word;

	do
		word = record_load(table, id, RECORD_FIRST);
	while (!(word & ONE_USE_ENDED) &&
	       !record_cas(table, id, RECORD_FIRST, word, word | ONE_USE_ENDED));
	return word & ONE_USE_ENDED;
}

static void free_used(hantab *table, record_id id)
{
	old_value_free(table, id);
	/* Release, for count_uncollected_slots: the slot is on the free list. */
	if (uses_spare_slots(table))
		add_release(&table->old_values.borrowed, SIZE_MAX);
}

void old_value_end_heirs(hantab *table, record_id id)
{
	if (!end_use(table, id))
		return;
	if (uses_spare_slots(table) || table->destroys_at_once) {
		free_used(table, id);
		return;
	}
	/* A release may not call the allocator, so the record goes round again with no value. */
	record_write(table, id, NULL, HANTAB_NONE);
	record_store(table, id, RECORD_PREVIOUS, 0);
	old_value_submit(table, id);
}

struct dead_list old_value_gather(hantab *table)
{
	/* Acquire, for old_value_submit. */
	struct dead_list list = { .last = swap_acquire(&table->old_values.newest, 0) };

	for (record_id id = list.last, next; id; id = next) {
		next = record_load(table, id, RECORD_LINK);
		record_store(table, id, RECORD_LINK, list.first);
		list.first = id;
	}
	return list;
}

static void end_uses(hantab *table, record_id id, record_id end)
{
	for (record_id next; id && id != end; id = next) {
		record_id previous = record_load(table, id, RECORD_PREVIOUS);

		next = record_load(table, id, RECORD_LINK);
		if (previous && end_use(table, previous))
			free_used(table, previous);
		if (end_use(table, id))
			free_used(table, id);
	}
}

size_t old_value_free_spent(hantab *table, struct dead_queue *queue)
{
	record_id spent = queue->spent;
	size_t destroyed = 0;
	size_t count = 0;

	fork_block();
	for (record_id id = spent; id && id != queue->ready.first; count++) {
		struct record record = record_read(table, id);

		destroyed += record.handle != HANTAB_NONE;
		id = record.next;
	}
	queue->spent = 0;
	if (uses_spare_slots(table))
		end_uses(table, spent, queue->ready.first);
	/* Release, for count_reclaimed: the destructors have returned, and spare slots are free. */
	add_release(&table->old_values.destroyed, destroyed);
	fork_unblock();
	/* A child that is forked just now leaks these records. */
	if (!uses_spare_slots(table))
		end_uses(table, spent, queue->ready.first);
	return count;
}
