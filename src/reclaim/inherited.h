/* What a forked child does with the values that were removed or replaced in its parent. */
#ifndef HANTAB_INHERITED_H
#define HANTAB_INHERITED_H

#include "../sys/base.h"

/* For the child's fork handler, and a table that has a worker. False if it inherited none. */
INTERNAL bool inherited_take_over(hantab *table);

/* With HANTAB_DESTROY_AT_ONCE, a child frees the slots whose destructors the fork has cut short. */
INTERNAL void inherited_watch(hantab *table);
INTERNAL void inherited_forget(hantab *table);
INTERNAL void inherited_after_fork_in_child(void);

#endif
