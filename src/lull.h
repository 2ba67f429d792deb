/*
 * Choosing a good moment for a grace period. It affects speed only.
 *
 * A busy writer is inside a section most of the time. When the library's thread has taken its
 * processor it cannot leave, and liburcu would sleep for 10 ms behind it. So the thread looks at
 * the writers first, and if one is stuck, lets it run for a moment.
 */
#ifndef HANTAB_LULL_H
#define HANTAB_LULL_H

#include "internal.h"

/* The calling thread has this number, which is below UNIQUE_THREAD_NUMBERS. */
INTERNAL void lull_watch_writer(uint32_t number);

/* Gives up after about a millisecond. */
INTERNAL void lull_await(void);

#endif
