/* From what the caller asked for to a complete and consistent set of options. */
#ifndef HANTAB_OPTIONS_H
#define HANTAB_OPTIONS_H

#include "internal.h"

/* Fills in every default. Returns NULL, or what is wrong, beginning with the field's name. */
INTERNAL const char *options_resolve(hantab_options *options, const hantab_options *given,
				     size_t size);

/* HANTAB_MEMORY_SIZE for these options. */
INTERNAL size_t options_least_memory(const hantab_options *options);

/* Must a dead slot wait for its readers? Otherwise they have all they need: the pointer. */
static inline bool options_defer_reuse(const hantab_options *options)
{
	return options->destructor || options->value_size;
}

#endif
