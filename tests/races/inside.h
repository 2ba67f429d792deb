/* Which thread has which stripe. No public call shows that, or sets it without a side effect. */
#ifndef RACES_INSIDE_H
#define RACES_INSIDE_H

#include <hantab.h>

/* As a thread's first write does. Returns whether the thread owns its stripe. */
bool claim_stripe(hantab *table);

/* Keeps a thread number from being given out, which saves a thread to hold it. */
bool withhold_number(uint32_t number);
void offer_number(uint32_t number);

#endif
