/* Making a table. */
#include "create.h"

#include <string.h>

#include "grow.h"
#include "options.h"
#include "reclaimer.h"

#define PAGE_SHIFT 12U

static struct page_format choose_format(const hantab_options *options)
{
	struct page_format format = { .shift = PAGE_SHIFT, .align = CACHE_LINE };

	format.slots = (uint32_t)min_u64(1U << format.shift, options->max_capacity);
	format.links_offset = format.slots * sizeof(struct slot);
	format.size =
		format.links_offset + (options->destructor ? format.slots * sizeof(uint32_t) : 0);
	return format;
}

static hantab *allocate_table(const hantab_options *options)
{
	struct page_format format = choose_format(options);
	struct memory memory = { 0 };
	hantab *table = memory_allocate(&memory, sizeof *table, _Alignof(hantab));

	if (!table)
		return NULL;
	memset(table, 0, sizeof *table);
	table->memory = memory;
	directory_init(&table->directory, &format, (uint32_t)options->max_capacity, true);
	layout_init(&table->layout, options);
	table->destructor = options->destructor;
	table->context = options->context;
	table->defers_reuse = options->destructor != NULL;
	table->uses_thread = table->defers_reuse;
	if (options->name)
		memcpy(table->name, options->name, strnlen(options->name, NAME_SIZE - 1));
	stack_init(&table->reserve);
	mutex_init(&table->growth.lock);
	mutex_init(&table->reclaim.lock);
	return table;
}

void table_free(hantab *table)
{
	struct memory memory = table->memory;

	mutex_finish(&table->growth.lock);
	mutex_finish(&table->reclaim.lock);
	directory_finish(&table->directory, &memory);
	stripes_finish(&table->stripes, &memory);
	memory_free(&memory, table, sizeof *table);
}

hantab_status hantab_create_sized(const hantab_options *options, size_t size, hantab **table)
{
	hantab_options resolved;
	hantab *created;

	if (!table)
		return HANTAB_EINVAL;
	*table = NULL;
	if (options_resolve(&resolved, options, size))
		return HANTAB_EINVAL;
	created = allocate_table(&resolved);
	if (!created)
		return HANTAB_ENOMEM;
	if (grow_to(created, resolved.initial_capacity) != HANTAB_OK ||
	    (created->uses_thread && !reclaimer_add_table(created))) {
		table_free(created);
		return HANTAB_ENOMEM;
	}
	*table = created;
	return HANTAB_OK;
}
