#include "watchdog.h"

#include "../core/counts.h"
#include "../core/table.h"
#include "../sys/event.h"
#include "../sys/grace.h"
#include "../sys/list.h"
#include "../sys/lock.h"
#include "../sys/os.h"
#include "../sys/service.h"
#include "../sys/spawn.h"
#include "debug.h"

#define STALL SECOND

static struct {
	struct mutex lock; /* held during a report, which keeps its table there */
	struct service service;
	struct list tables; /* forks are blocked while it changes */
	struct event stop;
	_Atomic bool is_dormant; /* in a forked child */
} watchdog = { .lock = MUTEX_INITIALIZER, .tables = { &watchdog.tables, &watchdog.tables } };

/* A stall affects every table, but is reported once: if possible, by one that is waiting for it. */
static const hantab *choose_table(void)
{
	for (struct list *node = watchdog.tables.next; node != &watchdog.tables;
	     node = node->next) {
		const hantab *table = CONTAINER_OF(node, hantab, debug.node);

		if (count_uncollected(table) > 0)
			return table;
	}
	return CONTAINER_OF(watchdog.tables.next, hantab, debug.node);
}

static void *watchdog_main(void *unused)
{
	struct service_thread self;
	uint64_t reported = 0;
	bool is_alone = false;

	service_begin(&self, "hantab-watchdog", &watchdog.stop, SCHEDULED_AS_PROCESS);
	for (;;) {
		uint32_t seen = event_read(&watchdog.stop);
		uint64_t start = grace_started_at();
		uint64_t now = os_now();
		bool is_new = start != 0 && start != reported;

		mutex_lock(&watchdog.lock);
		if (!service_continues(&watchdog.service))
			break;
		if (is_alone) {
			service_quit(&watchdog.service);
			break;
		}
		if (is_new && now >= start + STALL) {
			debug_report_stall(choose_table());
			reported = start;
		}
		for (struct list *node = watchdog.tables.next; node != &watchdog.tables;
		     node = node->next)
			debug_report_trouble(CONTAINER_OF(node, hantab, debug.node));
		mutex_unlock(&watchdog.lock);
		/* No grace period that starts after this moment can be stalled before then. */
		is_alone = !service_sleep(&self, seen, (is_new ? start : now) + STALL);
	}
	mutex_unlock(&watchdog.lock);
	service_end(&self);
	return unused;
}

void watchdog_add_table(hantab *table)
{
	mutex_lock(&watchdog.lock);
	fork_block();
	list_move_to_end(&watchdog.tables, &table->debug.node);
	fork_unblock();
	store_relaxed(&watchdog.is_dormant, false);
	service_start(&watchdog.service, SCHEDULED_AS_PROCESS, watchdog_main, NULL);
	mutex_unlock(&watchdog.lock);
}

void watchdog_remove_table(hantab *table)
{
	struct service stopped = { 0 };

	mutex_lock(&watchdog.lock);
	fork_block();
	list_remove(&table->debug.node);
	fork_unblock();
	if (list_is_alone(&watchdog.tables))
		stopped = service_stop(&watchdog.service);
	mutex_unlock(&watchdog.lock);
	if (stopped.is_running)
		event_signal(&watchdog.stop);
	service_join(stopped);
}

void watchdog_resume(void)
{
	if (!load_relaxed(&watchdog.is_dormant))
		return;
	mutex_lock(&watchdog.lock);
	store_relaxed(&watchdog.is_dormant, false);
	if (!list_is_alone(&watchdog.tables))
		service_start(&watchdog.service, SCHEDULED_AS_PROCESS, watchdog_main, NULL);
	mutex_unlock(&watchdog.lock);
}

void watchdog_after_fork_in_child(void)
{
	watchdog.service = (struct service){ 0 };
	store_relaxed(&watchdog.is_dormant, true);
}
