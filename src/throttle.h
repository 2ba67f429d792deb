/*
 * Many removers can outrun the one thread that runs destructors. The push back comes where an
 * insert has left the fast path anyway: before it grows a table that is far behind.
 */
#ifndef HANTAB_THROTTLE_H
#define HANTAB_THROTTLE_H

#include "table.h"

enum throttle {
	THROTTLE_OFF,	 /* grow as usual */
	THROTTLE_PAUSED, /* look for a slot again */
	THROTTLE_SPENT	 /* this insert has paused enough: grow by just what it needs */
};

/* *deadline is zero at the start of each call. */
INTERNAL enum throttle throttle_growth(hantab *table, uint64_t *deadline);

#endif
