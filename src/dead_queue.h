/* A stripe's queues of rows, for whoever holds the table's reclaim lock. */
#ifndef HANTAB_DEAD_QUEUE_H
#define HANTAB_DEAD_QUEUE_H

#include "table.h"

/* Empties the stripe's stack of rows into a queue. Was there anything on it? */
INTERNAL bool dead_queue_gather(const hantab *table, struct stripe *stripe, enum stage stage);

/* Queues the dead slots of a row that is on no stack. */
INTERNAL void dead_queue_adopt(const hantab *table, struct stripe *stripe, uint32_t start);

/* From waiting to ready. */
INTERNAL void dead_queue_promote(const hantab *table, struct stripe *stripe);

static inline bool dead_queue_has_ready(const struct stripe *stripe)
{
	return stripe->in_hand.slots || stripe->queues[STAGE_READY].first != NO_INDEX;
}

/* For a stripe that has some ready. The caller holds off fork. */
INTERNAL void dead_queue_fill_hand(const hantab *table, struct stripe *stripe);

#endif
