/* A simulated machine: processors that take turns, a clock, and a cache for each processor. */
#ifndef SIMULATION_MACHINE_H
#define SIMULATION_MACHINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "../../tests/common/fail.h"

#define LINE 64U
/* The workload's, and a few for the library's threads. */
#define MOST_PROCESSORS 320U

/* ---- system.c ---- */

/* Gives each of this many processors a thread, which must never return. Once for a process. */
void system_start(unsigned processors, void *(*run)(void *number));
/* In a round, each thread that is awake has one turn. */
void system_run(unsigned rounds);
void system_end_turn(void);

/* ---- caches.c ---- */

struct counts {
	uint64_t moves;	  /* of a line from another processor's cache, or to a new sole owner */
	uint64_t lines;	  /* the distinct ones of each turn, summed */
	uint64_t busiest; /* the most moves of any one line */
};

void caches_init(void);
void caches_begin_turn(unsigned number, uint32_t round);
void caches_begin_counting(void);
struct counts caches_counts(void);
/* Prints the code that has moved and touched the most lines. */
void caches_print_sites(uint64_t operations);

/* Zeroed, and never reused. Only this memory and static variables are followed. */
void *caches_allocate(size_t size, size_t align);
void caches_access(const void *address, size_t size, bool writes, const void *site);
#define SITE __builtin_return_address(0)

#endif
