/*
 * liburcu's wait blocks, and sleeps for 10 ms if it finds a reader inside a section. So a grace
 * period is polled instead, by whichever threads need it, one at a time:
 *
 *   1. Run the heavy fence (rcu.h). Note the counter of each listed reader that is in a section.
 *   2. Look at those counters until each has been seen outside a section, or in a later one.
 *   3. Run the heavy fence again.
 *
 * Take a value that was made unreachable before step 1, and any section. The section stores its
 * counter and then runs a light fence. If that comes after the first heavy fence, the section sees
 * the value unreachable. If it comes before, step 1 sees the thread listed, and its counter as it
 * was in that section or later. The counter leaves the section only with a store that follows
 * another light fence. Step 2 has seen such a store, so that fence comes before the second heavy
 * one, and so do all the section's accesses. x86 never lets a store overtake an earlier access, and
 * needs no step 3.
 *
 * A busy reader is almost never seen outside a section. So each outermost section adds one to the
 * high bits of the counter, which nothing inside it changes. If those bits repeat, the wait is only
 * longer. They do in sections that a program opens with liburcu's own calls, which zero them.
 *
 * liburcu's wait takes the place of steps 2 and 3 once such a section has been slow. It also does
 * if a fence fails, or if some thread could not be listed. It is avoided otherwise, because a
 * host's fork handler may wait for it from inside a section. A forked child has no such fallback.
 *
 * Either way the grace period then waits for the late sections of exiting threads (rcu.c).
 */
#include "grace.h"

#include "rcu.h"
#include "thread.h"

#define START_INTERVAL (MILLISECOND / 10)
#define LOOK_INTERVAL (MILLISECOND / 500)
/* By then liburcu's sleeps add little to the wait. */
#ifndef SLOW_READERS
#define SLOW_READERS (20 * MILLISECOND)
#define LOWEST_NUMBERED_COUNT HANTAB_ONE_SECTION_
#endif
/* A waiter spins only briefly, because it may have preempted the reader that it waits for. */
#ifndef SPIN_FOR_READERS
#define SPIN_FOR_READERS (MILLISECOND / 200)
#endif

#ifndef STORES_STAY_IN_ORDER
#if defined(__x86_64__) || defined(__i386__)
#define STORES_STAY_IN_ORDER true
#else
#define STORES_STAY_IN_ORDER false
#endif
#endif

uint64_t grace_target(void)
{
	/*
	 * A release that writes, for advance: the thread that starts the next one must see what the
	 * caller has made unreachable.
	 */
	uint64_t sequence = add_release(&all_readers()->sequence, 0);

	return (sequence + ONE_PERIOD + UNDER_WAY) & ~(ONE_PERIOD - 1);
}

bool grace_has_passed(uint64_t target)
{
	/* Acquire, for advance: the readers' accesses come before the caller's. */
	return load_acquire(&all_readers()->sequence) >= target;
}

static bool note_section(struct known_reader *reader, unsigned long count, void *unused)
{
	(void)unused;
	store_relaxed(&reader->awaited, count & HANTAB_NESTING_MASK_ ? count : 0);
	return true;
}

static bool is_awaited(const struct known_reader *reader, unsigned long count)
{
	unsigned long awaited = load_relaxed(&reader->awaited);

	return awaited && (count & HANTAB_NESTING_MASK_) && (count ^ awaited) < HANTAB_ONE_SECTION_;
}

static bool has_left(struct known_reader *reader, unsigned long count, void *unused)
{
	(void)unused;
	if (is_awaited(reader, count))
		return false;
	store_relaxed(&reader->awaited, 0);
	return true;
}

static void start(struct hantab_readers *readers, uint64_t now)
{
	readers->can_poll = heavy_fence() && !load_relaxed(&readers->is_incomplete);
	readers->have_left = false;
	readers->late_counts_awaited = 3;
	readers_visit(note_section, NULL);
	store_relaxed(&readers->started_at, now);
}

static bool sections_have_ended(struct hantab_readers *readers)
{
	return readers->can_poll && readers_visit(has_left, NULL) &&
	       (STORES_STAY_IN_ORDER || (readers->can_poll = heavy_fence()));
}

static bool late_sections_have_ended(struct hantab_readers *readers)
{
	for (uint32_t count = 0; count < 2; count++) {
		/* Acquire, for rcu_leave_slowly. */
		if (load_acquire(&readers->late_sections[count]) == 0)
			readers->late_counts_awaited &= ~(1U << count);
	}
	/* Once one has been empty, new sections go there, so that the other can empty too. */
	if (readers->late_counts_awaited == 1 || readers->late_counts_awaited == 2)
		store_relaxed(&readers->current_late_count, readers->late_counts_awaited == 1);
	return readers->late_counts_awaited == 0;
}

static void synchronize(struct hantab_readers *readers)
{
	int cancel = os_defer_cancel();

	add_relaxed(&readers->sequence, SYNCHRONIZING);
	/* liburcu waits for the sections that are open now, so those are the ones to blame. */
	readers_visit(note_section, NULL);
	rcu_synchronize();
	readers->have_left = true;
	os_restore_cancel(cancel);
}

static bool can_be_seen_to_leave(struct known_reader *reader, unsigned long count, void *unused)
{
	(void)unused;
	return !is_awaited(reader, count) || count >= LOWEST_NUMBERED_COUNT;
}

/* A wait with a deadline blocks in liburcu only if nothing else could end it. Zero never does. */
static bool must_synchronize(const struct hantab_readers *readers, uint64_t now, uint64_t deadline)
{
	if (readers->avoids_liburcu)
		return false;
	if (!readers->can_poll)
		return deadline > 0;
	return deadline == NO_DEADLINE &&
	       now >= load_relaxed(&readers->started_at) + SLOW_READERS &&
	       !readers_visit(can_be_seen_to_leave, NULL);
}

/* Starts or continues a grace period, unless the sequence has changed. Returns whether it ended. */
static bool advance(uint64_t sequence, uint64_t now, uint64_t deadline)
{
	struct hantab_readers *readers = all_readers();
	uint64_t change = -LOCKED;
	bool has_ended;

	rcu_register();
	if (!cas_acquire(&readers->sequence, &sequence, sequence | UNDER_WAY | LOCKED))
		return false;
	if (!(sequence & UNDER_WAY)) {
		PROBE(grace_start, sequence / ONE_PERIOD, now);
		start(readers, now);
	}
	readers->have_left = readers->have_left || sections_have_ended(readers);
	if (!readers->have_left && must_synchronize(readers, now, deadline)) {
		synchronize(readers);
		change -= SYNCHRONIZING;
	}
	has_ended = readers->have_left && late_sections_have_ended(readers);
	store_relaxed(&readers->next_look,
		      has_ended ? load_relaxed(&readers->started_at) + START_INTERVAL
				: now + LOOK_INTERVAL);
	if (has_ended) {
		PROBE(grace_end, sequence / ONE_PERIOD, load_relaxed(&readers->started_at));
		/* ThreadSanitizer is told only this edge. One into sections would hide races. */
		tsan_acquire(&readers->tsan_token);
		store_relaxed(&readers->started_at, 0);
		change += UNDER_WAY;
	}
	if (add_release(&readers->sequence, change) & SYNCHRONIZING)
		event_signal(&readers->ended);
	return has_ended;
}

static bool advance_to(uint64_t target, enum urgency urgency, uint64_t now, uint64_t deadline)
{
	uint64_t sequence;

	do
		sequence = load_relaxed(&all_readers()->sequence);
	while (sequence < target && !(sequence & LOCKED) &&
	       (urgency == AT_ONCE || now >= load_relaxed(&all_readers()->next_look)) &&
	       advance(sequence, now, deadline));
	return grace_has_passed(target);
}

bool grace_poll(uint64_t target, uint64_t now)
{
	return advance_to(target, SPACED_OUT, now, 0);
}

bool grace_is_imminent(uint64_t now)
{
	return !(load_relaxed(&all_readers()->sequence) & UNDER_WAY) &&
	       now + START_INTERVAL / 16 >= load_relaxed(&all_readers()->next_look);
}

bool grace_wait_until(uint64_t target, enum urgency urgency, uint64_t deadline)
{
	struct hantab_readers *readers = all_readers();
	uint64_t began = os_now();

	ASSERT(deadline == 0 || !rcu_in_section());
	for (uint64_t now = began;; now = os_now()) {
		uint32_t seen = event_read(&readers->ended);

		if (advance_to(target, urgency, now, deadline))
			return true;
		if (now >= deadline)
			return false;
		if (load_relaxed(&readers->sequence) & SYNCHRONIZING)
			event_wait(&readers->ended, seen, deadline);
		else if (now < began + SPIN_FOR_READERS)
			ck_pr_stall();
		else
			os_sleep(min_u64(os_nap_after(now - began), deadline - now));
	}
}

void grace_wait(void)
{
	grace_wait_until(grace_target(), AT_ONCE, NO_DEADLINE);
}

bool grace_may_wait(void)
{
	return !thread_in_callback() && !rcu_in_section();
}

uint64_t grace_started_at(void)
{
	uint64_t sequence = load_relaxed(&all_readers()->sequence);

	/* The thread that started it may have stopped polling. */
	if ((sequence & (UNDER_WAY | LOCKED)) == UNDER_WAY)
		advance(sequence, os_now(), 0);
	return load_relaxed(&all_readers()->started_at);
}

struct listing {
	void (*name)(pid_t id, void *arg);
	void *arg;
};

static bool name_if_awaited(struct known_reader *reader, unsigned long count, void *arg)
{
	const struct listing *listing = arg;

	if (is_awaited(reader, count))
		listing->name(load_relaxed(&reader->id), listing->arg);
	return true;
}

void grace_list_awaited(void (*name)(pid_t id, void *arg), void *arg)
{
	rcu_register();
	readers_visit(name_if_awaited, &(struct listing){ name, arg });
}

/* The thread that was advancing a grace period is gone, so that one starts again. */
void grace_after_fork_in_child(void)
{
	and_relaxed(&all_readers()->sequence, ~(ONE_PERIOD - 1));
	store_relaxed(&all_readers()->started_at, 0);
}
