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
