/*
 * libhantab beside its peers. A machine's speed drifts, so each round gives every contender one
 * short turn, and ratios are taken within a round.
 *
 * To add a table: a file in contenders/, and a line in contenders.c. To add a workload: a line in
 * workloads.c, and perhaps a loop in contenders/loops.h. To add a target: a line in targets.c.
 */
#include "contenders.h"
#include "isolation.h"
#include "losses.h"
#include "plan.h"
#include "report.h"
#include "system.h"
#include "targets.h"

static void run_rounds(struct results *results, const struct workload *workload)
{
	unsigned rounds = results->series->rounds;

	for (unsigned round = 0; round < rounds; round++) {
		report_progress(workload, round, rounds);
		for (size_t turn = 0; turn < results->count; turn++) {
			/* Back and forth, so that nobody always follows the same contender. */
			struct series *series =
				&results->series[round % 2 ? results->count - 1 - turn : turn];

			if (round >= series->rounds)
				continue;
			series->trial.seed = round;
			series->samples[round] = workload->isolated
							 ? measure_in_child(&series->trial)
							 : workload->measure(&series->trial);
		}
	}
	report_progress(workload, rounds, rounds);
}

static void run_workload(struct results *all, const struct workload *workload,
			 const struct options *options)
{
	struct results part = { &all->series[all->count], 0 };

	plan(&part, workload, options);
	if (part.count == 0) {
		printf("\n%s: skipped, for want of memory, threads or entries\n", workload->name);
		return;
	}
	run_rounds(&part, workload);
	if (options->verify_only)
		printf("%s: correct in %zu trials\n", workload->name, part.count);
	else
		report_workload(&part);
	all->count += part.count;
}

/* Before the run, so that a bad path does not waste it. */
static FILE *open_output(const char *path)
{
	FILE *file = path ? fopen(path, "we") : NULL;

	if (path && !file)
		fail("cannot write %s: %m", path);
	return file;
}

static void write_csv(FILE *file, const char *path, const struct results *results)
{
	if (!file)
		return;
	report_csv(file, results);
	if (ferror(file) || fclose(file) != 0)
		fail("cannot write %s: %m", path);
}

int main(int argc, char **argv)
{
	struct options options = options_parse(argc, argv);
	size_t most_series = workload_count * contender_count * options.thread_counts;
	struct results all = { allocate_lines(most_series, sizeof(struct series)), 0 };
	FILE *csv = open_output(options.csv);

	setvbuf(stdout, NULL, _IOLBF, 0);
	if (!options.verify_only)
		report_legend(&options);
	for (size_t i = 0; i < workload_count; i++)
		if (is_selected(options.workloads, workloads[i].name))
			run_workload(&all, &workloads[i], &options);
	if (!options.verify_only) {
		report_targets(&all);
		report_losses(&all);
	}
	write_csv(csv, options.csv, &all);
	if (!options.verify_only && options.csv)
		printf("\nEvery sample is in %s\n", options.csv);
	free(all.series);
	return EXIT_SUCCESS;
}
