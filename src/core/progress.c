#include "progress.h"

#define RELEASE_EVENTS 256U

struct event *progress_of_release(const hantab *table, uint32_t index)
{
	static struct event events[RELEASE_EVENTS];

	return &events[((uintptr_t)table / CACHE_LINE + index) % RELEASE_EVENTS];
}
