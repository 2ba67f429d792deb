/* Relacy, for C. It owns the fibers, the search, the vector clocks and what a load may return. */
#ifndef RACES_CHECKER_H
#define RACES_CHECKER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
	MOST_THREADS = 5,
	STORES_KEPT = 8,    /* for each word, so a load can be up to seven stores behind */
	STACK_SIZE = 65536, /* of each fiber */
	MOST_CHOICES = 4096
};

struct search {
	void (*execute)(void); /* thread 0 */
	unsigned preemptions;
	const char *replay; /* the choices of the only execution to run, or null */

	uint64_t executions;
	/* If one was abandoned or deadlocked: two digits for each choice that led there. */
	char choices[2 * MOST_CHOICES + 1];
};

/* True if every execution ran to its end. */
bool checker_search(struct search *search);
__attribute__((noreturn)) void checker_abandon(void);

/* The search tries every answer below count. */
unsigned checker_choose(unsigned count);
void checker_allow_preemption(void);
unsigned checker_preemptions_left(void);

/* True while this execution only repeats the choices of the one before. */
bool checker_is_retracing(void);
/* The search will try no other answer to this execution's later choices. */
void checker_prune(void);

unsigned checker_thread(void);
/* Threads are numbered in the order of their creation. Each execution must create them all. */
void checker_spawn(void *(*run)(void *), void *arg);
void checker_park(void);
void checker_unpark(unsigned thread);

/* The calling thread's vector clock. */
size_t *checker_clock(void);

/* A thread's place in a clock, and the other way round: Relacy hands them out from the top. */
static inline unsigned checker_position(unsigned thread)
{
	return thread ? MOST_THREADS - thread : 0;
}

/* An atomic word's latest stores. The values are the caller's to keep, under the index returned. */
struct stores;

/* Index 0 stands for a first value that every thread has seen. They end with the execution. */
struct stores *stores_create(void);
/* How many stores behind the latest a load by this thread may be. */
unsigned stores_unseen(struct stores *stores);
unsigned stores_load(struct stores *stores, unsigned behind, bool acquires);
unsigned stores_store(struct stores *stores, bool releases);
unsigned stores_update(struct stores *stores, bool acquires, bool releases);

#ifdef __cplusplus
}
#endif

#endif
