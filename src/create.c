/* Making a table. */
#include "create.h"

#include <string.h>

#include "debug.h"
#include "grow.h"
#include "options.h"
#include "reclaimer.h"
#include "sanitizer.h"

/* So that it can stand in a line of text. */
static void copy_name(char *name, const char *given)
{
	for (size_t i = 0; given && given[i] && i < NAME_SIZE - 1; i++)
		name[i] = (char)((unsigned char)given[i] < ' ' || given[i] == '\x7f' ? '?'
										     : given[i]);
}

static void apply_options(hantab *table, const hantab_options *options)
{
	struct page_format format = page_format_for(options);

	if (options->flags & HANTAB_DEBUG)
		table->report = options->report ? options->report : debug_print;
	directory_init(&table->directory, &format, (uint32_t)options->max_capacity,
		       options->index_bits == 32 && !debugging(table) && !tsan_is_blind());
	layout_init(&table->layout, options);
	table->value_size = options->value_size;
	table->destructor = options->destructor;
	table->context = options->context;
	table->takes_turns = options->reuse == HANTAB_REUSE_WRAP;
	table->defers_reuse = options_defer_reuse(options);
	table->uses_thread = table->defers_reuse && !(options->flags & HANTAB_NO_THREAD);
	table->is_polled = options->destructor && (options->flags & HANTAB_MANUAL_COLLECT);
	table->poisons = asan_present() && options->value_size && format.stride % ASAN_GRANULE == 0;
	table->is_express = !debugging(table) && !table->takes_turns && !table->poisons;
	copy_name(table->name, options->name);
}

static hantab *allocate_table(const hantab_options *options)
{
	struct memory memory;
	hantab *table;

	memory_init(&memory, options);
	table = memory_allocate(&memory, sizeof *table, _Alignof(hantab));
	if (!table)
		return NULL;
	memset(table, 0, sizeof *table);
	table->memory = memory;
	apply_options(table, options);
	stack_init(&table->reserve);
	table->reclaim.era = os_era();
	mutex_init(&table->growth.lock);
	mutex_init(&table->shrink_lock);
	mutex_init(&table->reclaim.lock);
	mutex_init(&table->debug.lock);
	return table;
}

void table_free(hantab *table)
{
	struct memory memory = table->memory;

	mutex_finish(&table->growth.lock);
	mutex_finish(&table->shrink_lock);
	mutex_finish(&table->reclaim.lock);
	mutex_finish(&table->debug.lock);
	directory_finish(&table->directory, &memory);
	stripes_finish(&table->stripes, &memory);
	memory_free(&memory, table, sizeof *table);
}

hantab_status hantab_create_sized(const hantab_options *options, size_t size, hantab **table)
{
	hantab_options resolved;
	const char *fault;
	hantab *created;

	if (!table)
		return HANTAB_EINVAL;
	*table = NULL;
	fault = options_resolve(&resolved, options, size);
	if (fault) {
		if (resolved.flags & HANTAB_DEBUG)
			debug_report_options(&resolved, fault);
		return HANTAB_EINVAL;
	}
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
