#include "tally.h"

#include <stdatomic.h>

#include "../system.h"

struct tally {
	struct tally *next;
	const struct recent_tally *owner; /* stands for a thread */
	uint64_t *destroyed;
	char gap[CACHE_LINE]; /* so that counting does not disturb threads that search */
	uint64_t count;
};

__thread struct recent_tally recent_tally;
uint64_t tally_epoch;
static _Atomic(struct tally *) tallies;

static struct tally *find_or_add(uint64_t *destroyed)
{
	struct tally *first = atomic_load(&tallies);

	for (struct tally *tally = first; tally; tally = tally->next)
		if (tally->owner == &recent_tally && tally->destroyed == destroyed)
			return tally;
	struct tally *added = allocate_lines(1, sizeof *added);

	added->owner = &recent_tally;
	added->destroyed = destroyed;
	do
		added->next = first;
	while (!atomic_compare_exchange_weak(&tallies, &first, added));
	return added;
}

void tally_select(uint64_t *destroyed)
{
	recent_tally =
		(struct recent_tally){ destroyed, &find_or_add(destroyed)->count, tally_epoch };
}

void tally_add_up(void)
{
	struct tally *tally = atomic_exchange(&tallies, NULL);

	while (tally) {
		struct tally *next = tally->next;

		*tally->destroyed += tally->count;
		free(tally);
		tally = next;
	}
	tally_epoch++;
}
