/*
 * Where the record of a replaced value is kept. It is allocated, except in a heapless table, which
 * takes a spare slot for it. That slot stays FREE and keeps its generation.
 */
#ifndef HANTAB_RECORD_H
#define HANTAB_RECORD_H

#include "../core/page.h"
#include "../core/table.h"
#include "../sys/base.h"
#include "../sys/memory.h"

static inline bool uses_spare_slots(const hantab *table)
{
	return memory_is_heapless(&table->memory);
}

INTERNAL hantab_status record_allocate(hantab *table, record_id *id);
INTERNAL void record_free(hantab *table, record_id id);

INTERNAL struct record record_read(const hantab *table, record_id id);
INTERNAL void record_write(const hantab *table, record_id id, struct record record);
INTERNAL void record_set_next(const hantab *table, record_id id, record_id next);

#endif
