/* What a worker may do next. Waits for readers are rare, or they would take all the time. */
#include "stress.h"

const struct operation operations[] = {
	{ .name = "get", .weight = 3000, .run = stress_get },
	{ .name = "linger", .weight = 10, .run = stress_linger },
	{ .name = "insert", .weight = 1800, .run = stress_insert },
	{ .name = "remove", .weight = 900, .run = stress_remove },
	{ .name = "cycle", .weight = 900, .run = stress_cycle },
	{ .name = "stale", .weight = 400, .run = stress_stale },
	{ .name = "forge", .weight = 600, .run = stress_forge },
	{ .name = "acquire", .weight = 1200, .run = stress_acquire },
	{ .name = "copy", .weight = 300, .run = stress_copy },
	{ .name = "release", .weight = 800, .run = stress_release },
	{ .name = "reserve", .weight = 5, .run = stress_reserve },
	{ .name = "inspect", .weight = 50, .run = stress_inspect },
	{ .name = "collect", .weight = 1, .run = stress_collect },
	{ .name = "deadlock", .weight = 20, .run = stress_deadlock },
};
const size_t operation_count = LENGTH(operations);

_Static_assert(LENGTH(operations) <= MAX_OPERATIONS, "raise MAX_OPERATIONS");
