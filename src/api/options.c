#include "options.h"

#include <stdlib.h>
#include <string.h>

#include "../core/page.h"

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

const char *options_resolve(hantab_options *options, const hantab_options *given, size_t size)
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
