#include "throttle.h"

#include "../core/wakeup.h"

/* By default the limit is this long, or this share of the capacity, but never this much memory. */
#define LONG_BACKLOG 65536U
#define BACKLOG_SHARE 8U
#define MOST_BYTES_OF_COPIES (UINT64_C(32) << 20)
/* For each stripe, since a full count reads them all. */
#define REPLACES_PER_FULL_COUNT 4U

#define PACED (DETOUR_BEHIND | DETOUR_OVER_LIMIT)
#define DESTRUCTORS_OWED 2U
#define SHORTEST_PAUSE (MILLISECOND / 20)
#define LEAST_PATIENCE (10 * MILLISECOND)
/* A destructor that finishes sooner in a pause may have got the writer's lock just before it. */
#define TELLING_SILENCE MILLISECOND
#define MOST_PASSES (UINT32_C(1) << 20)
#define STALLS_OF_A_LOCK 3U

void throttle_init(hantab *table, const hantab_options *options)
{
	uint64_t limit = options->backlog_limit;
	uint64_t highest = UINT64_MAX;

	if (options->value_size)
		highest = max_u64(MOST_BYTES_OF_COPIES / table->directory.format.stride, 1);
	table->throttle.lowest_limit = limit ? limit : min_u64(LONG_BACKLOG, highest);
	table->throttle.highest_limit = limit ? limit : highest;
	table->throttle.is_bounded = !limit && !(options->flags & OPTION_NO_MAX_CAPACITY);
}

static bool is_over_limit(const hantab *table)
{
	const struct throttle *throttle = &table->throttle;
	uint64_t share = load_relaxed(&table->growth.capacity) / BACKLOG_SHARE;

	return worker_destroys(table) &&
	       count_backlog(table) >=
		       min_u64(max_u64(share, throttle->lowest_limit), throttle->highest_limit);
}

static size_t count_finished(const hantab *table)
{
	return load_relaxed(&table->reclaim.destructors_run);
}

static void forgive(hantab *table)
{
	store_relaxed(&table->throttle.owed, count_finished(table));
	store_relaxed(&table->throttle.paid, count_finished(table));
}

static void begin_pacing(hantab *table)
{
	struct throttle *throttle = &table->throttle;

	forgive(table);
	store_relaxed(&throttle->passes, 0);
	store_relaxed(&throttle->patience, LEAST_PATIENCE);
	if (os_now() >= load_relaxed(&throttle->gave_up_at) + SECOND) {
		store_relaxed(&throttle->next_passes, 0);
		store_relaxed(&throttle->stalls, 0);
	}
}

static bool set_reason(hantab *table, enum detour reason, bool holds)
{
	uint32_t detours = load_relaxed(&table->detours);

	if (holds && !(detours & PACED))
		begin_pacing(table);
	if (holds && !(detours & reason))
		or_relaxed(&table->detours, reason);
	else if (!holds && (detours & reason))
		and_relaxed(&table->detours, ~(uint32_t)reason);
	return holds;
}

static bool is_paced_for(hantab *table, uint32_t reasons)
{
	if (load_relaxed(&table->detours) & DETOUR_OVER_LIMIT)
		set_reason(table, DETOUR_OVER_LIMIT, is_over_limit(table));
	return load_relaxed(&table->detours) & reasons;
}

void throttle_note_drain(hantab *table, bool is_behind)
{
	set_reason(table, DETOUR_BEHIND, is_behind && table->destructor && worker_destroys(table));
	is_paced_for(table, PACED);
}

static bool has_reached(size_t count, size_t goal)
{
	return count - goal <= PTRDIFF_MAX;
}

/* A pause has seen progress, after this long with none. */
static void note_progress(struct throttle *throttle, uint64_t silence, bool is_paid)
{
	if (silence >= TELLING_SILENCE) {
		store_relaxed(&throttle->patience,
			      max_u64(load_relaxed(&throttle->patience), 4 * silence));
		store_relaxed(&throttle->next_passes, 0);
		store_relaxed(&throttle->stalls, 0);
	} else if (is_paid) {
		store_relaxed(&throttle->next_passes, load_relaxed(&throttle->next_passes) / 2);
		store_relaxed(&throttle->stalls, load_relaxed(&throttle->stalls) / 2);
	}
}

static void give_up(hantab *table, uint64_t now)
{
	struct throttle *throttle = &table->throttle;
	uint32_t passes = load_relaxed(&throttle->next_passes);

	store_relaxed(&throttle->gave_up_at, now);
	store_relaxed(&throttle->passes, (int32_t)passes);
	store_relaxed(&throttle->next_passes, (uint32_t)min_u64(4 * passes + 3, MOST_PASSES));
	if (load_relaxed(&table->reclaim.running) &&
	    count_finished(table) != load_relaxed(&throttle->stalled_at))
		add_relaxed(&throttle->stalls, 1);
	store_relaxed(&throttle->stalled_at, count_finished(table));
	forgive(table);
}

static void pause_for(hantab *table, uint64_t duration)
{
	uint64_t began = os_now();

	os_sleep(duration);
	duration = os_now() - began;
	add_relaxed(&table->throttle.paused, duration);
	PROBE(pause, table, duration);
}

/* False if this thread or another gave up. */
static bool pause_until(hantab *table, size_t goal, uint32_t reasons)
{
	struct throttle *throttle = &table->throttle;
	const uint64_t gave_up_at = load_relaxed(&throttle->gave_up_at);
	const uint64_t began = os_now();
	uint64_t silent_since = began;
	uint64_t silence = 0;
	size_t seen = count_finished(table);

	for (uint64_t now = began;; now = os_now()) {
		size_t finished = count_finished(table);
		bool is_paid = has_reached(finished, goal) || !is_paced_for(table, reasons);
		uint64_t patience = load_relaxed(&throttle->patience);

		/* Progress since then may be due to a lock that the other writer has let go. */
		if (load_relaxed(&throttle->gave_up_at) != gave_up_at)
			return is_paid;
		if (now != began && (is_paid || finished != seen)) {
			note_progress(throttle, silence, is_paid);
			silent_since = now;
		}
		seen = finished;
		silence = now - silent_since;
		store_relaxed(&throttle->paid, finished);
		if (is_paid)
			return true;
		/* Varied, or a slow destructor could finish between two pauses every time. */
		if (silence >= patience + began % (patience / 2 + 1)) {
			give_up(table, now);
			return false;
		}
		if (!(load_relaxed(&table->detours) & DETOUR_BEHIND))
			wakeup_hurry(table->work.wakeup);
		pause_for(table, max_u64(min_u64((now - began) / 2, patience / 8), SHORTEST_PAUSE));
	}
}

/* Pays for a new value, if the table is paced. False if the call got through unpaid. */
static SLOW_PATH bool pay(hantab *table)
{
	struct throttle *throttle = &table->throttle;
	uint32_t reasons = rcu_in_section() ? DETOUR_BEHIND : PACED;
	size_t goal;

	if (!(load_relaxed(&table->detours) & reasons) || thread_in_callback())
		return false;
	if (load_relaxed(&throttle->passes) > 0) {
		add_relaxed(&throttle->passes, -1);
		return false;
	}
	goal = add_relaxed(&throttle->owed, DESTRUCTORS_OWED) + DESTRUCTORS_OWED;
	return has_reached(load_relaxed(&throttle->paid), goal) ||
	       pause_until(table, goal, reasons);
}

/* One value at a time, so that other writers do not queue behind a whole batch. */
void throttle_inserts(hantab *table, size_t count)
{
	if (likely(!(load_relaxed(&table->detours) & PACED)) || table->throttle.is_bounded)
		return;
	while (count > 0 && pay(table))
		count--;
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

	if (waiting >= table->throttle.lowest_limit ||
	    (displaced & (REPLACES_PER_FULL_COUNT * stripes_count(&table->stripes) - 1)) == 0)
		set_reason(table, DETOUR_OVER_LIMIT, is_over_limit(table));
	if (unlikely(load_relaxed(&table->detours) & PACED))
		pay(table);
}

size_t throttle_growth(hantab *table, size_t slots, bool may_pause)
{
	if (!set_reason(table, DETOUR_OVER_LIMIT, is_over_limit(table)))
		return SIZE_MAX;
	/* Old values free no slots. */
	if (count_uncollected_slots(table) <= count_held(table))
		return SIZE_MAX;
	if (may_pause && pay(table)) {
		/* Slots are freed a while after their destructors. Spinning would delay that. */
		pause_for(table, SHORTEST_PAUSE);
		return 0;
	}
	/* A bounded table's inserts pause only here, so each of them must come here. */
	return table->throttle.is_bounded ? slots : SIZE_MAX;
}

bool throttle_suspects_a_lock(const hantab *table)
{
	return (load_relaxed(&table->detours) & PACED) &&
	       load_relaxed(&table->throttle.stalls) >= STALLS_OF_A_LOCK;
}
