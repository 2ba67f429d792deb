#include "wakeup.h"

#include "../sys/atomics.h"
#include "../sys/os.h"
#include "table.h"

static struct {
	_Atomic(hantab *) requests;
	_Atomic uint32_t futex;
	_Atomic bool is_draining;
} wakeup;

void wakeup_signal(void)
{
	/* Release, for wakeup_sequence: a worker that sees the new value sees the reason for it. */
	add_release(&wakeup.futex, 1);
	os_wake(&wakeup.futex);
}

uint32_t wakeup_sequence(void)
{
	return load_acquire(&wakeup.futex);
}

void wakeup_wait(uint32_t sequence)
{
	os_wait(&wakeup.futex, sequence);
}

SLOW_PATH void wakeup_request(hantab *table)
{
	hantab *earlier;

	/* Pairs with wakeup_acknowledge: either the worker then sees our work, or we push again. */
	if (!table->uses_worker || swap_acq_rel(&table->work.is_requested, true))
		return;
	earlier = load_relaxed(&wakeup.requests);
	/* Release, for wakeup_take_requests: the link is set. */
	do
		table->work.next_request = earlier;
	while (!cas_release(&wakeup.requests, &earlier, table));
	if (!earlier)
		wakeup_signal();
}

hantab *wakeup_take_requests(void)
{
	return swap_acquire(&wakeup.requests, NULL);
}

hantab *wakeup_acknowledge(hantab *table)
{
	hantab *next = table->work.next_request;

	swap_acq_rel(&table->work.is_requested, false);
	return next;
}

bool worker_is_draining(void)
{
	return load_relaxed(&wakeup.is_draining);
}

void worker_set_draining(bool is_draining)
{
	store_relaxed(&wakeup.is_draining, is_draining);
}
