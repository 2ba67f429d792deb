/* Sleeping until reclaiming has reached some point, and helping where no worker does it. */
#ifndef HANTAB_WAIT_H
#define HANTAB_WAIT_H

#include "../sys/base.h"

enum outlook {
	OUTLOOK_DONE,
	OUTLOOK_HELD,	   /* nothing can happen until a hold ends */
	OUTLOOK_UNDER_WAY, /* it needs only readers to leave and destructors to run */
	OUTLOOK_IMMINENT   /* another call is about to finish it, but will signal nothing */
};

typedef enum outlook look_function(const hantab *table, hantab_handle handle);

/* Is the entry of this handle DEAD? */
INTERNAL look_function look_at_entry;
/* Does this handle keep its slot from being claimed, by being DEAD or by a claim of its own? */
INTERNAL look_function look_at_slot;
/* Is any value uncollected? It ignores the handle. */
INTERNAL look_function look_at_table;

/* For a timeout of zero it is zero, which makes wait_until_done only look. */
INTERNAL uint64_t deadline_after(uint64_t timeout);

/* False if the deadline came first. Unless that is zero, the caller may wait for readers. */
INTERNAL bool wait_until_done(hantab *table, look_function *look, hantab_handle handle,
			      uint64_t deadline);

#endif
