#include "targets.h"

#include <stdio.h>

#include "../tests/common/length.h"
#include "busy_reader.h"

struct target {
	const char *contender; /* one of the library's */
	const char *workload;
	unsigned threads;
	const char *against; /* NULL: the limit is on the figure itself, not on a ratio */
	double at_most;
};

static const char itself[] = "itself, 1 thread";

/* clang-format off */
#define CHURN_IN_EACH_ORDER(contender, workload, ...) \
	{ contender, workload, __VA_ARGS__ },         \
	{ contender, workload "-4k", __VA_ARGS__ },   \
	{ contender, workload "-fifo", __VA_ARGS__ }, \
	{ contender, workload "-fifo-4k", __VA_ARGS__ }
/* clang-format on */

static const struct target targets[] = {
	{ "hantab", "get", 1, "unsynchronised", 1.65 },
	{ "hantab", "get", 2, "unsynchronised", 1.65 },
	{ "hantab", "get-32k", 1, "unsynchronised", 1.5 },
	{ "hantab", "get-256k", 1, "unsynchronised", 1.5 },
	{ "hantab", "get-2m", 1, "unsynchronised", 1.5 },
	{ "hantab", "locked-get", 1, "sharded-slab", 0.28 },
	{ "hantab-values", "locked-get", 1, "sharded-slab-values", 0.28 },
	{ "hantab", "locked-get", 2, "sharded-slab", 1.0 / 4 },
	{ "hantab", "locked-get", 1, "rculfhash", 1.0 / 3 },
	{ "hantab", "locked-get", 2, "rculfhash", 1.0 / 4 },
	{ "hantab", "acquire", 1, "sharded-slab", 1 },
	{ "hantab", "acquire", 2, "sharded-slab", 1 },
	{ "hantab", "get-many-large", 1, "unsynchronised", 0.8 },
	{ "hantab", "get-many-large", 2, "unsynchronised", 0.8 },
	CHURN_IN_EACH_ORDER("hantab", "churn", 1, "sharded-slab-take", 0.8),
	CHURN_IN_EACH_ORDER("hantab", "churn", 2, "sharded-slab-take", 0.8),
	CHURN_IN_EACH_ORDER("hantab-values", "churn", 1, "sharded-slab-values", 1.1),
	CHURN_IN_EACH_ORDER("hantab-values", "churn", 2, "sharded-slab-values", 1.3),
	CHURN_IN_EACH_ORDER("hantab-in-insert", "churn-heap", 1, "sharded-slab-take", 1.15),
	CHURN_IN_EACH_ORDER("hantab-in-insert", "churn-heap", 2, "sharded-slab-take", 1.3),
	CHURN_IN_EACH_ORDER("hantab-at-once", "churn-heap", 1, "sharded-slab-take", 1.1),
	CHURN_IN_EACH_ORDER("hantab-at-once", "churn-heap", 2, "sharded-slab-take", 1.1),
	CHURN_IN_EACH_ORDER("hantab-values-at-once", "churn", 1, "sharded-slab-values", 1),
	CHURN_IN_EACH_ORDER("hantab-values-at-once", "churn", 2, "sharded-slab-values", 1),
	{ "hantab", "churn", 2, "mutex", 1.0 / 4 },
	{ "hantab", "churn-destructor", 2, "rculfhash", 1.0 / 5 },
	{ "hantab-24+8", "get", 1, "unsynchronised", 2.6 },
	{ "hantab-24+8", "get", 2, "unsynchronised", 2.6 },
	{ "hantab-24+8", "walk", 1, "unsynchronised", 3 },
	{ "hantab-scan", "walk", 1, "unsynchronised", 1.6 },
	{ "hantab-chosen", "churn", 1, "hantab", 2 },
	{ "hantab-chosen", "churn", 2, "hantab", 2 },
	{ "hantab-chosen", "fill-large", 1, "hantab", 2 },
	{ "hantab-loaded", "locked-get", 1, "hantab", 1.05 },
	{ "hantab-loaded", "churn", 1, "hantab", 1.05 },
	{ "hantab-loaded", "churn", 2, "hantab", 1.05 },
	{ "hantab-loaded", "walk", 1, "hantab", 1.05 },
	{ "hantab-c++", "get", 1, "hantab-values", 1.05 },
	{ "hantab-c++", "locked-get", 1, "hantab-values", 1.05 },
	{ "hantab-c++", "acquire", 1, "hantab-values", 1.05 },
	{ "hantab-c++", "walk", 1, "hantab-values-scan", 1.05 },
	{ "hantab", "remove-wait", 1, "hantab-collect", 5 },
	{ "hantab", "get", 2, itself, 1.2 },
	{ "hantab", "locked-get", 2, itself, 1.2 },
	{ "hantab", "get-many", 2, itself, 1.2 },
	{ "hantab", "get-many-large", 2, itself, 1.2 },
	{ "hantab", "hot-get", 2, itself, 1.2 },
	{ "hantab", "miss", 2, itself, 1.2 },
	{ "hantab", "reads-90", 2, itself, 1.2 },
	{ "hantab", "reads-90-apart", 2, itself, 1.2 },
	{ "hantab", "churn", 2, itself, 1.2 },
	{ "hantab", "walk-split", 2, itself, 0.6 },
	{ "hantab", "bytes", 1, NULL, 16.5 },
	{ "hantab", "bytes-destructor", 1, NULL, 20.5 },
	{ "hantab", "bytes-empty", 1, NULL, 4096 },
	{ "hantab", "delay-median", 1, NULL, 3000 },
	{ "hantab", "delay-p99", 1, NULL, 5000 },
	{ "hantab", "busy-take", 1, NULL, 2 * SECTION_MICROSECONDS },
	{ "hantab", "busy-table", 1, NULL, 1000 },
	{ "hantab", "busy-chain", 1, NULL, 250 },
	{ "hantab", "busy-files", 1, NULL, 0 },
	{ "hantab-values", "slowdown", 2, NULL, 1.1 },
	{ "hantab", "slowdown-destructor", 2, NULL, 1.1 },
	{ "hantab-in-insert", "slowdown-destructor", 2, NULL, 1.1 },
	{ "hantab", "late-thread", 1, NULL, 1.5 },
	{ "hantab-values", "late-thread", 1, NULL, 1.5 },
	{ "hantab-values", "grace-periods", 1, NULL, 10000 },
	{ "hantab-values", "grace-periods", 2, NULL, 10000 },
	{ "hantab-values", "grace-periods-8", 8, NULL, 10000 },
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
			? results_find(results, target->workload, target->contender, 1)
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

	printf("\nTargets\n  %-16s %-22s %7s  %-19s %9s %9s\n", "contender", "workload", "threads",
	       "against", "at most", "measured");
	for (size_t i = 0; i < LENGTH(targets); i++) {
		const struct target *target = &targets[i];
		const struct series *library =
			results_find(results, target->workload, target->contender, target->threads);
		struct summary summary;

		if (!measure(results, target, library, &summary)) {
			unmeasured++;
			continue;
		}
		bool is_met = summary.median <= target->at_most;
		bool is_close = summary.low <= target->at_most && target->at_most < summary.high;

		printf("  %-16s %-22s %7u  %-19s %9.3f %9.3f  %s%s%s\n", target->contender,
		       target->workload, target->threads, target->against ? target->against : "-",
		       target->at_most, summary.median, is_met ? "met" : "MISSED",
		       is_close ? ", within the spread" : "",
		       series_lacked_cpus(library) ? " (threads waited: is the machine busy?)"
						   : "");
		met += is_met;
		missed += !is_met;
	}
	printf("%u met, %u missed, %u not measured\n", met, missed, unmeasured);
}
