/*
 * The library's ASSERT, for the explorer. A condition reads the latest values and is no step of a
 * schedule, so it neither multiplies the schedules nor keeps a later load from being stale.
 */
#ifndef RACES_ASSERTIONS_H
#define RACES_ASSERTIONS_H

#include <stdbool.h>

#define HANTAB_CHECKED
#define ASSERT(condition) (assertion_begin(), assertion_end(condition, #condition))

void assertion_begin(void);
void assertion_end(bool holds, const char *condition);

#endif
