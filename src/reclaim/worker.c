/*
 * A worker runs in rounds. A round visits each table that has work, and ends with one grace period
 * for all of them. A visit promotes what the last round gathered, drains it for at most a time
 * slice, and gathers anew. Under load the worker pauses before a gather and not after it, so that
 * gathered slots never wait longer than their grace period.
 *
 * The worker must not use a table that is being destroyed. So it takes the table's reclaim lock
 * while it still holds the workers' lock, which keeps the table listed. Destroy takes the two in
 * the other order, so the worker only tries the reclaim lock, and comes back later if it is taken.
 *
 * A destructor that blocks must hold up no other table. So a worker with several tables has a
 * second thread, the standby. If a visit lasts long while other tables wait, the standby takes
 * over, and starts another. The old thread stays with its table until that has no ready value, and
 * then ends.
 */
#include "worker.h"

#include <errno.h>

#include "../alloc/throttle.h"
#include "../core/wakeup.h"
#include "../sys/grace.h"
#include "../sys/service.h"
#include "reclaim.h"

#define LONGEST_VISIT (10 * MILLISECOND)
/* A grace period interrupts every running thread, so under load they are spaced out. */
#define ROUND_INTERVAL MILLISECOND
/* After this many values in a round, a pause would only let inserts run out of slots. */
#define LARGE_ROUND 16384U
/* About what it takes to wake a sleeping thread. */
#ifndef LONGEST_SPIN
#define LONGEST_SPIN (MILLISECOND / 25)
#endif

struct worker {
	struct wakeup wakeup;
	struct event dismissal; /* of the standby */
	enum scheduling scheduling;
	/* Under the workers' lock. */
	struct service service;
	struct service standby;
	hantab *visited;
	uint64_t visited_since;
	struct list due; /* tables for the next round */
	struct list visiting;
	size_t table_count;
};

/* Never held during a callback or a wait. */
static struct mutex workers_lock = MUTEX_INITIALIZER;
/* See matters_after_fork. Forks are blocked while it changes. */
static struct list known_tables = LIST_INITIALIZER(known_tables);
static size_t follow_ups;
static struct worker shared_worker = {
	.due = LIST_INITIALIZER(shared_worker.due),
	.visiting = LIST_INITIALIZER(shared_worker.visiting),
};

static struct worker *worker_of(const hantab *table)
{
	return CONTAINER_OF(table->work.wakeup, struct worker, wakeup);
}

struct round {
	struct worker *worker;
	struct sorter *sorter;
	uint32_t work_seen; /* the event, from before the requests were taken */
	bool may_gather;
	bool is_hurried;
	bool has_several_tables;
	bool has_ready;	 /* a slice has run out */
	bool is_urgent;	 /* work is left, and a pause would not make its batch larger */
	uint64_t target; /* the grace period that the round's tables need, or zero */
	size_t drained;
};

static void accept_requests(struct worker *worker)
{
	for (hantab *table = wakeup_take_requests(&worker->wakeup); table;
	     table = table->work.next_request) {
		table->work.is_owed_answer = true;
		if (list_is_alone(&table->work.node))
			list_move_to_end(&worker->due, &table->work.node);
	}
}

/* Returns false if the time ran out first. */
static bool drain_for_a_slice(hantab *table, struct round *round, enum deference deference)
{
	struct wakeup *wakeup = &round->worker->wakeup;
	struct slice slice = { .deadline = os_now() + TIME_SLICE,
			       .event = round->has_several_tables ? NULL : &wakeup->work,
			       .seen = round->work_seen,
			       .deference = deference,
			       .sorter = round->sorter };

	round->drained += reclaim_drain(table, SIZE_MAX, &slice);
	/* A chain of destructors, each removing the next entry, needs a round for every link. */
	round->is_urgent |= this_thread()->has_left_work;
	if (slice.is_over)
		throttle_note_drain(table, true);
	return !slice.is_over;
}

/* Does the table need another visit? */
static bool visit(hantab *table, struct round *round, bool *is_owed_answer)
{
	enum deference deference = round->is_hurried ? SKIP_IF_BUSY : SKIP_IF_SERVED;
	struct outstanding left;
	bool is_behind;

	reclaim_advance(table, deference, false);
	do
		is_behind = worker_destroys(table) && !drain_for_a_slice(table, round, deference);
	while (is_behind && load_relaxed(&table->work.keeps_its_thread) &&
	       !table->inserts_per_turn);
	round->has_ready |= is_behind;
	round->is_urgent |= is_behind;
	if (!round->may_gather && !round->is_urgent)
		return true;
	if (*is_owed_answer)
		wakeup_answer(table);
	*is_owed_answer = false;
	left = reclaim_advance(table, deference, true);
	round->target = max_u64(round->target, left.target);
	return is_behind || left.target || left.is_with_inserts;
}

static void flush(hantab *table)
{
	/* A stalled reader must not hold up the values that are ready. */
	if (!grace_wait_until(grace_target(), AT_ONCE, os_now() + LONGEST_VISIT))
		reclaim_drain(table, SIZE_MAX, UNLIMITED_SLICE);
	reclaim_catch_up(table, KEEP_LOCK);
	reclaim_drain(table, SIZE_MAX, UNLIMITED_SLICE);
}

/* Call with the workers' lock held, which it drops meanwhile, and with the table's reclaim lock. */
static void visit_unlisted(hantab *table, struct round *round)
{
	struct worker *worker = round->worker;
	bool is_owed_answer = table->work.is_owed_answer;
	bool must_flush = load_relaxed(&table->work.must_flush);
	bool unfinished;

	table->work.is_owed_answer = false;
	worker->visited = table;
	worker->visited_since = os_now();
	mutex_unlock(&workers_lock);
	this_thread()->has_left_work = false;
	if (must_flush)
		flush(table);
	unfinished = visit(table, round, &is_owed_answer);
	mutex_lock(&workers_lock);
	follow_ups += this_thread()->has_left_work;
	if (must_flush)
		store_relaxed(&table->work.must_flush, false);
	table->work.is_owed_answer |= is_owed_answer;
	if (service_continues(&worker->service)) {
		worker->visited = NULL;
	} else {
		store_relaxed(&table->work.keeps_its_thread, false);
		unfinished = true;
		event_signal(&worker->wakeup.work);
	}
	if (unfinished || load_relaxed(&table->work.must_flush))
		list_move_to_end(&worker->due, &table->work.node);
}

/* Call with the workers' lock held. False if the standby has taken over. */
static bool run_round(struct round *round)
{
	struct worker *worker = round->worker;

	while (!list_is_alone(&worker->due))
		list_move_to_end(&worker->visiting, worker->due.next);
	round->has_several_tables = worker->visiting.next != worker->visiting.previous;
	while (service_continues(&worker->service) && !list_is_alone(&worker->visiting)) {
		hantab *table = CONTAINER_OF(worker->visiting.next, hantab, work.node);

		/* Unlisted meanwhile, so that a request that is accepted lists it again. */
		list_remove(&table->work.node);
		if (mutex_try_lock(&table->reclaim.lock)) {
			visit_unlisted(table, round);
			mutex_unlock(&table->reclaim.lock);
		} else if (!load_relaxed(&table->work.keeps_its_thread)) {
			list_move_to_end(&worker->due, &table->work.node);
		}
	}
	return service_continues(&worker->service);
}

struct pace {
	bool may_gather;
	bool is_hurried; /* from one pause to the next */
	uint32_t hurry_seen;
	uint64_t next_gather;
};

/* A thread that has just waited may well wait again, and would first have to wake the worker. */
static void spin_for_next_waiter(const struct event *hurry, uint32_t seen)
{
	uint64_t end = os_now() + (processor_count() > 1 ? LONGEST_SPIN : 0);

	while (!event_has_changed(hurry, seen) && os_now() < end)
		ck_pr_stall();
}

/* The pause also keeps the worker from spinning on a table whose reclaim lock is taken. */
static void wait_for_next_round(const struct round *round, struct pace *pace)
{
	struct event *hurry = &round->worker->wakeup.hurry;

	if (round->has_ready) {
		grace_poll(round->target, os_now());
	} else if (round->target) {
		grace_wait_until(round->target, round->is_hurried ? AT_ONCE : SPACED_OUT,
				 NO_DEADLINE);
	} else if (!round->is_urgent && round->drained < LARGE_ROUND) {
		if (pace->is_hurried)
			spin_for_next_waiter(hurry, pace->hurry_seen);
		if (!event_has_changed(hurry, pace->hurry_seen) && os_now() < pace->next_gather)
			event_wait(hurry, pace->hurry_seen, pace->next_gather);
		pace->is_hurried = event_has_changed(hurry, pace->hurry_seen);
		pace->hurry_seen = event_read(hurry);
	}
	pace->may_gather = !round->target || round->is_urgent;
	pace->next_gather = os_now() + ROUND_INTERVAL;
}

static void run_rounds(struct worker *worker, struct service_thread *self)
{
	struct sorter sorter = { 0 };
	bool is_alone = false;
	struct pace pace = { .may_gather = true, .hurry_seen = event_read(&worker->wakeup.hurry) };

	for (;;) {
		struct round round = { .worker = worker,
				       .sorter = &sorter,
				       .work_seen = event_read(&worker->wakeup.work),
				       .may_gather = pace.may_gather,
				       .is_hurried = pace.is_hurried ||
						     event_has_changed(&worker->wakeup.hurry,
								       pace.hurry_seen) };
		bool is_idle;

		mutex_lock(&workers_lock);
		if (!service_continues(&worker->service))
			break;
		if (is_alone) {
			store_relaxed(&worker->wakeup.has_no_thread, true);
			service_quit(&worker->service);
			break;
		}
		accept_requests(worker);
		if (!run_round(&round))
			break;
		is_idle = list_is_alone(&worker->due);
		mutex_unlock(&workers_lock);

		if (is_idle)
			is_alone = !service_sleep(self, round.work_seen, NO_DEADLINE);
		else
			wait_for_next_round(&round, &pace);
	}
	mutex_unlock(&workers_lock);
}

/* ---- The standby ---- */

static void *worker_main(void *arg);

static bool start_worker(struct worker *worker, size_t tables)
{
	enum scheduling scheduling = worker->scheduling;
	bool is_running = service_start(&worker->service, scheduling, worker_main, worker);

	store_relaxed(&worker->wakeup.has_no_thread, !is_running);
	if (is_running)
		store_relaxed(&worker->wakeup.start, NULL);
	/* Without it the worker still works. The next table tries again. */
	if (is_running && tables > 1)
		service_start(&worker->standby, scheduling, worker_main, worker);
	return is_running;
}

/* Could one table be holding up another? If not, only a request can change that. */
static bool has_rivals(const struct worker *worker)
{
	const struct list *lists[] = { &worker->due, &worker->visiting };
	size_t count = worker->visited != NULL;

	for (size_t i = 0; i < 2; i++) {
		for (struct list *node = lists[i]->next; node != lists[i] && count < 2;
		     node = node->next)
			count += CONTAINER_OF(node, hantab, work.node) != worker->visited;
	}
	return count >= 2;
}

static void take_over(struct worker *worker)
{
	store_relaxed(&worker->visited->work.keeps_its_thread, true);
	worker->visited = NULL;
	service_replace(&worker->service, &worker->standby);
	start_worker(worker, worker->table_count);
}

/* Returns once the thread is not the standby. */
static void stand_by(struct worker *worker, struct service_thread *self)
{
	for (bool is_alone = false;;) {
		uint32_t work_seen = event_read(&worker->wakeup.work);
		uint32_t dismissal_seen = event_read(&worker->dismissal);
		bool must_watch;

		mutex_lock(&workers_lock);
		if (!service_continues(&worker->standby))
			break;
		if (is_alone) {
			service_quit(&worker->standby);
			break;
		}
		accept_requests(worker);
		must_watch = has_rivals(worker);
		if (must_watch && worker->visited &&
		    os_now() >= worker->visited_since + LONGEST_VISIT) {
			take_over(worker);
			break;
		}
		mutex_unlock(&workers_lock);

		is_alone = !must_watch && !service_sleep(self, work_seen, NO_DEADLINE);
		/* Also after a request, so that few of those have to wake this thread. */
		event_wait(&worker->dismissal, dismissal_seen, os_now() + LONGEST_VISIT);
	}
	mutex_unlock(&workers_lock);
}

static void *worker_main(void *arg)
{
	struct worker *worker = arg;
	struct service_thread self;

	service_begin(&self, "hantab-reclaim", &worker->wakeup.work, worker->scheduling);
	stand_by(worker, &self);
	run_rounds(worker, &self);
	service_end(&self);
	return NULL;
}

/* ---- A table's worker ---- */

static struct worker *allocate_worker(hantab *table)
{
	struct worker *worker =
		memory_allocate(&table->memory, sizeof *worker, _Alignof(struct worker));

	if (worker) {
		*worker = (struct worker){ .scheduling = SCHEDULED_AS_CREATOR };
		list_init(&worker->due);
		list_init(&worker->visiting);
	}
	return worker;
}

static void free_worker(hantab *table, struct worker *worker)
{
	if (worker != &shared_worker)
		memory_free(&table->memory, worker, sizeof *worker);
}

/*
 * A forked child must visit the tables that have a worker, and those whose destructors the
 * program's threads may have been running. It skips heapless ones, whose memory the program may
 * reuse without destroying them.
 */
static bool matters_after_fork(const hantab *table)
{
	return uses_worker(table) || (table->destroys_at_once && table->destructor &&
				      !memory_is_heapless(&table->memory));
}

bool worker_add_table(hantab *table, bool has_own_thread)
{
	struct worker *worker = NULL;
	bool is_served = true;

	if (!matters_after_fork(table))
		return true;
	if (uses_worker(table)) {
		worker = has_own_thread ? allocate_worker(table) : &shared_worker;
		if (!worker)
			return false;
		table->work.wakeup = &worker->wakeup;
	}
	list_init(&table->work.node);
	list_init(&table->work.membership);
	mutex_lock(&workers_lock);
	if (worker)
		is_served = start_worker(worker, worker->table_count + 1);
	if (is_served) {
		fork_block();
		list_move_to_end(&known_tables, &table->work.membership);
		if (worker)
			worker->table_count++;
		fork_unblock();
	}
	mutex_unlock(&workers_lock);
	if (!is_served)
		free_worker(table, worker);
	return is_served;
}

void worker_remove_table(hantab *table)
{
	struct worker *worker = uses_worker(table) ? worker_of(table) : NULL;
	struct service stopped = { 0 };
	struct service standby = { 0 };

	if (!matters_after_fork(table))
		return;
	mutex_lock(&workers_lock);
	/* This makes the other requesting tables due. Their requests wake the worker anyway. */
	if (worker)
		accept_requests(worker);
	list_remove(&table->work.node);
	fork_block();
	list_remove(&table->work.membership);
	/* The caller is not that worker, which runs destructors only while it has a table. */
	if (worker && --worker->table_count == 0) {
		stopped = service_stop(&worker->service);
		standby = service_stop(&worker->standby);
	}
	fork_unblock();
	mutex_unlock(&workers_lock);

	if (stopped.is_running || standby.is_running) {
		event_signal(&worker->dismissal);
		wakeup_hurry(&worker->wakeup);
	}
	service_join(stopped);
	service_join(standby);
	free_worker(table, worker);
}

/* ---- Fork and exit ---- */

struct workload workers_hurry(size_t (*measure)(hantab *table), uint64_t deadline)
{
	struct workload load = { 0 };

	if (!mutex_lock_until(&workers_lock, deadline))
		return load;
	list_for_each(node, &known_tables) {
		hantab *table = CONTAINER_OF(node, hantab, work.membership);
		size_t amount = 0;

		if (table->destructor && worker_destroys(table) &&
		    worker_of(table)->service.is_running && !thread_in_destructor_of(table))
			amount = measure(table);
		if (amount > 0)
			wakeup_hurry(table->work.wakeup);
		load.sum += amount;
	}
	load.follow_ups = follow_ups;
	mutex_unlock(&workers_lock);
	return load;
}

static void start_on_demand(struct wakeup *wakeup)
{
	struct worker *worker = CONTAINER_OF(wakeup, struct worker, wakeup);
	int saved_errno = errno;

	mutex_lock(&workers_lock);
	if (load_relaxed(&wakeup->start))
		start_worker(worker, worker->table_count);
	mutex_unlock(&workers_lock);
	errno = saved_errno;
}

static void leave_without_thread(struct worker *worker)
{
	*worker = (struct worker){ .wakeup.start = start_on_demand,
				   .table_count = worker->table_count };
	list_init(&worker->due);
	list_init(&worker->visiting);
}

/* The fork may have cut a change of its list short. */
static bool is_known_to_worker(const hantab *table)
{
	const struct list *node = &table->work.node;

	return node->next != node || node->previous != node || table->work.is_owed_answer ||
	       load_relaxed(&table->work.is_requested) || load_relaxed(&table->work.must_flush) ||
	       load_relaxed(&table->work.keeps_its_thread);
}

/* It writes to no idle table, whose memory the child then need not copy. */
void workers_after_fork_in_child(bool (*take_over_values)(hantab *table))
{
	leave_without_thread(&shared_worker);
	list_for_each(node, &known_tables) {
		hantab *table = CONTAINER_OF(node, hantab, work.membership);
		struct worker *worker = uses_worker(table) ? worker_of(table) : NULL;

		if (worker && worker != &shared_worker)
			leave_without_thread(worker);
		if ((!take_over_values(table) && !is_known_to_worker(table)) || !worker)
			continue;
		store_relaxed(&table->work.keeps_its_thread, false);
		store_relaxed(&table->work.is_requested, false);
		store_relaxed(&table->work.must_flush, false);
		table->work.is_owed_answer = false;
		list_init(&table->work.node);
		list_move_to_end(&worker->due, &table->work.node);
	}
}
