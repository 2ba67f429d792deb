/*
 * Backpressure. Many writers can outrun the one thread that runs destructors, so the calls that
 * would make a long backlog take more memory first pause for that thread: a replace, and an insert
 * that is about to grow the table.
 */
#ifndef HANTAB_THROTTLE_H
#define HANTAB_THROTTLE_H

#include "../sys/base.h"

/* The options have been resolved. */
INTERNAL void throttle_init(hantab *table, const hantab_options *options);

/* Has the backlog reached its limit, and could a pause shorten it? */
INTERNAL bool throttle_is_far_behind(hantab *table);

/* Pauses briefly, unless this call has paused enough. *deadline is zero at the start of a call. */
INTERNAL bool throttle_pause(hantab *table, uint64_t *deadline);

/* Before a replace: pauses while the table is far behind, within throttle_pause's limit. */
INTERNAL void throttle_replace(hantab *table);

#endif
