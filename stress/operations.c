/* What a worker may do next. Waits for readers are rare, or they would take all the time. */
#include "stress.h"

static bool stores_pointers(const struct round *round)
{
	return !stores_copies(round);
}

static bool allows_clear(const struct round *round)
{
	return round->clears;
}

static bool issues_handles(const struct round *round)
{
	return !chooses_handles(round);
}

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
	{ .name = "share", .weight = 150, .run = stress_share },
	{ .name = "reserve", .weight = 5, .run = stress_reserve },
	{ .name = "shrink", .weight = 3, .run = stress_shrink },
	{ .name = "inspect", .weight = 50, .run = stress_inspect },
	{ .name = "collect", .weight = 1, .run = stress_collect },
	{ .name = "deadlock", .weight = 20, .run = stress_deadlock },
	{ .name = "insert-many",
	  .weight = 100,
	  .run = stress_insert_many,
	  .suits = issues_handles },
	{ .name = "get-many", .weight = 50, .run = stress_get_many },
	{ .name = "walk", .weight = 3, .run = stress_walk },
	{ .name = "scan", .weight = 3, .run = stress_scan },
	{ .name = "ranges", .weight = 3, .run = stress_ranges },
	{ .name = "clear", .weight = 5, .run = stress_clear, .suits = allows_clear },
	{ .name = "prepare", .weight = 400, .run = stress_prepare },
	{ .name = "replace", .weight = 400, .run = stress_replace, .suits = stores_pointers },
	{ .name = "take", .weight = 2, .run = stress_take },
	{ .name = "detach", .weight = 200, .run = stress_detach },
	{ .name = "modify", .weight = 600, .run = stress_modify },
	{ .name = "modify-many", .weight = 400, .run = stress_modify_many },
	{ .name = "copy-out", .weight = 400, .run = stress_copy_out },
	{ .name = "own", .weight = 150, .run = stress_own },
	{ .name = "key-modify", .weight = 150, .run = stress_key_modify },
	{ .name = "key-remove", .weight = 100, .run = stress_key_remove },
	{ .name = "key-take", .weight = 2, .run = stress_key_take },
	{ .name = "poll", .weight = 50, .run = stress_poll },
	{ .name = "describe", .weight = 20, .run = stress_describe },
	{ .name = "wait", .weight = 1, .run = stress_wait, .suits = allows_wait },
	{ .name = "wait-briefly", .weight = 50, .run = stress_wait_briefly, .suits = allows_wait },
	{ .name = "wait-all", .weight = 2, .run = stress_wait_all },
	{ .name = "references", .weight = 3, .run = stress_describe_references },
	{ .name = "readers", .weight = 20, .run = stress_describe_readers },
	{ .name = "latest", .weight = 100, .run = stress_latest },
	{ .name = "insert-wait",
	  .weight = 20,
	  .run = stress_insert_waiting,
	  .suits = chooses_handles },
	{ .name = "set-latest", .weight = 200, .run = stress_set_latest, .suits = chooses_handles },
};
const size_t operation_count = LENGTH(operations);

_Static_assert(LENGTH(operations) <= MAX_OPERATIONS, "raise MAX_OPERATIONS");
