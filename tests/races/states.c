#include "states.h"

#include <string.h>

#include "threads.h"

/* A state that is pushed out is only explored again. */
#define STATES_KEPT (1U << 24)

/* The tag and the place in the table are separate hashes, since 48 bits alone could collide. */
struct visit {
	uint64_t tag : 48;
	uint64_t preemptions_left : 8;
	uint64_t stale_reads_left : 8;
};

uint64_t trails[MOST_THREADS];

static struct visit visits[STATES_KEPT];
static uint64_t pass;

uint64_t mix_bytes(uint64_t hash, const void *bytes, size_t size)
{
	const unsigned char *next = bytes;
	uint64_t word;

	for (; size >= sizeof word; size -= sizeof word, next += sizeof word) {
		memcpy(&word, next, sizeof word);
		hash = mix(hash, word);
	}
	for (; size > 0; size--)
		hash = mix(hash, *next++);
	return hash;
}

uint64_t trail_add(uint64_t fact)
{
	return trails[thread_self] = mix(trails[thread_self], fact);
}

void states_forget(void)
{
	pass++;
}

bool states_visit(uint64_t models, unsigned preemptions_left, unsigned stale_reads_left)
{
	uint64_t place = mix_bytes(mix(pass, models), trails, sizeof trails);
	uint64_t tag = mix(mix_bytes(~pass, trails, sizeof trails), models) >> 16;
	struct visit *visit = &visits[place % STATES_KEPT];

	if (visit->tag == tag && visit->preemptions_left >= preemptions_left &&
	    visit->stale_reads_left >= stale_reads_left)
		return false;
	*visit = (struct visit){ tag, preemptions_left, stale_reads_left };
	return true;
}
