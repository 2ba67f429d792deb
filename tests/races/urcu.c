#include "urcu.h"

#include <string.h>

#include "explore.h"
#include "memory.h"
#include "states.h"
#include "system.h"
#include "threads.h"
#include "trace.h"

struct reader {
	unsigned begun, ended; /* outermost sections */
	struct clock end;      /* of the latest */
};

/* A thread's latest wait. */
struct grace {
	unsigned awaited[MOST_THREADS]; /* how many sections each thread had begun */
	struct clock ends;
};

unsigned long urcu_bp_gp = 1;
int urcu_bp_has_sys_membarrier = 1;
__thread unsigned long *urcu_bp_reader;

static struct {
	struct reader readers[MOST_THREADS];
	struct grace graces[MOST_THREADS];
	struct clock waits_begun;
} rcu;

/* Sections read this and waits write it, which makes their beginnings contend. */
static char period SHARED_STATIC;
static unsigned long counters[MOST_THREADS] SHARED_STATIC;

void urcu_reset(void)
{
	memset(&rcu, 0, sizeof rcu);
}

uint64_t urcu_mix_state(uint64_t hash)
{
	return mix_bytes(hash, &rcu, sizeof rcu);
}

bool urcu_hides(const void *address)
{
	return address == &urcu_bp_gp ||
	       (address == &counters[thread_self] && scenario_grace == BY_LIBURCU);
}

static void begin_section(struct reader *reader, const void *site)
{
	memory_step(&period, sizeof period, ATOMIC_READ, site);
	clock_acquire(&rcu.waits_begun);
	reader->begun++;
	trace(site, "begin a section");
}

/* No preemption is needed here: a wait gains the same whether it starts just before or after. */
static void end_section(struct reader *reader, const void *site)
{
	reader->ended++;
	clock_release(&reader->end);
	for (struct grace *grace = rcu.graces; grace < rcu.graces + MOST_THREADS; grace++) {
		if (grace->awaited[thread_self] == reader->ended)
			clock_release(&grace->ends);
	}
	trace(site, "end a section");
}

void urcu_note_store(const void *address, unsigned long count, const void *site)
{
	struct reader *reader = &rcu.readers[thread_self];
	bool was_inside = reader->begun > reader->ended;
	bool is_inside = (uint32_t)count > 0;

	if (address != &counters[thread_self] || is_inside == was_inside)
		return;
	if (is_inside)
		begin_section(reader, site);
	else
		end_section(reader, site);
}

void urcu_bp_register_thread(void)
{
	urcu_bp_reader = &counters[thread_self];
}

static bool is_over(const void *arg)
{
	const struct grace *grace = arg;

	for (unsigned thread = 0; thread < MOST_THREADS; thread++) {
		if (rcu.readers[thread].ended < grace->awaited[thread])
			return false;
	}
	return true;
}

void urcu_bp_synchronize_rcu(void)
{
	struct grace *grace = &rcu.graces[thread_self];

	memory_step(&period, sizeof period, ATOMIC_WRITE, SITE);
	trace(SITE, "wait for readers");
	clock_release(&rcu.waits_begun);
	for (unsigned thread = 0; thread < MOST_THREADS; thread++) {
		grace->awaited[thread] = rcu.readers[thread].begun;
		clock_acquire(&rcu.readers[thread].end);
	}
	wait_until(is_over, grace);
	system_cancellation_point();
	clock_acquire(&grace->ends);
	trace(SITE, "the readers have left");
}
