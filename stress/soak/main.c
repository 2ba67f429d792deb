#include "soak.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../tests/common/children.h"

enum {
	DEADLINE_SECONDS = 600, /* for each scenario, so that a hang fails */
	DEFAULT_LIMIT = 65536,	/* of a backlog */
	/* Writers stop pausing while a preempted one stalls the grace period, as in a crowd. */
	CROWD_LEVEL = 8 * DEFAULT_LIMIT,
	SMALL_LIMIT = 100,
	BIG_OBJECTS_LEVEL = 200,
	COPIES_LIMIT = (32 << 20) / COPY_SIZE
};

static const struct sizes full = {
	.shrink_entries = 4000000,
	.footprint_entries = 10000000,
	.never_reused_entries = 100000000,
	.flood_milliseconds = 60000,
	.idle_milliseconds = 5000,
	.idle_tables = 10000,
	.live_threads = 5000,
	.brief_threads = 100000,
};

static const struct sizes quick = {
	.shrink_entries = 1000000,
	.footprint_entries = 1000000,
	.never_reused_entries = 4000000,
	.flood_milliseconds = 1000,
	.idle_milliseconds = 300,
	.idle_tables = 10000,
	.live_threads = 500,
	.brief_threads = 5000,
};

#define COUNTED .options.destructor = count_in_context, .options.context = (void *)&values_destroyed
#define FLOOD(threads, microseconds, level_, mebibytes)                              \
	.flooders = (threads), .destructor_nanoseconds = NS_PER_US * (microseconds), \
	.level = (level_), .most_mebibytes = (mebibytes)

static const struct scenario {
	const char *name;
	scenario_function *run;
	struct variant variant;
} scenarios[] = {
	{ .name = "shrink", .run = soak_shrink },
	{ "shrink-destructor", soak_shrink, { COUNTED } },
	{ "shrink-values", soak_shrink, { .options.value_size = sizeof(uintptr_t) } },
	{ "shrink-narrow", soak_shrink, { .options = { .index_bits = 24, .generation_bits = 8 } } },
	{ "never-reused", soak_never_reused, { .options.reuse = HANTAB_REUSE_NEVER } },
	{ .name = "footprint", .run = soak_footprint },
	{ "footprint-destructor", soak_footprint, { COUNTED } },
	{ "idle-tables", soak_idle_tables, { COUNTED } },
	{ "live-threads", soak_live_threads, { COUNTED } },
	{ .name = "brief-threads", .run = soak_brief_threads },
	{ "flood-2us", soak_removes, { FLOOD(4, 2, DEFAULT_LIMIT, 32) } },
	{ "flood-100us", soak_removes, { FLOOD(4, 100, DEFAULT_LIMIT, 32) } },
	{ "flood-50ms", soak_removes, { FLOOD(4, 50000, DEFAULT_LIMIT, 32) } },
	{ "flood-copies",
	  soak_removes,
	  { FLOOD(4, 500, COPIES_LIMIT, 128), .options.value_size = COPY_SIZE } },
	{ "flood-small-limit",
	  soak_removes,
	  { FLOOD(4, 100, SMALL_LIMIT, 32), .options.backlog_limit = SMALL_LIMIT } },
	{ "flood-big",
	  soak_removes,
	  { FLOOD(1, 200, BIG_OBJECTS_LEVEL, 256), .holds_big_objects = true } },
	{ "flood-big-after-peak",
	  soak_removes,
	  { FLOOD(1, 200, BIG_OBJECTS_LEVEL, 256), .holds_big_objects = true,
	    .earlier_entries = 20000, .options.backlog_limit = 16 } },
	{ "flood-big-beside-blocked",
	  soak_removes_beside_blocked_table,
	  { FLOOD(1, 0, BIG_OBJECTS_LEVEL, 512), .holds_big_objects = true } },
	{ "flood-sections", soak_removes_in_sections, { FLOOD(4, 2, CROWD_LEVEL, 32) } },
	{ "flood-crowd", soak_removes, { FLOOD(64, 2, DEFAULT_LIMIT, 64) } },
	{ "flood-mixed", soak_removes, { FLOOD(4, 30000, DEFAULT_LIMIT, 32), .slow_every = 2 } },
	{ "flood-mixed-rarely",
	  soak_removes,
	  { FLOOD(4, 30000, DEFAULT_LIMIT, 32), .slow_every = 1000 } },
	{ "flood-bounded",
	  soak_removes,
	  { FLOOD(4, 100, DEFAULT_LIMIT, 32), .options.max_capacity = 1 << 24 } },
	{ "flood-wrap",
	  soak_removes_after_clear,
	  { FLOOD(1, 20, CLEARED_ENTRIES, 32), .options.reuse = HANTAB_REUSE_WRAP } },
	{ "flood-replace-crowd", soak_replaces, { FLOOD(16, 0, CROWD_LEVEL, 128) } },
	{ "flood-replace-100us", soak_replaces, { FLOOD(4, 100, DEFAULT_LIMIT, 32) } },
	{ "flood-replace-collect",
	  soak_replaces_and_collects,
	  { FLOOD(1, 0, SMALL_LIMIT, 32), .options.flags = HANTAB_NO_THREAD } },
	{ "flood-replace-hand-over-hand",
	  soak_replaces_hand_over_hand,
	  { FLOOD(2, 0, DEFAULT_LIMIT, 128) } },
	{ .name = "lock-clear", .run = soak_clear_under_lock },
	{ .name = "lock-inserts", .run = soak_inserts_under_lock },
	{ "waiters-beside-churn", soak_churn_beside_waiters, { COUNTED } },
	{ "waiters-one-by-one", soak_waiters_one_by_one, { COUNTED } },
};

/* A process of its own, so that no scenario can use what another has left in the allocator. */
static bool passes(const struct scenario *scenario, const struct sizes *sizes)
{
	printf("%s\n", scenario->name);
	pid_t child = fork();

	if (child == 0) {
		alarm(DEADLINE_SECONDS);
		scenario->run(sizes, &scenario->variant);
		exit(any_limit_passed() ? EXIT_FAILURE : EXIT_SUCCESS);
	}
	int status = wait_for_child(child);

	if (WIFSIGNALED(status))
		printf("  FAIL: %s\n", strsignal(WTERMSIG(status)));
	return status == 0;
}

int main(int argc, char **argv)
{
	bool is_quick = argc > 1 && strcmp(argv[1], "--quick") == 0;
	const char *prefix = argc > 1 + is_quick ? argv[1 + is_quick] : "";
	unsigned ran = 0;
	unsigned failed = 0;

	setvbuf(stdout, NULL, _IOLBF, 0);
	for (size_t i = 0; i < LENGTH(scenarios) && argc <= 2 + is_quick; i++) {
		if (strncmp(scenarios[i].name, prefix, strlen(prefix)) != 0)
			continue;
		ran++;
		failed += !passes(&scenarios[i], is_quick ? &quick : &full);
	}
	if (!ran) {
		fputs("Usage: soak [--quick] [START OF A SCENARIO'S NAME]\n", stderr);
		for (size_t i = 0; i < LENGTH(scenarios); i++)
			fprintf(stderr, "  %s\n", scenarios[i].name);
		return EXIT_FAILURE;
	}
	printf("%u scenarios, %u failed\n", ran, failed);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
