/* From what the caller asked for to a complete and consistent set of options. */
#ifndef HANTAB_OPTIONS_H
#define HANTAB_OPTIONS_H

#include "../sys/base.h"

/* Fills in every default. Returns NULL, or what is wrong, beginning with the field's name. */
INTERNAL const char *options_resolve(hantab_options *options, const hantab_options *given,
				     size_t size);

#endif
