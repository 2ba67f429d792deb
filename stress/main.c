/* Runs rounds until the time is up, and reports what they did. */
#include "stress.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
	HANG_SECONDS = 120,
	MIN_TURNS = 8
};

static void report_hang(int signal_number)
{
	static const char message[] = "FAIL: a round hangs\n";
	ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);

	(void)signal_number;
	(void)written;
	abort();
}

static void report(const struct totals *totals, uint64_t rounds)
{
	for (size_t row = 0; row < operation_count; row++)
		printf("  %-12s %12" PRIu64 "\n", operations[row].name, totals->calls[row]);
	printf("  %" PRIu64 " values verified, %" PRIu64 " misses, %" PRIu64 " inserts refused\n",
	       totals->verified, totals->missed, totals->refused);
	printf("PASS: %" PRIu64 " tables, %" PRIu64 " values inserted, %" PRIu64 " destroyed\n",
	       rounds, totals->inserted, totals->destroyed);
}

int main(int argc, char **argv)
{
	struct settings settings = parse_settings(argc, argv);
	struct totals totals = { 0 };
	double deadline = seconds_on(CLOCK_MONOTONIC) + settings.seconds;
	/* However slow the build, long rounds must not keep any kind of table from its turns. */
	double round_seconds = settings.seconds / (double)(MIN_TURNS * configuration_count);
	uint64_t random = settings.seed;
	uint64_t rounds = 0;

	printf("libhantab %s: stress --threads %u --duration %g --seed %" PRIu64 "\n",
	       hantab_version(), settings.threads, settings.seconds, settings.seed);
	fflush(stdout);
	signal(SIGALRM, report_hang);
	do {
		const struct configuration *configuration =
			settings.only ? settings.only
				      : &configurations[rounds % configuration_count];

		name_round(++rounds, configuration->name);
		alarm(HANG_SECONDS);
		run_round(&settings, configuration, next_random(&random),
			  seconds_on(CLOCK_MONOTONIC) + round_seconds, &totals);
	} while (seconds_on(CLOCK_MONOTONIC) < deadline || rounds < configuration_count);
	report(&totals, rounds);
	return EXIT_SUCCESS;
}
