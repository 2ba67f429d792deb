/*
 * Tells when an execution has come to a state that the search has been through.
 *
 * A thread's trail is a hash of all that it has learnt: the store that each atomic step read or
 * followed, each clock it acquired, and whatever the models told it. Together, the trails fix every
 * thread's stack and plain accesses, unless those race, which fails the execution. So a state is
 * the trails and the models' own variables, and a new model must add to both. races --audit catches
 * an omission that changes how a race ends.
 *
 * A race on a variable in a thread's stack is neither reported nor followed.
 */
#ifndef RACES_STATES_H
#define RACES_STATES_H

#include "checker.h"

/* Where a thread can be suspended. Arbitrary, so that no other fact is the same. */
#define CAME_TO_STEP UINT64_C(0x6a09e667f3bcc908)
#define BEGAN_WAIT UINT64_C(0xbb67ae8584caa73b)

extern uint64_t trails[MOST_THREADS];

/* A thread that reads its own store mixes its trail with itself, which a plain XOR would cancel. */
static inline uint64_t mix(uint64_t hash, uint64_t word)
{
	hash = ((hash + 1) * UINT64_C(0xd6e8feb86659fd93) ^ word) * UINT64_C(0x9e3779b97f4a7c15);
	return hash ^ hash >> 32;
}

uint64_t mix_bytes(uint64_t hash, const void *bytes, size_t size);

/* For the calling thread. Returns its new trail. */
uint64_t trail_add(uint64_t fact);

void states_forget(void);
/* Records the state. False if the search has been there with at least as much of each left. */
bool states_visit(uint64_t models, unsigned preemptions_left, unsigned stale_reads_left);

#endif
