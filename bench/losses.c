#include "losses.h"

#include <stdio.h>

#include "contenders.h"

/* Prints one line, if any peer is ahead. */
static bool report_peers_ahead(const struct results *results, const struct series *library,
			       enum figure figure)
{
	const struct trial *trial = &library->trial;
	bool lost = false;

	for (size_t i = 0; i < contender_count; i++) {
		const struct series *peer = results_find(results, trial->workload->name,
							 contenders[i]->name, trial->threads);

		if (!peer || !is_thread_safe_peer(contenders[i]))
			continue;
		struct summary ratio = summarise_ratios(library, peer, figure);

		if (!(ratio.median > 1))
			continue;
		if (!lost)
			printf("  %-24s %-5s %3u ", trial->workload->name,
			       figure == FIGURE_WORST ? "worst" : "", trial->threads);
		printf("%s %s %.2f%s", lost ? "," : "", contenders[i]->name, ratio.median,
		       ratio.low <= 1 ? "?" : "");
		lost = true;
	}
	if (lost)
		puts(series_lacked_cpus(library) ? " (threads waited)" : "");
	return lost;
}

static void report_losses_of(const struct results *results, const struct contender *library)
{
	bool measured = false;
	bool lost = false;

	for (size_t i = 0; i < results->count; i++) {
		const struct series *series = &results->series[i];

		if (series->trial.contender != library)
			continue;
		if (!measured)
			printf("%s\n", library->name);
		measured = true;
		lost |= report_peers_ahead(results, series, FIGURE_VALUE);
		if (series->trial.workload->quantity == QUANTITY_LATENCY)
			lost |= report_peers_ahead(results, series, FIGURE_WORST);
	}
	if (measured && !lost)
		puts("  nowhere in this run");
}

void report_losses(const struct results *results)
{
	puts("\nWhere a thread-safe peer is ahead: workload, threads, and the library's figure over\n"
	     "each such peer's (? marks a ratio whose lower quartile is 1 or less)");
	for (size_t i = 0; i < contender_count; i++)
		if (contenders[i]->is_library)
			report_losses_of(results, contenders[i]);
}
