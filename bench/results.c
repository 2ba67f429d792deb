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

struct summary summarise_values(const struct series *series)
{
	double values[MAX_ROUNDS];

	for (unsigned i = 0; i < series->rounds; i++)
		values[i] = series->samples[i].value;
	return summarise(values, series->rounds);
}

struct summary summarise_cpu(const struct series *series)
{
	double values[MAX_ROUNDS];

	for (unsigned i = 0; i < series->rounds; i++)
		values[i] = series->samples[i].cpu;
	return summarise(values, series->rounds);
}

struct summary summarise_ratios(const struct series *over, const struct series *under)
{
	double ratios[MAX_ROUNDS];

	for (unsigned i = 0; i < over->rounds; i++)
		ratios[i] = over->samples[i].value / under->samples[i].value;
	return summarise(ratios, over->rounds);
}
