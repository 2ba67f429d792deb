#include "soak.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	DEADLINE_SECONDS = 600 /* for each scenario, so that a hang fails */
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
	.flood_milliseconds = 1500,
	.idle_milliseconds = 300,
	.idle_tables = 10000,
	.live_threads = 500,
	.brief_threads = 5000,
};

#define COUNTED .options.destructor = count_destruction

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
	{ "flood-2us", soak_flood, { .destructor_nanoseconds = 2000 } },
	{ "flood-100us", soak_flood, { .destructor_nanoseconds = 100000 } },
	{ "flood-50ms", soak_flood, { .destructor_nanoseconds = 50 * NS_PER_MS } },
};

/* A process of its own, so that no scenario can use what another has left in the allocator. */
static bool passes(const struct scenario *scenario, const struct sizes *sizes)
{
	int status;

	printf("%s\n", scenario->name);
	pid_t child = fork();

	require(child >= 0);
	if (child == 0) {
		alarm(DEADLINE_SECONDS);
		scenario->run(sizes, &scenario->variant);
		exit(any_limit_passed() ? EXIT_FAILURE : EXIT_SUCCESS);
	}
	require(waitpid(child, &status, 0) == child);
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
