/*
 * libhantab beside its peers. A machine's speed drifts, so each round gives every contender one
 * short turn, and ratios are taken within a round.
 *
 * To add a table: a file in contenders/, and a line in contenders.c. To add a workload: a line in
 * workloads.c, and perhaps a loop in contenders/loops.h. To add a target: a line in targets.c.
 */
#include "contenders.h"
#include "delay.h"
#include "footprint.h"
#include "report.h"
#include "system.h"
#include "targets.h"
#include "timing.h"

/* Adds an empty series for each contender and thread count. */
static void plan(struct results *results, const struct workload *workload,
		 const struct options *options)
{
	bool timed = workload->quantity == QUANTITY_TIME;
	unsigned rounds = timed ? options->rounds : 1;

	if (workload->most_rounds && rounds > workload->most_rounds)
		rounds = workload->most_rounds;
	for (size_t t = 0; t < (timed ? options->thread_counts : 1); t++) {
		for (size_t c = 0; c < contender_count; c++) {
			const struct contender *contender = contenders[c];

			if (!contender->loops[workload->loop] ||
			    (c > 0 && workload->without_peers) ||
			    (contender->only_churns && workload->loop != LOOP_CHURN) ||
			    (c > 0 && !is_selected(options->contenders, contender->name)))
				continue;
			struct series *series = &results->series[results->count++];

			series->rounds = rounds;
			series->trial = (struct trial){
				.workload = workload,
				.contender = contender,
				.threads = timed ? options->threads[t] : 1,
				.entries = options->entries ? options->entries : workload->entries,
				.nanoseconds = options->milliseconds * UINT64_C(1000000),
			};
		}
	}
}

static struct sample measure(const struct trial *trial)
{
	switch (trial->workload->quantity) {
	case QUANTITY_TIME:
		return measure_time(trial);
	case QUANTITY_DELAY:
		return measure_delay(trial);
	default:
		return measure_bytes(trial);
	}
}

static void run_rounds(struct results *results, const struct workload *workload)
{
	unsigned rounds = results->series->rounds;

	for (unsigned round = 0; round < rounds; round++) {
		report_progress(workload, round, rounds);
		for (size_t turn = 0; turn < results->count; turn++) {
			/* Back and forth, so that nobody always follows the same contender. */
			struct series *series =
				&results->series[round % 2 ? results->count - 1 - turn : turn];

			series->trial.seed = round;
			series->samples[round] = measure(&series->trial);
		}
	}
	report_progress(workload, rounds, rounds);
}

int main(int argc, char **argv)
{
	struct options options = options_parse(argc, argv);
	size_t most_series = workload_count * contender_count * options.thread_counts;
	struct results all = { allocate_lines(most_series, sizeof(struct series)), 0 };
	FILE *csv = options.csv ? fopen(options.csv, "we") : NULL;

	if (options.csv && !csv)
		fail("cannot write %s: %m", options.csv);
	setvbuf(stdout, NULL, _IOLBF, 0);
	report_legend(&options);
	for (size_t i = 0; i < workload_count; i++) {
		struct results part = { &all.series[all.count], 0 };

		if (!is_selected(options.workloads, workloads[i].name))
			continue;
		plan(&part, &workloads[i], &options);
		run_rounds(&part, &workloads[i]);
		report_workload(&part);
		all.count += part.count;
	}
	report_targets(&all);
	if (csv) {
		report_csv(csv, &all);
		if (fclose(csv) != 0)
			fail("cannot write %s: %m", options.csv);
		printf("Every sample is in %s\n", options.csv);
	}
	free(all.series);
	return EXIT_SUCCESS;
}
