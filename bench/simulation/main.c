/*
 * Counts how the library uses caches on simulated processors: see docs/testing.md.
 *
 * Given the start of a workload's name, it runs only those, and prints the code behind the counts
 * for the most processors, as addresses for addr2line -i.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../../tests/common/children.h"
#include "machine.h"
#include "workloads.h"

#define SIZES 4
/* A count is flat if it stays within this factor of that on two processors, plus the slack. */
#define FLAT_FACTOR 1.25
#define FLAT_SLACK 0.25
/* A move takes about 100 ns, so one line can make this many in a round with no queue. */
#define BUSIEST_SLACK 2.0
#define MOST_SECONDS 120

static const unsigned sizes[SIZES] = { 2, 16, 64, 256 };

struct result {
	double moves;	/* for each operation */
	double lines;	/* likewise */
	double busiest; /* one line's moves, for an operation on every processor */
};

static struct result measure(const struct workload *workload, unsigned processors, bool explains)
{
	const uint64_t *done;
	uint64_t operations;
	struct counts counts;

	caches_init();
	done = workload_start(workload, processors);
	system_run(workload->warm_up);
	operations = *done;
	caches_begin_counting();
	system_run(workload->rounds);
	operations = *done - operations;
	counts = caches_counts();
	if (operations == 0 || counts.lines < operations)
		fail("nothing was counted");
	if (explains)
		caches_print_sites(operations);
	return (struct result){ (double)counts.moves / (double)operations,
				(double)counts.lines / (double)operations,
				(double)counts.busiest * processors / (double)operations };
}

/* The library counts the processors once for a process, and its threads never end here. */
static void measure_in_child(const struct workload *workload, unsigned processors, bool explains,
			     struct result *result)
{
	pid_t child;

	fflush(stdout);
	child = fork();
	if (child == 0) {
		alarm(MOST_SECONDS);
		*result = measure(workload, processors, explains);
		fflush(stdout);
		_exit(EXIT_SUCCESS);
	}
	if (wait_for_child(child) != 0)
		fail("%s did not finish on %u processors", workload->name, processors);
}

static bool has_grown(double first, double later, double slack)
{
	return later > first * FLAT_FACTOR + slack;
}

static unsigned growing_measures(const struct result *results)
{
	unsigned measures = 0;

	for (int i = 1; i < SIZES; i++) {
		measures |= has_grown(results[0].moves, results[i].moves, FLAT_SLACK) ? MOVES : 0;
		measures |= has_grown(results[0].lines, results[i].lines, FLAT_SLACK) ? LINES : 0;
		measures |= has_grown(results[0].busiest, results[i].busiest, BUSIEST_SLACK)
				    ? BUSIEST
				    : 0;
	}
	return measures;
}

static void print_measures(const char *before, unsigned measures, const char *after)
{
	if (measures)
		printf("    %s%s%s%s: %s\n", before, measures & MOVES ? " [moved]" : "",
		       measures & LINES ? " [touched]" : "", measures & BUSIEST ? " [busiest]" : "",
		       after);
}

static bool report(const struct workload *workload, const struct result *results)
{
	unsigned grown = growing_measures(results);
	bool is_planted = workload == &workloads[0];
	bool is_seen = grown & BUSIEST;

	printf("%-25s", workload->name);
	for (int i = 0; i < SIZES; i++)
		printf(" %6.2f", results[i].moves);
	for (int i = 0; i < SIZES; i++)
		printf(" %6.1f", results[i].lines);
	for (int i = 0; i < SIZES; i++)
		printf(" %6.2f", results[i].busiest);
	putchar('\n');
	print_measures("grows", grown & workload->grows, workload->cause);
	print_measures("FAILED", grown & ~workload->grows, "it grows with the processors");
	if (!is_planted) {
		print_measures("flat", workload->grows & ~grown, "its exception can go");
		return !(grown & ~workload->grows);
	}
	/* Each operation must take the counter's line from the processor before. */
	for (int i = 0; i < SIZES; i++)
		is_seen &= results[i].moves >= 1;
	if (!is_seen)
		puts("    FAILED: the planted counter was not seen");
	return is_seen && !(grown & ~workload->grows);
}

int main(int argc, char **argv)
{
	struct result *results = mmap(NULL, SIZES * sizeof *results, PROT_READ | PROT_WRITE,
				      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	const char *prefix = argc > 1 ? argv[1] : "";
	bool has_passed = true;
	bool has_run = false;

	if (results == MAP_FAILED)
		fail("out of memory");
	if (argc > 2)
		fail("usage: simulate [START-OF-A-WORKLOAD'S-NAME]");
	printf("%-25s%28s%28s%28s\n%-25s", "Simulated cache lines", "moved, per operation",
	       "touched, per operation", "busiest's moves, per round", "processors");
	for (int i = 0; i < 3 * SIZES; i++)
		printf(" %6u", sizes[i % SIZES]);
	putchar('\n');
	for (const struct workload *workload = workloads; workload->name; workload++) {
		if (strncmp(workload->name, prefix, strlen(prefix)) != 0)
			continue;
		for (int i = 0; i < SIZES; i++)
			measure_in_child(workload, sizes[i], argc > 1 && i == SIZES - 1,
					 &results[i]);
		has_passed &= report(workload, results);
		has_run = true;
	}
	fflush(stdout);
	if (!has_run)
		fail("no workload's name starts so");
	return has_passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
