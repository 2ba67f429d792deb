/*
 * The worker runs in rounds. A round visits each table that has work, and ends with one grace
 * period for all of them. A visit promotes what the last round gathered, drains it, and gathers
 * anew. Under load the worker pauses before a gather and not after it, so that gathered slots never
 * wait longer than their grace period.
 *
 * The worker must not use a table that is being destroyed. So it takes the table's reclaim lock
 * while it still holds its own lock, which keeps the table listed. Destroy takes the two in the
 * other order, so the worker only tries the reclaim lock, and comes back later if it is taken.
 */
#include "worker.h"

#include "../core/table.h"
#include "../core/wakeup.h"
#include "../sys/atomics.h"
#include "../sys/list.h"
#include "../sys/lock.h"
#include "../sys/os.h"
#include "../sys/rcu.h"
#include "../sys/thread.h"
#include "reclaim.h"

/* How long one table's destructors may run while other tables wait. */
#define TIME_SLICE MILLISECOND
#define MOST_BETWEEN_CLOCK_READS 1024U
/* A grace period interrupts every running thread, so under load they are spaced out. */
#define ROUND_INTERVAL MILLISECOND
/* After this many values in a round, a pause would only let inserts run out of slots. */
#define LARGE_ROUND 16384U

static struct {
	/* Keeps a fork away from the worker's registration, which liburcu does not guard. */
	struct mutex start_lock;

	struct mutex lock; /* never held during a callback or a wait */
	struct list due;   /* tables for the next round */
	struct list visiting;
	struct list members;
	bool is_running;
	pthread_t thread;
	uintptr_t thread_id; /* tells the current thread from one that is still stopping */
} worker = { .start_lock = MUTEX_INITIALIZER,
	     .lock = MUTEX_INITIALIZER,
	     .due = { &worker.due, &worker.due },
	     .visiting = { &worker.visiting, &worker.visiting },
	     .members = { &worker.members, &worker.members } };

struct round {
	bool may_gather;
	bool gathered;
	bool urgent; /* work is left, and a pause would not make its batch larger */
	size_t drained;
};

static void accept_requests(void)
{
	hantab *next;

	for (hantab *table = wakeup_take_requests(); table; table = next) {
		next = wakeup_acknowledge(table);
		if (list_is_alone(&table->work.node))
			list_move_to_end(&worker.due, &table->work.node);
	}
}

/* Drains for one time slice. Returns true if nothing ready is left. */
static bool drain_for_a_slice(hantab *table, struct round *round)
{
	uint64_t deadline = os_now() + TIME_SLICE;

	worker_set_draining(true);
	for (size_t step = 1;; step = (size_t)min_u64(2 * step, MOST_BETWEEN_CLOCK_READS)) {
		size_t count = reclaim_drain(table, step);

		round->drained += count;
		if (count < step || os_now() >= deadline)
			break;
	}
	worker_set_draining(false);
	return !reclaim_has_ready(table);
}

/* Does the table need another visit? */
static bool visit(hantab *table, struct round *round)
{
	struct gathered gathered;

	reclaim_promote(table);
	if (!table->is_polled && !drain_for_a_slice(table, round)) {
		round->urgent = true;
		return true;
	}
	if (!round->may_gather)
		return true;
	gathered = reclaim_gather(table);
	round->gathered |= gathered.any;
	/* A chain of destructors, each removing the next entry, needs a round for every link. */
	round->urgent |= gathered.on_own_stripe;
	return gathered.any;
}

/* Call with the worker's lock held. It is dropped during each visit. */
static struct round run_round(bool may_gather)
{
	struct round round = { .may_gather = may_gather };

	while (!list_is_alone(&worker.due))
		list_move_to_end(&worker.visiting, worker.due.next);
	while (!list_is_alone(&worker.visiting)) {
		hantab *table = LIST_OWNER(worker.visiting.next, hantab, work.node);
		bool unfinished;

		if (!mutex_try_lock(&table->reclaim.lock)) {
			list_move_to_end(&worker.due, &table->work.node);
			continue;
		}
		/*
		 * Unlisted during the visit, so that a request accepted meanwhile lists it again.
		 */
		list_remove(&table->work.node);
		mutex_unlock(&worker.lock);
		unfinished = visit(table, &round);
		mutex_lock(&worker.lock);
		if (unfinished)
			list_move_to_end(&worker.due, &table->work.node);
		mutex_unlock(&table->reclaim.lock);
	}
	return round;
}

struct pace {
	bool may_gather;
	uint64_t next_gather;
};

/* The pause also keeps the worker from spinning on a table whose reclaim lock is taken. */
static struct pace wait_for_next_round(struct round round, uint64_t next_gather)
{
	uint64_t now = os_now();

	if (round.gathered) {
		wait_for_preempted_writers();
		rcu_wait_for_readers();
	} else if (!round.urgent && round.drained < LARGE_ROUND && now < next_gather) {
		os_sleep(next_gather - now);
	}
	return (struct pace){ !round.gathered || round.urgent, os_now() + ROUND_INTERVAL };
}

static void *worker_main(void *thread_id)
{
	struct pace pace = { .may_gather = true };

	os_thread_name("hantab-reclaim");
	mutex_lock(&worker.start_lock);
	rcu_register();
	mutex_unlock(&worker.start_lock);
	for (;;) {
		uint32_t sequence = wakeup_sequence();
		struct round round;
		bool idle;

		mutex_lock(&worker.lock);
		if (worker.thread_id != (uintptr_t)thread_id)
			break;
		accept_requests();
		round = run_round(pace.may_gather);
		idle = list_is_alone(&worker.due);
		mutex_unlock(&worker.lock);

		if (idle && !round.gathered)
			wakeup_wait(sequence);
		else
			pace = wait_for_next_round(round, pace.next_gather);
	}
	mutex_unlock(&worker.lock);
	return NULL;
}

static bool ensure_running(void)
{
	if (!worker.is_running)
		worker.is_running =
			os_thread_start(&worker.thread, worker_main, (void *)worker.thread_id);
	return worker.is_running;
}

bool worker_add_table(hantab *table)
{
	bool is_running;

	list_init(&table->work.node);
	list_init(&table->work.membership);
	mutex_lock(&worker.lock);
	is_running = ensure_running();
	if (is_running)
		list_move_to_end(&worker.members, &table->work.membership);
	mutex_unlock(&worker.lock);
	return is_running;
}

void worker_remove_table(hantab *table)
{
	pthread_t thread;
	bool must_stop;

	mutex_lock(&worker.lock);
	/* This makes the other requesting tables due. Their requests wake the worker anyway. */
	accept_requests();
	list_remove(&table->work.node);
	list_remove(&table->work.membership);
	thread = worker.thread;
	must_stop = worker.is_running && list_is_alone(&worker.members);
	if (must_stop) {
		worker.is_running = false;
		worker.thread_id++;
	}
	mutex_unlock(&worker.lock);

	/* The caller is not the worker, which runs destructors only while it has a table. */
	if (must_stop) {
		wakeup_signal();
		os_thread_join(thread);
	}
}

void worker_block_start(void)
{
	mutex_lock(&worker.start_lock);
}

void worker_before_fork(void)
{
	mutex_lock(&worker.lock);
}

void worker_after_fork_in_parent(void)
{
	mutex_unlock(&worker.lock);
	mutex_unlock(&worker.start_lock);
}

void worker_after_fork_in_child(void)
{
	mutex_lock(&worker.lock);
	/*
	 * The fork may have cut any request or visit short, so every table is due. No grace period
	 * is owed, because the child has no readers.
	 */
	wakeup_take_requests();
	worker_set_draining(false);
	for (struct list *node = worker.members.next; node != &worker.members; node = node->next) {
		hantab *table = LIST_OWNER(node, hantab, work.membership);

		store_relaxed(&table->work.is_requested, false);
		list_move_to_end(&worker.due, &table->work.node);
	}
	worker.is_running = false;
	/* If this fails, collect still works, and the next new table tries again. */
	if (!list_is_alone(&worker.members))
		ensure_running();
	mutex_unlock(&worker.lock);
}
