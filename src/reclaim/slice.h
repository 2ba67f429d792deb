/* What may cut a drain short. */
#ifndef HANTAB_SLICE_H
#define HANTAB_SLICE_H

#include "../sys/base.h"
#include "../sys/event.h"
#include "../sys/os.h"

/* What a drain does about stripes whose destructors inserts are running. See collector.h. */
enum sharing {
	WAIT_FOR_INSERTS,
	SKIP_IF_BUSY,
	SKIP_IF_SERVED /* also those that have inserts enough to keep up */
};

struct slice {
	uint64_t deadline; /* the destructor that is running then always finishes */
	/* If set, the deadline counts only once this event has changed. That saves clock reads. */
	const struct event *event;
	uint32_t seen;
	enum sharing sharing;
	bool is_over;
};

#define UNLIMITED_SLICE (&(struct slice){ .deadline = NO_DEADLINE })

/* Call this after each destructor. */
HOT_PATH bool slice_has_ended(struct slice *slice)
{
	if (slice->deadline == NO_DEADLINE ||
	    (slice->event && likely(!event_has_changed(slice->event, slice->seen))))
		return false;
	return slice->is_over = os_now() >= slice->deadline;
}

#endif
