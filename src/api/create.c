/* Creating a table. */
#include <stdlib.h>
#include <string.h>

#include "../alloc/alloc.h"
#include "../alloc/throttle.h"
#include "../reclaim/reclaim.h"
#include "../reclaim/worker.h"
#include "api.h"
#include "debug.h"

/* ---- From what the caller gave to complete and consistent options ---- */

#define KNOWN_FLAGS                                                                               \
	((uint32_t)(HANTAB_MANUAL_COLLECT | HANTAB_NO_THREAD | HANTAB_DEBUG | HANTAB_OWN_THREAD | \
		    HANTAB_COLLECT_IN_INSERT | HANTAB_CHOSEN_HANDLES | HANTAB_DESTROY_AT_ONCE))
#define STAMP_BITS 32U
#define MOST_INDEX_BITS 32U

/*
 * Copies the fields that both the caller and this release know. A new field must begin at or after
 * today's sizeof, because on some targets the struct ends in padding.
 */
static const char *copy_known_fields(hantab_options *options, const void *given, size_t size)
{
	size_t whole_fields = size - size % sizeof(void *);

	memset(options, 0, sizeof *options);
	if (!given)
		return NULL;
	memcpy(options, given, (size_t)min_u64(whole_fields, sizeof *options));
	if (size != whole_fields)
		return "size: ends inside a field";
	for (size_t i = sizeof *options; i < size; i++) {
		if (((const unsigned char *)given)[i])
			return "size: a field is set that this release does not know";
	}
	return NULL;
}

static bool environment_asks_for_debug(void)
{
	/* Null in a setuid or setgid program. */
	const char *setting = secure_getenv("HANTAB_DEBUG");

	return setting && strcmp(setting, "1") == 0;
}

static const char *check_modes(const hantab_options *options)
{
	if (options->flags & ~KNOWN_FLAGS)
		return "flags: has a bit that this release does not know";
	if ((options->flags & HANTAB_OWN_THREAD) &&
	    (options->flags & HANTAB_NO_THREAD || options->memory))
		return "flags: HANTAB_OWN_THREAD in a table that may have no thread";
	if ((options->flags & HANTAB_COLLECT_IN_INSERT) &&
	    (options->flags & (HANTAB_MANUAL_COLLECT | HANTAB_NO_THREAD) || options->memory))
		return "flags: HANTAB_COLLECT_IN_INSERT in a table that is collected by hand";
	if ((options->flags & HANTAB_DESTROY_AT_ONCE) &&
	    (options->flags &
	     (HANTAB_MANUAL_COLLECT | HANTAB_OWN_THREAD | HANTAB_COLLECT_IN_INSERT)))
		return "flags: HANTAB_DESTROY_AT_ONCE with another choice of who runs destructors";
	if ((options->flags & HANTAB_CHOSEN_HANDLES) && !options->first_generation)
		return "first_generation: HANTAB_CHOSEN_HANDLES needs that of the issuing table";
	if ((options->flags & HANTAB_CHOSEN_HANDLES) && !options->max_capacity)
		return "max_capacity: HANTAB_CHOSEN_HANDLES needs one";
	if ((unsigned)options->reuse > HANTAB_REUSE_NEVER)
		return "reuse: not a policy that this release knows";
	if (!options->allocate != !options->deallocate)
		return "allocate and deallocate: give both or neither";
	return NULL;
}

static const char *resolve_value(hantab_options *options)
{
	size_t size = options->value_size;
	size_t align = options->value_align;

	if (size > HANTAB_LARGEST_VALUE_)
		return "value_size: too large";
	if (align && !size)
		return "value_align: needs a value_size";
	if (align & (align - 1))
		return "value_align: not a power of two";
	if (align > HANTAB_LARGEST_VALUE_)
		return "value_align: too large";
	/* A type's alignment divides its size. */
	if (!align)
		options->value_align = (size_t)min_u64(size & -size, _Alignof(max_align_t));
	return NULL;
}

static bool fits(uint64_t number, uint32_t bits)
{
	return number >> bits == 0;
}

static const char *resolve_widths(hantab_options *options)
{
	if (!options->index_bits != !options->generation_bits)
		return "index_bits and generation_bits: give both or neither";
	if (options->index_bits > MOST_INDEX_BITS)
		return "index_bits: more than 32";
	if (options->generation_bits > STAMP_BITS)
		return "generation_bits: more than 32";
	if (options->tag_bits >= STAMP_BITS ||
	    options->generation_bits + options->tag_bits > STAMP_BITS)
		return "tag_bits: with generation_bits, more than 32";
	if (!options->index_bits) {
		options->index_bits = MOST_INDEX_BITS;
		options->generation_bits = STAMP_BITS - options->tag_bits;
	}
	if (!fits(options->tag, options->tag_bits))
		return "tag: does not fit in tag_bits";
	if (!fits(options->first_generation, options->generation_bits))
		return "first_generation: does not fit in generation_bits";
	return NULL;
}

static const char *resolve_capacity(hantab_options *options)
{
	uint64_t addressable = min_u64(UINT64_C(1) << options->index_bits, NO_INDEX);

	if (options->memory && !options->max_capacity)
		return "max_capacity: a heapless table needs one";
	if (options->max_capacity > addressable)
		return "max_capacity: more than index_bits can address";
	if (!options->max_capacity) {
		options->max_capacity = addressable;
		options->flags |= OPTION_NO_MAX_CAPACITY;
	}
	if (options->initial_capacity > options->max_capacity)
		return "initial_capacity: more than the table can hold";
	return NULL;
}

static const char *resolve_heapless(hantab_options *options)
{
	if (!options->memory)
		return options->memory_size ? "memory_size: needs memory" : NULL;
	if (options->allocate)
		return "memory and allocate: give one or the other";
	if (options->max_capacity >= UINT64_C(1) << HEAPLESS_PAGE_SHIFT ||
	    options_least_memory(options) == SIZE_MAX)
		return "max_capacity: too large for a heapless table";
	/* Required even if less would do today, since a later release may need all of it. */
	if (options->memory_size < options_least_memory(options))
		return "memory_size: less than HANTAB_MEMORY_SIZE";
	options->initial_capacity = options->max_capacity;
	options->flags |= HANTAB_NO_THREAD;
	return NULL;
}

/* Fills in every default. Returns NULL, or what is wrong, beginning with the field's name. */
static const char *options_resolve(hantab_options *options, const hantab_options *given,
				   size_t size)
{
	const char *fault = copy_known_fields(options, given, size);

	if (!options->memory && environment_asks_for_debug())
		options->flags |= HANTAB_DEBUG;
	if (!fault)
		fault = check_modes(options);
	if (options->flags & HANTAB_DESTROY_AT_ONCE)
		options->flags |= HANTAB_NO_THREAD;
	if (!fault)
		fault = resolve_value(options);
	if (!fault)
		fault = resolve_widths(options);
	if (!fault)
		fault = resolve_capacity(options);
	return fault ? fault : resolve_heapless(options);
}

/* ---- From the options to a table ---- */

static void copy_name(char *name, const char *given)
{
	if (given)
		memcpy(name, given, strnlen(given, NAME_SIZE - 1));
	text_make_printable(name);
}

/* The race explorer chooses, so as to explore the stacks as well. */
#ifndef MAY_CACHE_SLOTS
#define MAY_CACHE_SLOTS true
#endif

/* A cache pays where a remove frees the slot that the next insert will use. */
static bool wants_slot_cache(const hantab *table)
{
	return MAY_CACHE_SLOTS && !table->rotates && !memory_is_heapless(&table->memory) &&
	       (!table->defers_reuse || table->destroys_at_once);
}

/*
 * Must a dead slot go through a queue before it is reused? Only for a destructor, or for readers of
 * its copy. A reader of a pointer keeps nothing of the slot.
 */
static bool must_defer_reuse(const hantab_options *options)
{
	return options->destructor ||
	       (options->value_size && !(options->flags & HANTAB_DESTROY_AT_ONCE));
}

static enum worker_job choose_worker_job(const hantab_options *options)
{
	if (!must_defer_reuse(options) || (options->flags & HANTAB_NO_THREAD))
		return NO_WORKER;
	if (options->destructor && (options->flags & HANTAB_MANUAL_COLLECT))
		return WORKER_AWAITS_READERS;
	return WORKER_DESTROYS;
}

static uint32_t choose_inserts_per_turn(const hantab_options *options)
{
	if (!options->destructor)
		return choose_worker_job(options) != NO_WORKER ? COPIES_PER_TURN : 0;
	return options->flags & HANTAB_COLLECT_IN_INSERT ? DESTRUCTORS_PER_TURN : 0;
}

static void apply_options(hantab *table, const hantab_options *options)
{
	struct page_format format = page_format_for(options);

	if (options->flags & HANTAB_DEBUG)
		table->report = options->report ? options->report : debug_print;
	table->destroys_at_once = options->flags & HANTAB_DESTROY_AT_ONCE;
	layout_init(&table->layout, options);
	directory_init(&table->directory, &format, &table->layout, (uint32_t)options->max_capacity,
		       !debugging(table) && !table->destroys_at_once && !tsan_is_blind());
	table->value_size = options->value_size;
	table->destructor = options->destructor;
	table->context = options->context;
	table->rotates = layout_wraps(&table->layout);
	table->defers_reuse = must_defer_reuse(options);
	table->worker_job = choose_worker_job(options);
	table->handles_are_chosen = options->flags & HANTAB_CHOSEN_HANDLES;
	if (debugging(table) || table->rotates || poisons_copies(table))
		store_relaxed(&table->detours, DETOUR_ALWAYS);
	table->inserts_per_turn = choose_inserts_per_turn(options);
	table->caches_slots = wants_slot_cache(table) && has_heavy_fence();
	throttle_init(table, options);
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
	store_relaxed(&table->first_avoided, NO_INDEX);
	mutex_init(&table->growth.lock);
	mutex_init(&table->shrink_lock);
	mutex_init(&table->reclaim.lock);
	mutex_init(&table->debug.lock);
	list_init(&table->debug.node);
	return table;
}

void free_table(hantab *table)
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
	msan_note_write(table, sizeof(hantab *));
	fault = options_resolve(&resolved, options, size);
	if (fault) {
		if (resolved.flags & HANTAB_DEBUG)
			debug_report_options(&resolved, fault);
		return HANTAB_EINVAL;
	}
	if (!rcu_is_usable())
		return HANTAB_ENOSYS;
	if (resolved.destructor && choose_worker_job(&resolved) != NO_WORKER)
		exit_watch();
	created = allocate_table(&resolved);
	if (!created)
		return HANTAB_ENOMEM;
	if (grow_to(created, resolved.initial_capacity) != HANTAB_OK ||
	    !worker_add_table(created, resolved.flags & HANTAB_OWN_THREAD)) {
		free_table(created);
		return HANTAB_ENOMEM;
	}
	if (debugging(created) && !(resolved.flags & HANTAB_NO_THREAD))
		watchdog_add_table(created);
	*table = created;
	return HANTAB_OK;
}
