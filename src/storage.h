/* The bytes of a value: a copy in a value table, the pointer itself in a pointer table. */
#ifndef HANTAB_STORAGE_H
#define HANTAB_STORAGE_H

#include <string.h>

#include "sanitizer.h"
#include "table.h"

HOT_PATH bool stores_copies(const hantab *table)
{
	return table->value_size != 0;
}

/* The size that a call must give. */
HOT_PATH size_t storage_size(const hantab *table)
{
	return stores_copies(table) ? table->value_size : sizeof(void *);
}

HOT_PATH void *storage_of(const hantab *table, struct claim claim)
{
	const struct page_format *format = &table->directory.format;

	return directory_beside(&table->directory, claim.slot, claim.index, format->storage_offset,
				format->stride);
}

/* The place for a new copy. */
HOT_PATH void *storage_open(const hantab *table, struct claim claim)
{
	void *copy = storage_of(table, claim);

	if (unlikely(table->poisons))
		asan_unpoison(copy, table->directory.format.stride);
	return copy;
}

/* From now on AddressSanitizer reports any use of the copy. */
HOT_PATH void storage_close(const hantab *table, struct claim claim)
{
	if (unlikely(table->poisons))
		asan_poison(storage_of(table, claim), table->directory.format.stride);
}

/* Returns what the slot's value is to be. */
HOT_PATH void *storage_write(const hantab *table, struct claim claim, const void *bytes)
{
	void *pointer;

	if (stores_copies(table))
		return memcpy(storage_open(table, claim), bytes, table->value_size);
	memcpy(&pointer, bytes, sizeof pointer);
	return pointer;
}

HOT_PATH void storage_read(const hantab *table, void *value, void *out)
{
	memcpy(out, stores_copies(table) ? value : (void *)&value, storage_size(table));
}

#endif
