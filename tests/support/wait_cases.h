/*
 * Runs a test once for each kind of table and each of hantab_wait and hantab_wait_all. A failure
 * names the case, and CK_RUN_CASE selects one.
 */
#ifndef TESTS_WAIT_CASES_H
#define TESTS_WAIT_CASES_H

#include "gate.h"

enum trait {
	ANY_CASE = 0,
	WAITS_FOR_ONE = 1 << 0,
	WAITS_FOR_ALL = 1 << 1,
	FOLLOWS_READERS = 1 << 2, /* it has a destructor, or copies */
	HAS_DESTRUCTOR = 1 << 3,  /* which is destroy_at_gate */
	HAS_OLD_VALUES = 1 << 4,  /* a destructor, and pointers */
	HAS_THREAD = 1 << 5,
	HAS_NO_THREAD = 1 << 6,
	THREAD_DESTROYS = 1 << 7,
	CALLER_DESTROYS = 1 << 8
};

/* Adds the tests for each case that has all these traits. Each must begin with open_case(_i). */
#define ADD_WAIT_CASES(suite, traits, ...) \
	add_wait_cases(suite, traits, (const TTest *const[]){ __VA_ARGS__, NULL })
void add_wait_cases(Suite *suite, unsigned traits, const TTest *const *tests);

enum {
	CASE_CAPACITY = 8
};

/* Opens the fixture's table, with room for CASE_CAPACITY entries. */
void open_case(int number);
bool case_has(unsigned traits);

/* The entry that the calls below remove and wait for. */
extern hantab_handle awaited;

/* Inserts a pointer or a copy, as the table needs. */
hantab_handle insert_any(void);
void remove_new_entry(void);
/* The same, and returns a reference to it. */
hantab_ref remove_referenced_entry(void);

/* hantab_wait or hantab_wait_all, as the case has it. */
hantab_status wait_at_most(uint64_t timeout_ns);
hantab_status wait_for_ever(void);

#endif
