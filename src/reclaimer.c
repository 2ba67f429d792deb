/*
 * The thread works in rounds. A round visits each table that has work once, and ends with one
 * grace period for all that it gathered; so what a visit finds waiting has had its grace period.
 * The thread rests before a gather, not after it, so that a batch goes stale in no queue.
 *
 * The thread reaches a table only by taking its reclaim lock while it holds its own. Destroy
 * takes the two in the other order to unlist the table, so the thread only ever tries.
 */
#include "reclaimer.h"

#include "lull.h"
#include "rcu.h"
#include "reclaim.h"

/* How long one table's destructors may run while other tables wait. */
#define TIME_SLICE MILLISECOND
#define MOST_BETWEEN_CLOCK_READS 1024U
/* A grace period interrupts every running thread, so under load they are spaced out. */
#define ROUND_INTERVAL MILLISECOND
/* After this many values in a round, a rest would save little and let inserts run out of slots. */
#define LARGE_ROUND 16384U

static struct {
	_Atomic(hantab *) callers;
	_Atomic uint32_t bell; /* changes whenever the thread should look again */
	_Atomic bool is_draining;

	/* liburcu does not guard a registration from a fork, and users cannot time this one. */
	struct mutex start_lock;

	struct mutex lock; /* never held during a callback or a wait */
	struct list due;   /* tables for the next round */
	struct list visiting;
	struct list members;
	bool is_running;
	pthread_t thread;
	uintptr_t term; /* which thread is meant: one that was told to stop may linger */
} reclaimer = { .start_lock = MUTEX_INITIALIZER,
		.lock = MUTEX_INITIALIZER,
		.due = { &reclaimer.due, &reclaimer.due },
		.visiting = { &reclaimer.visiting, &reclaimer.visiting },
		.members = { &reclaimer.members, &reclaimer.members } };

struct round {
	bool may_gather;
	bool gathered;
	bool urgent; /* there is work that no rest would batch up */
	size_t drained;
};

static void ring_bell(void)
{
	/* Release, for serve: a thread that sees the new value sees what it was rung for. */
	add_release(&reclaimer.bell, 1);
	os_wake(&reclaimer.bell);
}

SLOW_PATH void reclaimer_call(hantab *table)
{
	hantab *earlier;

	/* With the swap in answer_calls: either that one sees our work, or we call again. */
	if (!table->uses_thread || swap_acq_rel(&table->service.is_calling, true))
		return;
	earlier = load_relaxed(&reclaimer.callers);
	/* Release, for answer_calls: the link is set. */
	do
		table->service.next_caller = earlier;
	while (!cas_release(&reclaimer.callers, &earlier, table));
	if (!earlier)
		ring_bell();
}

static void answer_calls(void)
{
	hantab *table = swap_acquire(&reclaimer.callers, NULL);

	while (table) {
		hantab *next = table->service.next_caller;

		swap_acq_rel(&table->service.is_calling, false);
		if (list_is_alone(&table->service.node))
			list_move_to_end(&reclaimer.due, &table->service.node);
		table = next;
	}
}

/* Did it finish? */
static bool drain_for_a_slice(hantab *table, struct round *round)
{
	uint64_t deadline = os_now() + TIME_SLICE;

	store_relaxed(&reclaimer.is_draining, true);
	for (size_t step = 1;; step = (size_t)min_u64(2 * step, MOST_BETWEEN_CLOCK_READS)) {
		size_t count = reclaim_drain(table, step);

		round->drained += count;
		if (count < step || os_now() >= deadline)
			break;
	}
	store_relaxed(&reclaimer.is_draining, false);
	return !reclaim_has_ready(table);
}

bool reclaimer_is_draining(void)
{
	return load_relaxed(&reclaimer.is_draining);
}

/* Does the table need another visit? */
static bool visit(hantab *table, struct round *round)
{
	struct harvest harvest;

	reclaim_promote(table);
	if (!table->is_polled && !drain_for_a_slice(table, round)) {
		round->urgent = true;
		return true;
	}
	if (!round->may_gather)
		return true;
	harvest = reclaim_gather(table);
	round->gathered |= harvest.any;
	/* A chain of destructors, each removing the next entry, needs a round for every link. */
	round->urgent |= harvest.on_own_stripe;
	return harvest.any;
}

/* With the lock held, which it drops during each visit. */
static struct round run_round(bool may_gather)
{
	struct round round = { .may_gather = may_gather };

	while (!list_is_alone(&reclaimer.due))
		list_move_to_end(&reclaimer.visiting, reclaimer.due.next);
	while (!list_is_alone(&reclaimer.visiting)) {
		hantab *table = LIST_OWNER(reclaimer.visiting.next, hantab, service.node);
		bool unfinished;

		if (!mutex_try_lock(&table->reclaim.lock)) {
			list_move_to_end(&reclaimer.due, &table->service.node);
			continue;
		}
		/* Unlisted during the visit, so that a call that is answered meanwhile is kept. */
		list_remove(&table->service.node);
		mutex_unlock(&reclaimer.lock);
		unfinished = visit(table, &round);
		mutex_lock(&reclaimer.lock);
		if (unfinished)
			list_move_to_end(&reclaimer.due, &table->service.node);
		mutex_unlock(&table->reclaim.lock);
	}
	return round;
}

struct pace {
	bool may_gather;
	uint64_t next_gather;
};

/* The rest also spaces out the attempts on a table whose reclaim lock is taken. */
static struct pace wait_for_next_round(struct round round, uint64_t next_gather)
{
	uint64_t now = os_now();

	if (round.gathered) {
		lull_await();
		rcu_wait_for_readers();
	} else if (!round.urgent && round.drained < LARGE_ROUND && now < next_gather) {
		os_sleep(next_gather - now);
	}
	return (struct pace){ !round.gathered || round.urgent, os_now() + ROUND_INTERVAL };
}

static void *serve(void *term)
{
	struct pace pace = { .may_gather = true };

	os_thread_name("hantab-reclaim");
	mutex_lock(&reclaimer.start_lock);
	rcu_register();
	mutex_unlock(&reclaimer.start_lock);
	for (;;) {
		/* Acquire, for ring_bell. Before looking, so as to sleep through no later ring. */
		uint32_t bell = load_acquire(&reclaimer.bell);
		struct round round;
		bool idle;

		mutex_lock(&reclaimer.lock);
		if (reclaimer.term != (uintptr_t)term)
			break;
		answer_calls();
		round = run_round(pace.may_gather);
		idle = list_is_alone(&reclaimer.due);
		mutex_unlock(&reclaimer.lock);

		if (idle && !round.gathered)
			os_wait(&reclaimer.bell, bell);
		else
			pace = wait_for_next_round(round, pace.next_gather);
	}
	mutex_unlock(&reclaimer.lock);
	return NULL;
}

static bool ensure_running(void)
{
	if (!reclaimer.is_running)
		reclaimer.is_running =
			os_thread_start(&reclaimer.thread, serve, (void *)reclaimer.term);
	return reclaimer.is_running;
}

bool reclaimer_add_table(hantab *table)
{
	bool is_running;

	list_init(&table->service.node);
	list_init(&table->service.membership);
	mutex_lock(&reclaimer.lock);
	is_running = ensure_running();
	if (is_running)
		list_move_to_end(&reclaimer.members, &table->service.membership);
	mutex_unlock(&reclaimer.lock);
	return is_running;
}

void reclaimer_remove_table(hantab *table)
{
	pthread_t thread;
	bool must_stop;

	mutex_lock(&reclaimer.lock);
	/* This leaves the other callers due. The bell has been rung for them, or is about to be. */
	answer_calls();
	list_remove(&table->service.node);
	list_remove(&table->service.membership);
	thread = reclaimer.thread;
	must_stop = reclaimer.is_running && list_is_alone(&reclaimer.members);
	if (must_stop) {
		reclaimer.is_running = false;
		reclaimer.term++;
	}
	mutex_unlock(&reclaimer.lock);

	/* The thread cannot be the caller: it runs user code only for a table that is there. */
	if (must_stop) {
		ring_bell();
		os_thread_join(thread);
	}
}

void reclaimer_hold_off_start(void)
{
	mutex_lock(&reclaimer.start_lock);
}

void reclaimer_before_fork(void)
{
	mutex_lock(&reclaimer.lock);
}

void reclaimer_after_fork_in_parent(void)
{
	mutex_unlock(&reclaimer.lock);
	mutex_unlock(&reclaimer.start_lock);
}

void reclaimer_after_fork_in_child(void)
{
	mutex_lock(&reclaimer.lock);
	/* Any call or visit may have been cut short, so all are due. No reader came along. */
	store_relaxed(&reclaimer.callers, NULL);
	store_relaxed(&reclaimer.is_draining, false);
	for (struct list *node = reclaimer.members.next; node != &reclaimer.members;
	     node = node->next) {
		hantab *table = LIST_OWNER(node, hantab, service.membership);

		store_relaxed(&table->service.is_calling, false);
		list_move_to_end(&reclaimer.due, &table->service.node);
	}
	reclaimer.is_running = false;
	/* If this fails, collect still works, and the next new table tries again. */
	if (!list_is_alone(&reclaimer.members))
		ensure_running();
	mutex_unlock(&reclaimer.lock);
}
