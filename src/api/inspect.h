/*
 * Text that is put together piece by piece, in a caller's buffer, by snprintf's rules. Also the
 * pieces that debug mode's reports share with the describe calls.
 */
#ifndef HANTAB_INSPECT_H
#define HANTAB_INSPECT_H

#include "../sys/base.h"

#define TEXT_OF_HOGGED_LOCK \
	"its destructors stop whenever a writer pauses: does that writer hold a lock that they need?"

struct text {
	char *buffer;
	size_t size;
	size_t length; /* of the whole text, of which the buffer may have only the start */
};

/* The buffer may be null. */
INTERNAL struct text text_begin(char *buffer, size_t size);
INTERNAL void text_add(struct text *text, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* At most INT_MAX. */
INTERNAL int text_length(const struct text *text);

/* Replaces control characters, so that a name from outside stays within one line. */
INTERNAL void text_make_printable(char *name);

/* Adds each thread that has held up a grace period for 100 ms, with the ending after it. */
INTERNAL void text_add_stalled_readers(struct text *text, const char *ending);
/* Adds the table's destructor that has been running for this long, if any, after the beginning. */
INTERNAL bool text_add_blocked_destructor(struct text *text, const char *beginning,
					  const hantab *table, uint64_t shortest);
/* Adds why no pause can help the table, if that is so. */
INTERNAL void text_add_trouble(struct text *text, const hantab *table);
/* Adds "handle 0x...: 2 references, removed" for the entry in this state. */
INTERNAL void text_add_holds(struct text *text, hantab_handle handle, uint64_t state);

#endif
