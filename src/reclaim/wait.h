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

/* Says how near a wait is to its goal. */
typedef enum outlook look_function(const hantab *table, hantab_handle handle);

/* Done once the entry of this handle is not DEAD. */
INTERNAL look_function look_at_entry;
/* Done once the slot is neither DEAD nor claimed under this handle. */
INTERNAL look_function look_at_slot;
/* Done once no value is uncollected. It ignores the handle. */
INTERNAL look_function look_at_table;

/* A timeout of zero gives a deadline of zero, with which wait_until_done only looks. */
INTERNAL uint64_t deadline_after(uint64_t timeout);

/* False if the deadline came first. Unless the deadline is zero, grace_may_wait must be true. */
INTERNAL bool wait_until_done(hantab *table, look_function *look, hantab_handle handle,
			      uint64_t deadline);

/* The grace period after which no reader can see a value that had no destructor. Zero if none. */
INTERNAL uint64_t target_of_forgotten(hantab *table);

#endif
