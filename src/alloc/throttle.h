/*
 * Backpressure: writers are slowed to the pace of the destructors.
 *
 * A table is "paced" while it is BEHIND, because ready values have outlasted a time slice, or
 * OVER_LIMIT, because a grower or a replace found its backlog at the limit. Each new value then
 * owes two destructors, and its writer sleeps until they have run. So the backlog shrinks, and a
 * call waits about as long as if it had run them itself. BEHIND is about ready values only, so that
 * wait is safe inside a section. OVER_LIMIT may be about the caller's own section, and does not
 * apply there.
 *
 * A pause cannot help if a reader has stalled, or a destructor is blocked, perhaps by the very
 * thread that pauses. So it gives up once no destructor has finished for a while, and hands out
 * "passes" that let calls through: four times as many as the last time. Writers then lose a time
 * that is logarithmic in their work.
 *
 * A slow destructor looks the same at first. But it finishes in the middle of a pause, which shows
 * that the pause was not in its way, and later pauses wait longer.
 *
 * Racing writers can overwrite each other's updates, which only moves the end of a pause.
 */
#ifndef HANTAB_THROTTLE_H
#define HANTAB_THROTTLE_H

#include "../core/table.h"

/* A flag that the options get when they are resolved. Callers may not set it. */
#define OPTION_NO_MAX_CAPACITY (UINT32_C(1) << 31)

/* The options have been resolved. */
INTERNAL void throttle_init(hantab *table, const hantab_options *options);

/* ---- For writers ---- */

INTERNAL void throttle_inserts(hantab *table, size_t count);
INTERNAL void throttle_replace(hantab *table);

/*
 * For a call that needs this many slots, and is about to grow the table. Returns the most slots to
 * add, or zero if it has paused and should look again.
 */
INTERNAL size_t throttle_growth(hantab *table, size_t slots, bool may_pause);

/* Do the destructors stop whenever a writer pauses, and go on when it does? */
INTERNAL bool throttle_suspects_a_lock(const hantab *table);

/* ---- For whoever drains ---- */

INTERNAL void throttle_note_drain(hantab *table, bool is_behind);

#endif
