/* Lists of dead slots, for whoever holds the table's reclaim lock. */
#ifndef HANTAB_DEAD_QUEUE_H
#define HANTAB_DEAD_QUEUE_H

#include "table.h"

/* Slots are followed, and go back, in runs this long: one section or contended step for many. */
#define LONGEST_RUN 256U

/* Empties the tail. */
INTERNAL void queue_join(const hantab *table, struct queue *queue, struct queue *tail);

/* Finds up to most slots of a list, and moves *index past them. */
INTERNAL size_t queue_follow(const hantab *table, uint32_t *index, struct claim *found,
			     size_t most);

/* Relinks a stack, so that among neighbouring slots the oldest comes first. */
INTERNAL struct queue queue_of_stack(const hantab *table, uint32_t top);

#endif
