/*
 * The record that a replace makes: the old value, its handle, and four words (reclaim/old_value.h).
 *
 * A heapless table cannot allocate one, and borrows a free slot instead, a "spare". It stays FREE,
 * and the record's parts lie in the page's arrays, with words of 32 bits.
 */
#ifndef HANTAB_RECORD_H
#define HANTAB_RECORD_H

#include "entry.h"

/* Ids are even, so a word can hold either an id or an odd count. */
enum record_word {
	RECORD_LINK,  /* the count of the old value's holders; then the next record in the queue */
	RECORD_HEIRS, /* the count of the new value's holders; then the record that displaced it */
	RECORD_PREVIOUS,
	RECORD_FIRST,
	RECORD_WORDS
};

_Static_assert(SPARE_RECORD_STORAGE == (RECORD_WORDS - 1) * sizeof(uint32_t), "words must fit");

struct allocated_record {
	_Alignas(8) hantab_handle handle;
	void *value;
	_Atomic record_id words[RECORD_WORDS];
	uint32_t made_in; /* a fork generation */
};

/* What a drain needs of a record, or of a dead slot. */
struct record {
	record_id next;
	void *value;
	hantab_handle handle; /* zero if there is no destructor to run */
};

HOT_PATH bool uses_spare_slots(const hantab *table)
{
	return unlikely(memory_is_heapless(&table->memory));
}

static inline record_id record_in_slot(uint32_t index)
{
	return 2 * ((record_id)index + 1);
}

static inline struct slot_ref slot_of_record(const hantab *table, record_id id)
{
	return slot_at(table, (uint32_t)(id / 2 - 1));
}

/* In a heapless table. A borrowed slot has its record's handle there. */
static inline _Atomic uint64_t *embedded_head(const hantab *table, struct slot_ref at)
{
	const struct block_format *block = directory_block(&table->directory, at.index);

	return beside_in(block, at, block->heads_offset, sizeof(uint64_t));
}

/* Inside a section. Where a slot keeps its latest record. Null until its page has had a replace. */
HOT_PATH _Atomic uint64_t *record_head(const hantab *table, struct slot_ref at)
{
	struct record_heads *heads;

	if (uses_spare_slots(table))
		return embedded_head(table, at);
	heads = directory_record_heads(&table->directory, at.index);
	return heads ? &heads->of_slot[directory_position(&table->directory, at.index)] : NULL;
}

static inline _Atomic uint32_t *spare_word(const hantab *table, record_id id, enum record_word word)
{
	struct slot_ref spare = slot_of_record(table, id);

	return word == RECORD_LINK ? link_beside(&table->directory, spare)
				   : (_Atomic uint32_t *)storage_of(table, spare) + (word - 1);
}

HOT_PATH struct allocated_record *allocated(record_id id)
{
	return (struct allocated_record *)id;
}

HOT_PATH record_id record_load(const hantab *table, record_id id, enum record_word word)
{
	/* Acquire, for record_cas: whoever finds a count closed sees what closed it. */
	return uses_spare_slots(table) ? load_acquire(spare_word(table, id, word))
				       : load_acquire(&allocated(id)->words[word]);
}

HOT_PATH void record_store(const hantab *table, record_id id, enum record_word word, record_id to)
{
	if (uses_spare_slots(table))
		store_relaxed(spare_word(table, id, word), (uint32_t)to);
	else
		store_relaxed(&allocated(id)->words[word], to);
}

HOT_PATH bool record_cas(const hantab *table, record_id id, enum record_word word, record_id from,
			 record_id to)
{
	uint32_t narrow = (uint32_t)from;

	/* Release, for record_load. */
	return uses_spare_slots(table)
		       ? cas_release(spare_word(table, id, word), &narrow, (uint32_t)to)
		       : cas_release(&allocated(id)->words[word], &from, to);
}

HOT_PATH void *record_value(const hantab *table, record_id id)
{
	return uses_spare_slots(table) ? slot_value(slot_of_record(table, id).slot)
				       : allocated(id)->value;
}

/* Is its value the parent's to destroy? See api/fork.c. */
HOT_PATH bool record_is_inherited(const hantab *table, record_id id)
{
	return worker_destroys(table) && unlikely(allocated(id)->made_in != fork_count());
}

HOT_PATH struct record record_read(const hantab *table, record_id id)
{
	struct record record = { record_load(table, id, RECORD_LINK), record_value(table, id), 0 };

	if (uses_spare_slots(table))
		record.handle = load_relaxed(embedded_head(table, slot_of_record(table, id)));
	else if (!record_is_inherited(table, id))
		record.handle = allocated(id)->handle;
	return record;
}

HOT_PATH void record_write(const hantab *table, record_id id, void *value, hantab_handle handle)
{
	if (uses_spare_slots(table)) {
		slot_set_value(slot_of_record(table, id).slot, (uintptr_t)value);
		store_relaxed(embedded_head(table, slot_of_record(table, id)), handle);
	} else {
		allocated(id)->value = value;
		allocated(id)->handle = handle;
		allocated(id)->made_in = fork_count();
	}
}

/* Both lists are of dead slots, or both of records. */
static inline void dead_list_append(const hantab *table, bool has_slots, struct dead_list *list,
				    struct dead_list more)
{
	if (!more.first)
		return;
	if (!list->first)
		list->first = more.first;
	else if (has_slots)
		set_dead_link(table, slot_at(table, (uint32_t)list->last - 1), more.first);
	else
		record_store(table, list->last, RECORD_LINK, more.first);
	list->last = more.last;
}

#endif
