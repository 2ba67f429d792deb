#include "options.h"

#include <string.h>

static const char *copy_known_fields(hantab_options *options, const void *given, size_t size)
{
	memset(options, 0, sizeof *options);
	if (!given)
		return NULL;
	if (size % sizeof(void *) != 0)
		return "size: ends inside a field";
	memcpy(options, given, (size_t)min_u64(size, sizeof *options));
	for (size_t i = sizeof *options; i < size; i++) {
		if (((const unsigned char *)given)[i])
			return "size: a field is set that this release does not know";
	}
	return NULL;
}

const char *options_resolve(hantab_options *options, const hantab_options *given, size_t size)
{
	const char *fault = copy_known_fields(options, given, size);

	if (fault)
		return fault;
	if (options->value_size || options->value_align || options->flags || options->reuse ||
	    options->index_bits || options->generation_bits || options->tag_bits || options->tag ||
	    options->memory || options->memory_size || options->allocate || options->deallocate)
		return "a field is set that this release does not support";
	options->index_bits = 32;
	options->generation_bits = 32;
	if (options->first_generation > UINT32_MAX)
		return "first_generation: does not fit in the generation bits";
	if (options->max_capacity > NO_INDEX)
		return "max_capacity: more than the index bits can address";
	if (!options->max_capacity)
		options->max_capacity = NO_INDEX;
	if (options->initial_capacity > options->max_capacity)
		return "initial_capacity: more than the table can hold";
	return NULL;
}
