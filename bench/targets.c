#include "targets.h"

#include <stdio.h>

#include "../tests/common/length.h"
#include "contenders.h"

struct target {
	const char *workload;
	unsigned threads;
	const char *against; /* NULL: the limit is on the figure itself, not on a ratio */
	double at_most;
};

static const char itself[] = "itself, 1 thread";

static const struct target targets[] = {
	{ "get", 1, "unsynchronised", 1.6 },
	{ "get", 2, "unsynchronised", 1.6 },
	{ "locked-get", 1, "sharded-slab", 1.0 / 3 },
	{ "locked-get", 2, "sharded-slab", 1.0 / 4 },
	{ "locked-get", 1, "rculfhash", 1.0 / 3 },
	{ "locked-get", 2, "rculfhash", 1.0 / 4 },
	{ "acquire", 1, "sharded-slab", 1 },
	{ "acquire", 2, "sharded-slab", 1 },
	{ "get-many-large", 1, "unsynchronised", 0.8 },
	{ "get-many-large", 2, "unsynchronised", 0.8 },
	{ "churn", 1, "sharded-slab", 0.9 },
	{ "churn", 2, "sharded-slab", 0.9 },
	{ "churn", 1, "sharded-slab-take", 0.9 },
	{ "churn", 2, "sharded-slab-take", 0.9 },
	{ "churn", 2, "mutex", 1.0 / 4 },
	{ "churn-destructor", 2, "rculfhash", 1.0 / 5 },
	{ "remove-wait", 1, "hantab-collect", 5 },
	{ "get", 2, itself, 1.2 },
	{ "locked-get", 2, itself, 1.2 },
	{ "get-many", 2, itself, 1.2 },
	{ "get-many-large", 2, itself, 1.2 },
	{ "hot-get", 2, itself, 1.2 },
	{ "miss", 2, itself, 1.2 },
	{ "reads-90", 2, itself, 1.2 },
	{ "reads-99", 2, itself, 1.2 },
	{ "reads-90-apart", 2, itself, 1.2 },
	{ "reads-99-apart", 2, itself, 1.2 },
	{ "churn", 2, itself, 1.2 },
	{ "bytes", 1, NULL, 17 },
	{ "bytes-destructor", 1, NULL, 21 },
	{ "bytes-large", 1, NULL, 17 },
	{ "bytes-destructor-large", 1, NULL, 21 },
	{ "bytes-empty", 1, NULL, 4096 },
	{ "delay-median", 1, NULL, 3000 },
	{ "delay-p99", 1, NULL, 5000 },
};

static bool measure(const struct results *results, const struct target *target,
		    const struct series *library, struct summary *summary)
{
	if (!library || library->trial.entries != library->trial.workload->entries)
		return false;
	if (!target->against) {
		*summary = summarise_series(library, FIGURE_VALUE);
		return true;
	}
	const struct series *peer =
		target->against == itself
			? results_find(results, target->workload, contenders[0]->name, 1)
			: results_find(results, target->workload, target->against, target->threads);

	if (peer)
		*summary = summarise_ratios(library, peer, FIGURE_VALUE);
	return peer != NULL;
}

void report_targets(const struct results *results)
{
	unsigned met = 0;
	unsigned missed = 0;
	unsigned unmeasured = 0;

	printf("\nTargets\n  %-22s %7s  %-17s %8s %8s\n", "workload", "threads", "against",
	       "at most", "measured");
	for (size_t i = 0; i < LENGTH(targets); i++) {
		const struct target *target = &targets[i];
		const struct series *library = results_find(results, target->workload,
							    contenders[0]->name, target->threads);
		struct summary summary;

		if (!measure(results, target, library, &summary)) {
			unmeasured++;
			continue;
		}
		bool is_met = summary.median <= target->at_most;
		bool is_close = summary.low <= target->at_most && target->at_most < summary.high;

		printf("  %-22s %7u  %-17s %8.3f %8.3f  %s%s%s\n", target->workload,
		       target->threads, target->against ? target->against : "-", target->at_most,
		       summary.median, is_met ? "met" : "MISSED",
		       is_close ? ", within the spread" : "",
		       series_lacked_cpus(library) ? " (threads waited: is the machine busy?)"
						   : "");
		met += is_met;
		missed += !is_met;
	}
	printf("%u met, %u missed, %u not measured\n", met, missed, unmeasured);
}
