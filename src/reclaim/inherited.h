/* What a forked child does with the values that were removed or replaced in its parent. */
#ifndef HANTAB_INHERITED_H
#define HANTAB_INHERITED_H

#include "../sys/base.h"

/* For the child's fork handler, and a table that has a worker. False if it inherited none. */
INTERNAL bool inherited_take_over(hantab *table);

#endif
