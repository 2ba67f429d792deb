#include "grace.h"

#include "atomics.h"
#include "event.h"
#include "os.h"
#include "rcu.h"
#include "readers.h"
#include "thread.h"

#ifndef PREEMPTION_PAUSES
#define PREEMPTION_PAUSES 12
#endif
#define PREEMPTION_PAUSE (MILLISECOND / 50)
/* A writer that is running is seen outside its section well within this many reads. */
#define COUNTER_READS 64

static struct {
	/* Counts starts and ends, so it is odd while a grace period is under way. */
	_Alignas(CACHE_LINE) _Atomic uint64_t sequence;
	_Atomic uint64_t started_at;
	struct event ended;
} grace;

uint64_t grace_target(void)
{
	/*
	 * A release that writes, for run_grace_period: the thread that starts the next one must see
	 * what the caller has made unreachable.
	 */
	return (add_release(&grace.sequence, 0) + 3) & ~UINT64_C(1);
}

bool grace_has_passed(uint64_t target)
{
	/* Acquire, for run_grace_period: the readers' accesses come before the caller's. */
	return load_acquire(&grace.sequence) >= target;
}

/* Does nothing if another thread starts it first. */
static void run_grace_period(uint64_t sequence)
{
	int cancel;

	if (!cas_acquire(&grace.sequence, &sequence, sequence + 1))
		return;
	cancel = os_defer_cancel();
	store_relaxed(&grace.started_at, os_now());
	rcu_synchronize();
	store_relaxed(&grace.started_at, 0);
	add_release(&grace.sequence, 1);
	event_signal(&grace.ended);
	os_restore_cancel(cancel);
}

void grace_wait_until(uint64_t target)
{
	ASSERT(!rcu_in_section());
	while (!grace_has_passed(target)) {
		uint32_t seen = event_read(&grace.ended);
		uint64_t sequence = load_relaxed(&grace.sequence);

		if (sequence >= target)
			continue;
		if (sequence % 2)
			event_wait(&grace.ended, seen, NO_DEADLINE);
		else
			run_grace_period(sequence);
	}
}

void grace_wait(void)
{
	grace_wait_until(grace_target());
}

bool grace_may_wait(void)
{
	return !thread_in_callback() && !rcu_in_section();
}

static bool is_preempted_writer(struct known_reader *reader, const unsigned long *counter,
				void *unused)
{
	(void)unused;
	if (!load_relaxed(&reader->is_writer))
		return false;
	for (int reads = 0; reads < COUNTER_READS; reads++) {
		if (!rcu_seems_in_section(counter))
			return false;
		ck_pr_stall();
	}
	return true;
}

void wait_for_preempted_writers(void)
{
	rcu_register();
	for (int pauses = 0; pauses < PREEMPTION_PAUSES && readers_visit(is_preempted_writer, NULL);
	     pauses++)
		os_sleep(PREEMPTION_PAUSE);
}

uint64_t grace_started_at(void)
{
	return load_relaxed(&grace.started_at);
}

struct listing {
	void (*name)(pid_t id, void *arg);
	void *arg;
};

static bool name_if_awaited(struct known_reader *reader, const unsigned long *counter, void *arg)
{
	const struct listing *listing = arg;

	if (rcu_seems_awaited(counter))
		listing->name(load_relaxed(&reader->id), listing->arg);
	return false;
}

void grace_list_awaited(void (*name)(pid_t id, void *arg), void *arg)
{
	rcu_register();
	readers_visit(name_if_awaited, &(struct listing){ name, arg });
}

/* No reader came along, so every target has been reached. */
void grace_after_fork_in_child(void)
{
	store_relaxed(&grace.sequence, grace_target());
	store_relaxed(&grace.started_at, 0);
}
