/*
 * Counts destructors that may run on several threads at once. An atomic count would charge their
 * table for a locked instruction that no other pays, so each thread keeps a plain tally for each
 * object->destroyed that it meets. One table at a time may use this.
 */
#ifndef BENCH_TALLY_H
#define BENCH_TALLY_H

#include "../contender.h"

/* The tally that a thread used last. */
struct recent_tally {
	const uint64_t *destroyed;
	uint64_t *count;
	uint64_t epoch;
};

extern __thread struct recent_tally recent_tally;
/* Advances when the tallies are freed, since the library's thread outlives them. */
extern uint64_t tally_epoch;

/* Sets recent_tally. Only a thread's first call for a counter makes an atomic write. */
void tally_select(uint64_t *destroyed);
/* Once no destructor can run: adds each tally to its counter, and frees it. */
void tally_add_up(void);

static inline void tally_destroyed(const struct object *object)
{
	if (recent_tally.destroyed != object->destroyed || recent_tally.epoch != tally_epoch)
		tally_select(object->destroyed);
	++*recent_tally.count;
}

#endif
