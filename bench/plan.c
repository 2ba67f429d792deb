#include "plan.h"

#include "contenders.h"
#include "lane.h"
#include "system.h"

enum {
	CROWD_PER_CPU = 4,
	/* A crowd's threads need several time slices each, and a lone round must outlast a hiccup.
	 */
	LONG_ROUND_FACTOR = 5,
	/* The hungriest contender and the harness together. */
	MOST_BYTES_PER_ENTRY = 160
};

/* The nth thread count to try, or 0 if it does not suit. */
static unsigned thread_count(const struct workload *workload, const struct options *options,
			     size_t nth)
{
	unsigned threads = options->threads[nth];

	switch (workload->threading) {
	case THREADS_EACH:
		return threads;
	case THREADS_PAIRS:
		return threads % 2 ? 0 : threads;
	case THREADS_CROWD:
		return nth ? 0 : CROWD_PER_CPU * cpu_count();
	case THREADS_TWO:
		return nth ? 0 : 2;
	case THREADS_EIGHT:
		return nth ? 0 : 8;
	default:
		return nth ? 0 : 1;
	}
}

static size_t total_entries(const struct trial *trial)
{
	return trial->entries * (trial->workload->entries_per_thread ? trial->threads : 1);
}

static bool can_run(const struct trial *trial)
{
	if (trial->workload->loop == LOOP_MIXED &&
	    trial->entries / REWRITTEN_STRIDE < trial->threads)
		return false;
	if (trial->entries < trial->workload->burst_length)
		return false;
	return trial->threads && total_entries(trial) <= available_bytes() / MOST_BYTES_PER_ENTRY;
}

/* A variant runs only where it differs from the contender that it varies. */
static bool suits(const struct contender *contender, const struct workload *workload)
{
	if (contender->only_churns && !loop_churns(workload->loop))
		return false;
	if (workload->closes && !contender->await_destructor)
		return false;
	return is_selected(contender->only_in, workload->name);
}

static bool takes_part(const struct trial *trial, const struct options *options)
{
	const struct contender *contender = trial->contender;
	const struct workload *workload = trial->workload;

	if (contender == contenders[0])
		return true;
	if (!is_selected(options->contenders, contender->name))
		return false;
	if (workload->only_with)
		return is_selected(workload->only_with, contender->name);
	if (workload->without_peers)
		return false;
	if (!contender->loops[workload->loop] || !suits(contender, workload))
		return false;
	if (contender->single_writer && workload->shares_table && trial->threads > 1)
		return false;
	if (contender->most_entries && total_entries(trial) > contender->most_entries)
		return false;
	return !(contender->minor && workload->large) || options->contenders;
}

static unsigned round_count(const struct trial *trial, const struct options *options)
{
	unsigned rounds = trial->workload->rounds ? trial->workload->rounds : DEFAULT_ROUNDS;

	return options->rounds && rounds > 1 ? options->rounds : rounds;
}

void plan(struct results *results, const struct workload *workload, const struct options *options)
{
	struct trial trial = {
		.workload = workload,
		.entries = options->entries ? options->entries : workload->entries,
		.nanoseconds = options->milliseconds * NS_PER_MS,
	};

	if (workload->threading == THREADS_CROWD || workload->threading == THREADS_EIGHT ||
	    workload->rounds == 1)
		trial.nanoseconds *= LONG_ROUND_FACTOR;
	for (size_t t = 0; t < options->thread_counts; t++) {
		trial.threads = thread_count(workload, options, t);
		if (!can_run(&trial))
			continue;
		for (size_t c = 0; c < contender_count; c++) {
			trial.contender = contenders[c];
			if (!takes_part(&trial, options))
				continue;
			results->series[results->count].trial = trial;
			results->series[results->count++].rounds = round_count(&trial, options);
		}
	}
}
