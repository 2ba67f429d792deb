/*
 * Runs each case as the main thread of a newly executed process. Check cannot: its tests run in a
 * fork, and may not end by pthread_exit.
 */
#ifndef HOSTS_CASES_H
#define HOSTS_CASES_H

#include <hantab.h>

#include "../common/callbacks.h"
#include "../common/children.h"
#include "../common/clock.h"
#include "../common/require.h"
#include "../common/threads.h"

#ifdef __GLIBC__
#define HAS_GLIBC true
#else
#define HAS_GLIBC false
#endif

/* It passes if its process ends with status 0. A list of cases ends with a zeroed one. */
struct host_case {
	const char *name;
	void (*run)(void);
};

/* clang-format off */
#define CASE(function) { #function, function }
/* clang-format on */

__attribute__((noreturn)) void skip_case(const char *reason);
/* Skips the case with any other C library. */
void skip_without_glibc(const char *reason);

/* Each is in the file of the same name. */
extern const struct host_case exiting_cases[];
extern const struct host_case fork_locks_cases[];
extern const struct host_case forking_cases[];
extern const struct host_case main_exit_cases[];
extern const struct host_case reserve_cases[];
extern const struct host_case sandbox_cases[];
extern const struct host_case scheduling_cases[];
extern const struct host_case small_tables_cases[];
extern const struct host_case stack_cases[];
extern const struct host_case workers_cases[];

#endif
