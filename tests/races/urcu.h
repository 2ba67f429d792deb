/*
 * A model of liburcu-bp, down to the counter that the inline sections write.
 *
 * It gives a grace period's ordering and no more. A section that began before a wait ends before
 * the wait returns; a later one sees all that preceded the wait. Sections do not order each other.
 * Where a scenario polls, the counters are ordinary atomic words, and only fences order them.
 */
#ifndef RACES_URCU_H
#define RACES_URCU_H

#include <stdbool.h>
#include <stdint.h>

/* How a scenario's grace periods end. */
enum grace_model {
	BY_LIBURCU,	/* whose model has far fewer schedules than the poll */
	BY_POLL,	/* on weak memory */
	BY_POLL_ON_X86, /* where every store releases and every load acquires */
	BY_POLL_THEN_LIBURCU
};

extern enum grace_model scenario_grace;

void urcu_reset(void);
uint64_t urcu_mix_state(uint64_t hash);

/* Is an access to this word no step of a schedule? */
bool urcu_hides(const void *address);
/* Before each atomic store, which may be to the calling thread's counter. */
void urcu_note_store(const void *address, unsigned long count, const void *site);

#endif
