/*
 * Debug mode's report of a stalled reader. It needs a thread of its own, because every thread that
 * could notice the stall is asleep in it. That thread runs while there are tables to report to.
 */
#ifndef HANTAB_WATCHDOG_H
#define HANTAB_WATCHDOG_H

#include "../sys/base.h"

/* If no thread can be started, the table works all the same, without these reports. */
INTERNAL void watchdog_add_table(hantab *table);
/* For any table that is debugging, whether or not it was added. */
INTERNAL void watchdog_remove_table(hantab *table);

/* A forked child has no such thread until it calls this. */
INTERNAL void watchdog_resume(void);
INTERNAL void watchdog_after_fork_in_child(void);

#endif
