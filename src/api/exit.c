/*
 * Exit handlers and static destructors run in the reverse order of their registration, and ours
 * must come first. glibc runs the destructors of the exiting thread's thread-locals before any of
 * them, so the main thread has one that registers our handler. Other threads, and other C
 * libraries, make do with the one that is registered with the first table.
 *
 * The library's threads go on afterwards, because later handlers may use the tables.
 */
#include <stdlib.h>
#include <unistd.h>

#include "../core/wakeup.h"
#include "../reclaim/worker.h"
#include "api.h"

#define PATIENCE_AT_EXIT SECOND

static size_t ask_for_flush(hantab *table)
{
	if (count_backlog(table) == 0)
		return 0;
	store_relaxed(&table->work.must_flush, true);
	wakeup_request(table);
	return 1;
}

/* Changes with any progress of a flush, and is zero after it. */
static size_t measure_flush(hantab *table)
{
	return load_relaxed(&table->work.must_flush)
		       ? 1 + load_relaxed(&table->reclaim.destructors_run)
		       : 0;
}

/* False if it has given up. */
static bool await_flush(struct workload *load)
{
	uint64_t began = os_now();

	for (uint64_t moved_at = began, now = began; load->sum > 0; now = os_now()) {
		size_t before = load->sum;

		if (now >= moved_at + PATIENCE_AT_EXIT)
			return false;
		os_sleep(os_nap_after(now - began));
		*load = workers_hurry(measure_flush, now + PATIENCE_AT_EXIT);
		if (load->sum != before)
			moved_at = os_now();
	}
	return true;
}

/* Destructors may remove more values, and may do so for ever. So those get a fixed time. */
static bool flush_tables(void)
{
	uint64_t deadline = NO_DEADLINE;
	struct workload load;
	size_t seen;

	do {
		load = workers_hurry(ask_for_flush, os_now() + PATIENCE_AT_EXIT);
		seen = load.follow_ups;
		if (!await_flush(&load))
			return false;
		deadline = min_u64(deadline, os_now() + PATIENCE_AT_EXIT);
	} while (load.follow_ups != seen && os_now() < deadline);
	return true;
}

/* It is registered twice. The second run is for what the handlers in between have removed. */
static void finish_removed_values(void)
{
	static _Atomic bool has_run;
	static _Atomic bool has_given_up;

	if (load_relaxed(&has_given_up) ||
	    (load_relaxed(&has_run) && !this_thread()->has_left_work))
		return;
	store_relaxed(&has_given_up, !flush_tables());
	store_relaxed(&has_run, true);
	this_thread()->has_left_work = false;
}

static void add_exit_handler(void)
{
	(void)atexit(finish_removed_values);
}

#ifdef __GLIBC__
/* NOLINTNEXTLINE(*-reserved-identifier,cert-dcl*) */
extern int __cxa_thread_atexit_impl(void (*run)(void *), void *arg, void *in_this_object);

static void add_handler_if_main(void *unused)
{
	(void)unused;
	if (os_thread_id() == getpid())
		add_exit_handler();
}

/* For the thread that loads the library or creates a table. A fork can make any the main one. */
__attribute__((constructor)) static void watch_this_thread(void)
{
	static FAST_THREAD_LOCAL bool is_watched;
	static char anchor;

	if (!is_watched)
		is_watched = __cxa_thread_atexit_impl(add_handler_if_main, NULL, &anchor) == 0;
}
#else
#define watch_this_thread() (void)0
#endif

void exit_watch(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, add_exit_handler);
	watch_this_thread();
}
