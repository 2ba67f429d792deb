/* Explores the scenarios, or replays one schedule. */
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "../common/parse.h"
#include "run.h"
#include "trace.h"

#define EXIT_USAGE 2
#define MOST_SCENARIOS 512

/* Preemptions, and stale reads. */
static const struct bounds quick[] = { [SMALL] = { 3, 2 }, [STALE] = { 3, 4 }, [LARGE] = { 2, 1 },
				       [DEEP] = { 2, 2 },  [VAST] = { 1, 1 },  [BRIEF] = { 1, 3 } };
static const struct bounds thorough[] = {
	[SMALL] = { 5, 4 }, [STALE] = { 5, 8 }, [LARGE] = { 3, 3 },
	[DEEP] = { 3, 2 },  [VAST] = { 3, 1 },	[BRIEF] = { 2, 3 }
};

static const char usage[] =
	"Usage: races [OPTION]... [SCENARIO]...\n"
	"Runs each scenario, by default all, through every schedule within its bounds.\n"
	"  --long             use the thorough bounds\n"
	"  --preemptions=N    use this bound instead\n"
	"  --stale-reads=N    and this one, on the stale reads of an execution\n"
	"  --audit            also search without pruning, and compare the ways that each race ends\n"
	"  --fail-fast        stop at the first scenario that fails\n"
	"  --replay=SCHEDULE  run one scenario once, and print each step\n"
	"  --list             print the scenarios' names\n"
	"The exit status is 1 if a scenario failed, and 2 for bad usage.\n";

static struct {
	bool is_thorough, audits, fails_fast, lists;
	int preemptions, stale_reads; /* negative unless given */
	const char *schedule;
} settings = { .preemptions = -1, .stale_reads = -1 };

static void refuse(const char *problem, const char *text)
{
	fprintf(stderr, "races: %s%s; try --help\n", problem, text);
	exit(EXIT_USAGE);
}

static int parse_bound(const char *text)
{
	uint64_t bound;

	if (!parse_number(text, 0, 99, &bound))
		refuse("not a number from 0 to 99: ", text);
	return (int)bound;
}

static void parse_options(int argc, char **argv)
{
	static const struct option options[] = {
		{ "long", no_argument, NULL, 'l' },
		{ "preemptions", required_argument, NULL, 'p' },
		{ "stale-reads", required_argument, NULL, 's' },
		{ "audit", no_argument, NULL, 'a' },
		{ "fail-fast", no_argument, NULL, 'f' },
		{ "replay", required_argument, NULL, 'r' },
		{ "list", no_argument, NULL, 'n' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	int option;

	while ((option = getopt_long(argc, argv, "", options, NULL)) != -1) {
		if (option == '?')
			exit(EXIT_USAGE);
		if (option == 'h') {
			fputs(usage, stdout);
			exit(EXIT_SUCCESS);
		}
		settings.is_thorough |= option == 'l';
		settings.audits |= option == 'a';
		settings.fails_fast |= option == 'f';
		settings.lists |= option == 'n';
		if (option == 'p')
			settings.preemptions = parse_bound(optarg);
		if (option == 's')
			settings.stale_reads = parse_bound(optarg);
		if (option == 'r')
			settings.schedule = optarg;
	}
}

/* All of them, if the name is null. Returns the new count. */
static size_t select_named(const char *name, const struct scenario **selected, size_t count)
{
	static const struct scenario *const groups[] = {
		lookup_races,  reference_races, replace_races,
		prepare_races, modify_races,	allocation_races,
		resize_races,  reclaim_races,	teardown_races,
		wait_races,    cache_races,	collector_races,
		chosen_races,  grace_races,	at_once_races,
		share_races,   close_races,	run_races,
		stripe_races,  controls,	NULL
	};
	size_t before = count;

	for (size_t i = 0; groups[i]; i++) {
		for (const struct scenario *scenario = groups[i]; scenario->name; scenario++) {
			if (count == MOST_SCENARIOS)
				refuse("too many scenarios", "");
			if (!name || strcmp(name, scenario->name) == 0)
				selected[count++] = scenario;
		}
	}
	if (name && count == before)
		refuse("no such scenario: ", name);
	return count;
}

static struct bounds bounds_of(const struct scenario *scenario)
{
	struct bounds bounds = (settings.is_thorough ? thorough : quick)[scenario->extent];

	if (scenario->fault)
		return quick[SMALL];
	if (settings.preemptions >= 0)
		bounds.preemptions = (unsigned)settings.preemptions;
	if (settings.stale_reads >= 0)
		bounds.stale_reads = (unsigned)settings.stale_reads;
	return bounds;
}

static bool replay(const struct scenario *scenario, const char *schedule)
{
	struct outcome outcome;

	run.scenario = scenario;
	trace_start();
	outcome = explore_replay(run_execute, schedule);
	trace_print();
	printf("%s %s: %s\n", outcome.failure ? "FAIL" : "PASS", scenario->name,
	       outcome.failure ? outcome.failure : "this schedule");
	return !outcome.failure;
}

static bool has_fault(const struct scenario *control, struct outcome outcome)
{
	return outcome.failure && strstr(outcome.failure, control->fault);
}

static bool judge_control(const struct scenario *control, struct outcome outcome)
{
	static char schedule[3 * MOST_CHOICES];
	bool is_caught = has_fault(control, outcome);

	if (is_caught && outcome.schedule) {
		snprintf(schedule, sizeof schedule, "%s", outcome.schedule);
		is_caught = has_fault(control, explore_replay(run_execute, schedule));
	}
	printf("%s %-32s its fault was %sfound%s\n", is_caught ? "PASS" : "FAIL", control->name,
	       is_caught ? "" : "not ", outcome.schedule ? " and replayed" : "");
	return is_caught;
}

static bool search(const struct scenario *scenario, const char *program, uint64_t *executions)
{
	struct bounds bounds = bounds_of(scenario);
	bool audits = scenario->fault ? scenario->needs_audit : settings.audits;
	clock_t start = clock();
	struct outcome outcome;

	run.scenario = scenario;
	outcome = (audits ? explore_audit : explore)(run_execute, bounds);
	if (scenario->fault)
		return judge_control(scenario, outcome);
	*executions += outcome.executions;
	if (outcome.failure) {
		printf("FAIL %s: %s\n", scenario->name, outcome.failure);
		if (outcome.schedule)
			printf("To see each step: %s %s --replay=%s\n", program, scenario->name,
			       outcome.schedule);
		return false;
	}
	printf("PASS %-32s %2u preemptions %2u stale reads %9" PRIu64 " %s %6.1f s\n",
	       scenario->name, bounds.preemptions, bounds.stale_reads,
	       audits ? outcome.endings : outcome.executions, audits ? "endings" : "executions",
	       (double)(clock() - start) / CLOCKS_PER_SEC);
	return true;
}

int main(int argc, char **argv)
{
	const struct scenario *selected[MOST_SCENARIOS];
	uint64_t executions = 0;
	size_t failures = 0;
	size_t count = 0;
	size_t done = 0;

	parse_options(argc, argv);
	for (int i = optind; i < argc; i++)
		count = select_named(argv[i], selected, count);
	if (count == 0)
		count = select_named(NULL, selected, 0);
	for (size_t i = 0; settings.lists && i < count; i++)
		puts(selected[i]->name);
	if (settings.lists)
		return EXIT_SUCCESS;
	if (settings.schedule && count != 1)
		refuse("a replay needs one scenario", "");

	setvbuf(stdout, NULL, _IOLBF, 0);
	explore_init();
	if (settings.schedule)
		return replay(selected[0], settings.schedule) ? EXIT_SUCCESS : EXIT_FAILURE;
	while (done < count && !(failures && settings.fails_fast))
		failures += !search(selected[done++], argv[0], &executions);
	printf("%zu scenarios, %" PRIu64 " executions, %zu failed\n", done, executions, failures);
	return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
