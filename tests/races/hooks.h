/* What the explorer puts in the place of some of the library's macros. */
#ifndef RACES_HOOKS_H
#define RACES_HOOKS_H

#include <stdbool.h>

#include "urcu.h"

#define HANTAB_CHECKED

/*
 * A condition reads the latest values and is no step of a schedule, so it neither multiplies the
 * schedules nor keeps a later load from being stale.
 */
#define ASSERT(condition) (assertion_begin(), assertion_end(condition, #condition))

void assertion_begin(void);
void assertion_end(bool holds, const char *condition);

#define MAY_CACHE_SLOTS scenario_caches_slots
extern bool scenario_caches_slots;

#define MAY_LIST_READERS (scenario_grace != BY_LIBURCU)
#define STORES_STAY_IN_ORDER (scenario_grace == BY_POLL_ON_X86)
#define SLOW_READERS (scenario_grace == BY_POLL_THEN_LIBURCU ? 0 : UINT64_MAX / 2)
#define LOWEST_NUMBERED_COUNT (~0UL)

#endif
