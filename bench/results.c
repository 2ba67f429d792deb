#include "results.h"

#include <string.h>

const struct series *results_find(const struct results *results, const char *workload,
				  const char *contender, unsigned threads)
{
	for (size_t i = 0; i < results->count; i++) {
		const struct trial *trial = &results->series[i].trial;

		if (trial->threads == threads && strcmp(trial->workload->name, workload) == 0 &&
		    strcmp(trial->contender->name, contender) == 0)
			return &results->series[i];
	}
	return NULL;
}

static int compare(const void *left, const void *right)
{
	double difference = *(const double *)left - *(const double *)right;

	return (difference > 0) - (difference < 0);
}

static double quantile(const double *sorted, unsigned count, double fraction)
{
	double position = fraction * (count - 1);
	unsigned below = (unsigned)position;
	unsigned above = below + 1 < count ? below + 1 : below;

	return sorted[below] + (position - below) * (sorted[above] - sorted[below]);
}

double quantile_of(double *values, unsigned count, double fraction)
{
	qsort(values, count, sizeof *values, compare);
	return quantile(values, count, fraction);
}

static struct summary summarise(double *values, unsigned count)
{
	qsort(values, count, sizeof *values, compare);
	return (struct summary){ quantile(values, count, 0.25), quantile(values, count, 0.5),
				 quantile(values, count, 0.75) };
}

static double figure_of(const struct sample *sample, enum figure figure)
{
	if (figure == FIGURE_VALUE)
		return sample->value;
	return figure == FIGURE_CPU ? sample->cpu : sample->worst;
}

struct summary summarise_series(const struct series *series, enum figure figure)
{
	double values[MAX_ROUNDS];

	for (unsigned i = 0; i < series->rounds; i++)
		values[i] = figure_of(&series->samples[i], figure);
	return summarise(values, series->rounds);
}

struct summary summarise_ratios(const struct series *over, const struct series *under,
				enum figure figure)
{
	unsigned rounds = over->rounds < under->rounds ? over->rounds : under->rounds;
	double ratios[MAX_ROUNDS];

	for (unsigned i = 0; i < rounds; i++)
		ratios[i] = figure_of(&over->samples[i], figure) /
			    figure_of(&under->samples[i], figure);
	return summarise(ratios, rounds);
}

bool series_lacked_cpus(const struct series *series)
{
	const struct workload *workload = series->trial.workload;

	return workload->quantity == QUANTITY_TIME && workload->threading != THREADS_CROWD &&
	       !workload->closes &&
	       summarise_series(series, FIGURE_CPU).median <
		       0.9 * summarise_series(series, FIGURE_VALUE).median;
}
