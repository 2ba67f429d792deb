/* The suites of this directory, each the file of the same name, and what they share. */
#ifndef TESTS_PROCESS_H
#define TESTS_PROCESS_H

#include <sys/types.h>

#include "../support/fixture.h"

/* In tests/process/portable. */
Suite *frozen_writer_suite(void);
Suite *signal_handler_suite(void);
Suite *cancellation_suite(void);
Suite *thread_exit_suite(void);
Suite *urcu_bp_host_suite(void);
Suite *urcu_memb_host_suite(void);
Suite *interrupted_waits_suite(void);
Suite *stall_reports_suite(void);
Suite *cached_slots_suite(void);

/* In tests/process/native. */
Suite *addr2line_suite(void);
Suite *denied_calls_suite(void);
Suite *fork_suite(void);
Suite *exit_suite(void);
Suite *host_signals_suite(void);
Suite *fork_reclaiming_suite(void);
Suite *fork_stripes_suite(void);
Suite *sleeps_suite(void);

/* ---- workload.c ---- */

enum {
	/* So many of values[] stay in the table from start to end. */
	RESIDENTS = 16
};

/* The value of entries that are there only to keep the library busy. */
extern struct value filler;
/* As count_destruction, but ignores the filler. */
void count_unless_filler(void *value, hantab_handle handle, void *context);

/* Safe in a signal handler. */
bool residents_resolve(void);
/* Inserts a filler, looks it up and removes it. */
void cycle_entry(void);
/* Makes the table grow by a page or more, and gives that back. */
bool can_grow_and_shrink(void);
/* The same, as an expectation. */
void grow_and_shrink(void);
/* A removed value reaches the destructor with no further call. */
void assert_reclaims_unasked(size_t index);

/*
 * Sleeps for a seeded time of up to 0.2 ms, so that what follows finds the other threads at a
 * different point each time. For the main thread.
 */
void pause_randomly(void);
void handle_signal(int number, void (*handler)(int));
void block_signal(int number);

/* Another thread, which repeats a step from start to stop. */
struct loop {
	pthread_t thread;
	void (*step)(void);
	atomic_uint steps;
	atomic_bool must_stop;
};

/* Returns after the first step. */
void start_loop(struct loop *loop, void (*step)(void));
void stop_loop(struct loop *loop);
/* Hundreds of times, stops a loop wherever a signal finds it, and runs the other function. */
void run_beside_frozen_loop(void (*step)(void), void (*meanwhile)(void));

/* Threads that read, write, grow, shrink and collect a table which holds the residents. */
void start_workload(void);
void stop_workload(void);

#endif
