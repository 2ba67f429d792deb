#include "report.h"

#include <hantab.h>
#include <unistd.h>

#include "busy_reader.h"
#include "contenders.h"
#include "system.h"

static const char *const units[] = {
	[QUANTITY_TIME] = "ns/op",
	[QUANTITY_BYTES] = "bytes/entry",
	[QUANTITY_EMPTY_BYTES] = "bytes/table",
	[QUANTITY_DELAY] = "us",
	[QUANTITY_LATENCY] = "p99.9 ns",
	[QUANTITY_WAIT] = "us",
	[QUANTITY_LOST_FILES] = "files lost",
	[QUANTITY_SLOWDOWN] = "times",
	[QUANTITY_GRACE_PERIODS] = "per second",
};

void report_legend(const struct options *options)
{
	printf("libhantab %s; CPUs: %u; rounds of %u ms; medians, with quartiles in brackets\n"
	       "ns/op: wall time per operation on each thread\n"
	       "cpu:   CPU time per operation, with background threads and deferred destructors\n"
	       "ratio: hantab's figure over this row's, within a round; below 1, hantab is ahead\n",
	       hantab_version(), cpu_count(), options->milliseconds);
}

void report_progress(const struct workload *workload, unsigned done, unsigned rounds)
{
	if (!isatty(STDERR_FILENO))
		return;
	fputs("\r\033[K", stderr);
	if (done < rounds)
		fprintf(stderr, "%s: round %u of %u", workload->name, done + 1, rounds);
}

static bool has_spread(enum quantity quantity)
{
	return quantity == QUANTITY_TIME || quantity == QUANTITY_LATENCY;
}

/* What follows the median, for the quantities that have no second column of figures. */
static void print_remark(const struct series *series, struct summary value)
{
	enum quantity quantity = series->trial.workload->quantity;

	if (series->rounds > 1)
		printf(" [%9.2f %9.2f]", value.low, value.high);
	if (quantity == QUANTITY_WAIT)
		printf("  %.2f sections of %d us", value.median / SECTION_MICROSECONDS,
		       SECTION_MICROSECONDS);
	if (quantity == QUANTITY_LOST_FILES && series->samples->ran_out)
		printf("  EMFILE");
	else if (quantity == QUANTITY_LOST_FILES)
		printf("  %s", value.median > 0 ? "too slow" : "holds");
}

static void print_row(const struct results *results, const struct series *series)
{
	const struct trial *trial = &series->trial;
	const struct series *library =
		results_find(results, trial->workload->name, contenders[0]->name, trial->threads);
	enum quantity quantity = trial->workload->quantity;
	struct summary value = summarise_series(series, FIGURE_VALUE);

	printf("  %7u  %-19s %11.2f", trial->threads, trial->contender->name, value.median);
	if (has_spread(quantity))
		printf(" [%9.2f %9.2f] %11.2f", value.low, value.high,
		       summarise_series(series,
					quantity == QUANTITY_TIME ? FIGURE_CPU : FIGURE_WORST)
			       .median);
	else
		print_remark(series, value);
	if (library && series != library && !trial->workload->without_peers) {
		struct summary ratio = summarise_ratios(library, series, FIGURE_VALUE);

		printf(" %8.3f", ratio.median);
		if (has_spread(quantity))
			printf(" [%6.3f %6.3f]", ratio.low, ratio.high);
	}
	if (trial->contender->single_writer && trial->workload->writes && trial->threads > 1)
		printf("  a table each");
	putchar('\n');
}

void report_workload(const struct results *results)
{
	const struct trial *trial = &results->series->trial;
	const struct workload *workload = trial->workload;

	printf("\n%s: %s", workload->name, workload->title);
	if (workload->entries)
		printf("; %zu entries%s", trial->entries,
		       workload->entries_per_thread ? " per thread" : "");
	if (has_spread(workload->quantity))
		printf("; rounds: %u", results->series->rounds);
	putchar('\n');
	printf("  %7s  %-19s %11s", "threads", "contender", units[workload->quantity]);
	if (has_spread(workload->quantity))
		printf(" %33s", workload->quantity == QUANTITY_TIME ? "cpu" : "worst ns");
	if (!workload->without_peers)
		printf(" %8s", "ratio");
	putchar('\n');
	for (size_t i = 0; i < results->count; i++)
		print_row(results, &results->series[i]);
}

static void print_csv_figures(FILE *file, enum quantity quantity, struct sample sample)
{
	fprintf(file, "%s,%.3f,", units[quantity], sample.value);
	if (quantity == QUANTITY_TIME)
		fprintf(file, "%.3f", sample.cpu);
	fputc(',', file);
	if (quantity == QUANTITY_LATENCY)
		fprintf(file, "%.0f", sample.worst);
}

void report_csv(FILE *file, const struct results *results)
{
	unsigned cpus = cpu_count();

	fputs("workload,entries,threads,contender,round,unit,value,cpu_ns_per_op,worst_ns,"
	      "version,cpus\n",
	      file);
	for (size_t i = 0; i < results->count; i++) {
		const struct series *series = &results->series[i];
		const struct trial *trial = &series->trial;

		for (unsigned round = 0; round < series->rounds; round++) {
			fprintf(file, "%s,%zu,%u,%s,%u,", trial->workload->name, trial->entries,
				trial->threads, trial->contender->name, round + 1);
			print_csv_figures(file, trial->workload->quantity, series->samples[round]);
			fprintf(file, ",%s,%u\n", hantab_version(), cpus);
		}
	}
}
