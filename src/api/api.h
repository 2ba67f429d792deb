/* What one family of calls uses of another. */
#ifndef HANTAB_API_H
#define HANTAB_API_H

#include "../core/entry.h"

/* ---- create.c, exit.c ---- */

INTERNAL void free_table(hantab *table);
/* For a thread that creates a table. It may allocate, and take the dynamic linker's lock. */
INTERNAL void exit_watch(void);

/* ---- insert.c ---- */

/* Makes a prepared entry in a FREE slot that the caller owns, and fills in a zeroed reference. */
INTERNAL void insert_pending(hantab *table, const struct entry *entry, hantab_ref *ref,
			     const void *caller);

/* ---- inspect.c: the text that debug mode's reports share with the describe calls ---- */

#define TEXT_OF_HOGGED_LOCK \
	"its destructors stop whenever a writer pauses: does that writer hold a lock that they need?"

/* Put together piece by piece, in a caller's buffer, by snprintf's rules. */
struct text {
	char *buffer;
	size_t size;
	int length; /* of the whole text, of which the buffer may have only the start */
};

/* The buffer may be null. */
INTERNAL struct text text_begin(char *buffer, size_t size);
INTERNAL void text_add(struct text *text, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Replaces control characters, so that a name from outside stays within one line. */
INTERNAL void text_make_printable(char *name);

/* Adds each thread that has held up a grace period for 100 ms, with the ending after it. */
INTERNAL void text_add_stalled_readers(struct text *text, const char *ending);
/* Adds the table's destructor that has been running for this long, if any, after the beginning. */
INTERNAL bool text_add_blocked_destructor(struct text *text, const char *beginning,
					  const hantab *table, uint64_t shortest);
/* Adds "handle 0x...: 2 references, removed" for the entry in this state. */
INTERNAL void text_add_holds(struct text *text, hantab_handle handle, uint64_t state);

/* ---- remove.c ---- */

/* Inside a section. Removes a live entry, or cancels a prepared one. */
INTERNAL hantab_status remove_entry(hantab *table, const struct entry *entry, enum access access,
				    const void *caller, bool *was_live);

/*
 * Removes the walk's first live entry that is open to this access, and moves the walk past it.
 * Cancels the prepared entries on the way. False if there was none.
 */
INTERNAL bool remove_next(hantab *table, struct walk *walk, enum access access, const void *caller);

/* ---- wait.c ---- */

/* A timeout of zero gives a deadline of zero, with which a wait only looks. */
INTERNAL uint64_t deadline_after(uint64_t timeout);

/*
 * Until the slot is neither DEAD nor claimed under this handle. False if the deadline came first.
 * Unless the deadline is zero, grace_may_wait must be true.
 */
INTERNAL bool wait_for_slot(hantab *table, hantab_handle handle, uint64_t deadline);

#endif
