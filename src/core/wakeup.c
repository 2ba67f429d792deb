#include "wakeup.h"

static void signal_work(struct wakeup *wakeup)
{
	void (*start_thread)(struct wakeup *) = load_relaxed(&wakeup->start);

	if (unlikely(start_thread))
		start_thread(wakeup);
	event_signal(&wakeup->work);
}

SLOW_PATH void wakeup_request(hantab *table)
{
	struct wakeup *wakeup = table->work.wakeup;
	hantab *earlier;

	this_thread()->has_left_work = true;
	progress_notify(table, table->stripes.array);
	/* Pairs with wakeup_answer: either the worker then gathers our work, or we push again. */
	if (!wakeup || load_relaxed(&table->is_closed) ||
	    swap_acq_rel(&table->work.is_requested, true))
		return;
	earlier = load_relaxed(&wakeup->requests);
	/* Release, for wakeup_take_requests: the link is set. */
	do
		table->work.next_request = earlier;
	while (!cas_release(&wakeup->requests, &earlier, table));
	if (!earlier)
		signal_work(wakeup);
}

void wakeup_hurry(struct wakeup *wakeup)
{
	event_signal(&wakeup->hurry);
	signal_work(wakeup);
}

void wakeup_resume(const hantab *table)
{
	if (uses_worker(table) && !load_relaxed(&table->is_closed) &&
	    load_relaxed(&table->work.wakeup->start) && count_uncollected(table) > 0)
		signal_work(table->work.wakeup);
}

hantab *wakeup_take_requests(struct wakeup *wakeup)
{
	return swap_acquire(&wakeup->requests, NULL);
}

void wakeup_answer(hantab *table)
{
	swap_acq_rel(&table->work.is_requested, false);
}

#define RELEASE_EVENTS 256U

struct event *progress_of_release(const hantab *table, uint32_t index)
{
	static struct event events[RELEASE_EVENTS];

	return &events[((uintptr_t)table / CACHE_LINE + index) % RELEASE_EVENTS];
}
