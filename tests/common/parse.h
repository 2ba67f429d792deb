/* Numbers on a command line: decimal digits, with no sign or space before them. */
#ifndef COMMON_PARSE_H
#define COMMON_PARSE_H

#include <ctype.h>
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/* Returns the text after the number, or NULL if the text starts with no number in that range. */
static inline const char *parse_leading_number(const char *text, uint64_t least, uint64_t most,
					       uint64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, 10);
	if (!isdigit((unsigned char)*text) || errno || *number < least || *number > most)
		return NULL;
	return end;
}

/* False unless the whole text is a number in that range. */
static inline bool parse_number(const char *text, uint64_t least, uint64_t most, uint64_t *number)
{
	const char *rest = parse_leading_number(text, least, most, number);

	return rest && !*rest;
}

#endif
