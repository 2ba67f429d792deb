/*
 * A model of liburcu-bp, down to the counter that the inline sections write.
 *
 * It gives a grace period's ordering and no more. A section that began before a wait ends before
 * the wait returns; a later one sees all that preceded the wait. Sections do not order each other.
 */
#ifndef RACES_URCU_H
#define RACES_URCU_H

#include <stdbool.h>

void urcu_reset(void);

/* Is this the calling thread's counter, or the period that it starts from? */
bool urcu_owns(const void *address);
void urcu_set_counter(unsigned long count, const void *site);

#endif
