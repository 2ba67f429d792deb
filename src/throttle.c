#include "throttle.h"

#include "reclaimer.h"

/* A table is far behind when its backlog is this long, and no small part of its capacity. */
#define LONG_BACKLOG 65536U
#define SMALL_PART 8U

#define PAUSE (MILLISECOND / 10)
#define LONGEST_PAUSE (10 * MILLISECOND)
/*
 * With no progress for this long, pausing will not help. The first has to outlast an ordinary grace
 * period on a busy machine, which liburcu times in 10 ms steps.
 */
#define PATIENCE_WITH_READERS (40 * MILLISECOND)
#define PATIENCE_WITH_A_DESTRUCTOR (2000 * MILLISECOND)

static bool is_far_behind(const hantab *table)
{
	uint32_t capacity = load_relaxed(&table->growth.capacity);

	return capacity >= LONG_BACKLOG &&
	       tally_backlog(&table->stripes) >= max_u64(LONG_BACKLOG, capacity / SMALL_PART);
}

/* Racing inserts can overwrite each other's notes, which only moves the end of a pause. */
static bool is_catching_up(hantab *table, uint64_t now)
{
	size_t reclaimed = tally_sum(&table->stripes, TALLY_RECLAIMED);
	uint64_t moved_at = load_relaxed(&table->throttle.moved_at);

	if (moved_at != 0 && reclaimed == load_relaxed(&table->throttle.reclaimed))
		return now < moved_at + (reclaimer_is_draining() ? PATIENCE_WITH_A_DESTRUCTOR
								 : PATIENCE_WITH_READERS);
	store_relaxed(&table->throttle.moved_at, now);
	store_relaxed(&table->throttle.reclaimed, reclaimed);
	return true;
}

enum throttle throttle_growth(hantab *table, uint64_t *deadline)
{
	uint64_t now;

	/* Only the library's thread can catch up meanwhile, and it must not wait for itself. */
	if (!table->uses_thread || table->is_polled || thread_in_callback() ||
	    !is_far_behind(table))
		return THROTTLE_OFF;
	now = os_now();
	if (!is_catching_up(table, now))
		return THROTTLE_OFF;
	if (*deadline == 0)
		*deadline = now + LONGEST_PAUSE;
	if (now >= *deadline)
		return THROTTLE_SPENT;
	os_sleep(PAUSE);
	return THROTTLE_PAUSED;
}
