/* The steps that destroying a table and closing one have in common. */
#ifndef HANTAB_LIFECYCLE_H
#define HANTAB_LIFECYCLE_H

#include "../sys/base.h"

INTERNAL bool ending_table_would_deadlock(const hantab *table);
/* Takes the table from the library's threads, and unlocks its reclaim lock. */
INTERNAL void stop_serving(hantab *table);
INTERNAL void free_table(hantab *table);

#endif
