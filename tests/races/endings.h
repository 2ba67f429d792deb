/*
 * Counts the different ways in which a race ends, by what is in memory and in the history. It makes
 * no use of trails, so it can tell if pruning has lost one.
 */
#ifndef RACES_ENDINGS_H
#define RACES_ENDINGS_H

#include <stdint.h>

void endings_forget(void);
/* Once the racers have ended. */
void endings_note(void);
uint64_t endings_count(void);

#endif
