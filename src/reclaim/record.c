#include "record.h"

#include "../alloc/alloc.h"
#include "../alloc/free_list.h"
#include "../core/entry.h"
#include "../core/page.h"
#include "../core/slot.h"
#include "../core/stack.h"
#include "../core/stripe.h"
#include "../core/table.h"
#include "../sys/atomics.h"
#include "../sys/memory.h"

static struct slot_ref spare_slot(const hantab *table, record_id id)
{
	return slot_at(table, (uint32_t)(id - 1));
}

static hantab_status allocate_counted(hantab *table, record_id *id)
{
	struct counted_record *counted =
		memory_allocate(&table->memory, sizeof *counted, _Alignof(struct counted_record));

	if (!counted)
		return HANTAB_ENOMEM;
	counted->holders =
		memory_allocate(&table->memory, sizeof(struct holders), _Alignof(struct holders));
	if (!counted->holders) {
		memory_free(&table->memory, counted, sizeof *counted);
		return HANTAB_ENOMEM;
	}
	*id = (record_id)counted;
	return HANTAB_OK;
}

hantab_status record_allocate(hantab *table, record_id *id)
{
	struct slot_ref spare;
	hantab_status status;

	if (table->counts_holders)
		return allocate_counted(table, id);
	if (!uses_spare_slots(table)) {
		*id = (record_id)memory_allocate(&table->memory, sizeof(struct record),
						 _Alignof(struct record));
		return *id ? HANTAB_OK : HANTAB_ENOMEM;
	}
	status = alloc_slot_for(table, &(struct alloc_request){ .slots = 1 }, &spare);
	if (status == HANTAB_OK)
		*id = (record_id)spare.index + 1;
	return status;
}

void record_free(hantab *table, record_id id)
{
	if (table->counts_holders) {
		struct counted_record *counted = (struct counted_record *)id;

		memory_free(&table->memory, counted->holders, sizeof *counted->holders);
		memory_free(&table->memory, counted, sizeof *counted);
	} else if (uses_spare_slots(table)) {
		free_list_push(table, own_stripe(&table->stripes).stripe,
			       chain_of(spare_slot(table, id)));
	} else {
		memory_free(&table->memory, (void *)id, sizeof(struct record));
	}
}

struct record record_read(const hantab *table, record_id id)
{
	struct slot_ref spare;

	if (!uses_spare_slots(table))
		return *(const struct record *)id;
	spare = spare_slot(table, id);
	return (struct record){ load_relaxed(link_beside(&table->directory, spare)),
				slot_value(spare.slot),
				*(const hantab_handle *)storage_of(table, spare) };
}

void record_write(const hantab *table, record_id id, struct record record)
{
	struct slot_ref spare;

	if (!uses_spare_slots(table)) {
		*(struct record *)id = record;
		return;
	}
	spare = spare_slot(table, id);
	store_relaxed(link_beside(&table->directory, spare), (uint32_t)record.next);
	slot_set_value(spare.slot, (uintptr_t)record.value);
	*(hantab_handle *)storage_of(table, spare) = record.handle;
}

/* Only the link is written, since holders_join may be reading the value. */
void record_set_next(const hantab *table, record_id id, record_id next)
{
	if (uses_spare_slots(table))
		store_relaxed(link_beside(&table->directory, spare_slot(table, id)),
			      (uint32_t)next);
	else
		((struct record *)id)->next = next;
}
