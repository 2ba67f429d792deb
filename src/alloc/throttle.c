#include "throttle.h"

#include "../core/counts.h"
#include "../core/table.h"
#include "../core/wakeup.h"
#include "../sys/atomics.h"
#include "../sys/grace.h"
#include "../sys/os.h"
#include "../sys/thread.h"

/* By default the limit is this long, or this share of the capacity, but never this much memory. */
#define LONG_BACKLOG 65536U
#define BACKLOG_SHARE 8U
#define MOST_BYTES_OF_COPIES (UINT64_C(32) << 20)

#define PAUSE (MILLISECOND / 10)
/*
 * A call that has paused this long goes ahead, which lengthens the backlog. So that a flood still
 * levels off, the time doubles for each further eighth of the limit.
 */
#define LONGEST_PAUSE (10 * MILLISECOND)
#define DOUBLINGS_PER_LIMIT 8U
#define MOST_DOUBLINGS 8U
/*
 * Writers stop pausing once nothing has been reclaimed for this long, so that a stalled reader or
 * destructor blocks none of them. The first limit must outlast an ordinary grace period on a busy
 * machine, which liburcu waits for in steps of 10 ms.
 */
#define PATIENCE_WITH_READERS (40 * MILLISECOND)
#define PATIENCE_WITH_A_DESTRUCTOR (2 * SECOND)

#define REPLACES_PER_FULL_COUNT 64U

void throttle_init(hantab *table, const hantab_options *options)
{
	uint64_t limit = options->backlog_limit;
	uint64_t highest = UINT64_MAX;

	if (options->value_size)
		highest = max_u64(MOST_BYTES_OF_COPIES / table->directory.format.stride, 1);
	table->throttle.lowest_limit = limit ? limit : min_u64(LONG_BACKLOG, highest);
	table->throttle.highest_limit = limit ? limit : highest;
}

static uint64_t backlog_limit(const hantab *table)
{
	uint64_t share = load_relaxed(&table->growth.capacity) / BACKLOG_SHARE;

	return min_u64(max_u64(share, table->throttle.lowest_limit), table->throttle.highest_limit);
}

static uint64_t patience(uint64_t now)
{
	uint64_t start = grace_started_at();

	return start != 0 && now >= start + PATIENCE_WITH_READERS ? PATIENCE_WITH_READERS
								  : PATIENCE_WITH_A_DESTRUCTOR;
}

/* Racing writers can overwrite each other's updates here, which only moves the end of a pause. */
static bool is_catching_up(hantab *table)
{
	size_t reclaimed = count_reclaimed(table);
	uint64_t moved_at = load_relaxed(&table->throttle.moved_at);
	uint64_t now = os_now();

	if (moved_at != 0 && reclaimed == load_relaxed(&table->throttle.reclaimed))
		return now < moved_at + patience(now);
	store_relaxed(&table->throttle.moved_at, now);
	store_relaxed(&table->throttle.reclaimed, reclaimed);
	return true;
}

bool throttle_is_far_behind(hantab *table)
{
	/* A pause helps only if a worker runs the destructors, and that is not the caller. */
	if (!table->uses_worker || table->is_polled || thread_in_callback())
		return false;
	return count_backlog(table) >= backlog_limit(table) && is_catching_up(table);
}

static uint64_t longest_pause(const hantab *table)
{
	uint64_t limit = backlog_limit(table);
	uint64_t excess = max_u64(count_backlog(table), limit) - limit;

	return LONGEST_PAUSE << min_u64(excess / (limit / DOUBLINGS_PER_LIMIT + 1), MOST_DOUBLINGS);
}

bool throttle_pause(hantab *table, uint64_t *deadline)
{
	uint64_t now = os_now();

	if (*deadline == 0)
		*deadline = now + longest_pause(table);
	if (now >= *deadline)
		return false;
	wakeup_hurry(table->work.wakeup);
	os_sleep(PAUSE);
	return true;
}

/*
 * Counting the whole backlog reads every writer's stripe, and so slows them all. A replace does
 * that only now and then, unless the old values alone may be too many.
 */
void throttle_replace(hantab *table)
{
	const struct old_values *old = &table->old_values;
	size_t displaced = load_relaxed(&old->displaced);
	size_t waiting = displaced - load_relaxed(&old->destroyed) - load_relaxed(&old->held);
	uint64_t deadline = 0;

	if (waiting < table->throttle.lowest_limit && displaced % REPLACES_PER_FULL_COUNT != 0)
		return;
	while (throttle_is_far_behind(table) && throttle_pause(table, &deadline))
		continue;
}
