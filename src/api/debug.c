#include "debug.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <link.h>
#include <stdarg.h>
#include <stdio.h>

#include "../alloc/throttle.h"
#include "../sys/grace.h"
#include "../sys/service.h"
#include "api.h"

#define MESSAGE_SIZE 1280
#define PLACE_SIZE 320
#define HOLDS_TO_NAME 3U

struct place {
	char text[PLACE_SIZE];
};

/* As "symbol (module+0x1234)", where the offset is the one that addr2line wants. */
static struct place place_of(const void *return_address)
{
	/* The byte before a return address is inside the call, and so on its source line. */
	uintptr_t address = (uintptr_t)return_address - 1;
	struct place place = { "an unknown place" };
	Dl_info info;

	if (!return_address)
		return place;
	if (!dladdr((void *)address, &info) || !info.dli_fname) {
		(void)snprintf(place.text, sizeof place.text, "0x%" PRIxPTR, address);
		return place;
	}
	if (((const ElfW(Ehdr) *)info.dli_fbase)->e_type != ET_EXEC)
		address -= (uintptr_t)info.dli_fbase;
	if (info.dli_sname)
		(void)snprintf(place.text, sizeof place.text, "%.90s (%.200s+0x%" PRIxPTR ")",
			       info.dli_sname, info.dli_fname, address);
	else
		(void)snprintf(place.text, sizeof place.text, "%.290s+0x%" PRIxPTR, info.dli_fname,
			       address);
	return place;
}

void debug_print(const char *message, void *context)
{
	(void)context;
	(void)fprintf(stderr, "%s\n", message);
}

__attribute__((format(printf, 2, 3))) static void report(const hantab *table, const char *format,
							 ...)
{
	char message[MESSAGE_SIZE];
	int length = snprintf(message, sizeof message, "hantab \"%s\": ", table->name);
	int cancel = os_defer_cancel();
	va_list arguments;

	va_start(arguments, format);
	(void)vsnprintf(message + length, sizeof message - (size_t)length, format, arguments);
	va_end(arguments);
	msan_note_arguments();
	table->report(message, table->context);
	os_restore_cancel(cancel);
}

void debug_report_options(const hantab_options *options, const char *fault)
{
	char message[MESSAGE_SIZE];
	int cancel = os_defer_cancel();

	(void)snprintf(message, sizeof message, "hantab: invalid option %s", fault);
	msan_note_arguments();
	(options->report ? options->report : debug_print)(message, options->context);
	os_restore_cancel(cancel);
}

/* For a slot that has had an entry. Null in a heapless table that was given no room for it. */
static struct history *history_of(const hantab *table, struct slot_ref at)
{
	const struct block_format *block = directory_block(&table->directory, at.index);

	if (!block->histories_offset)
		return NULL;
	return beside_in(block, at, block->histories_offset, sizeof(struct history));
}

SLOW_PATH void debug_note_insert(hantab *table, struct slot_ref at, const void *caller)
{
	struct history *history = history_of(table, at);

	/* Whoever removed the last entry may still be reading this. */
	mutex_lock(&table->debug.lock);
	if (history)
		history->inserted_at = caller;
	mutex_unlock(&table->debug.lock);
}

SLOW_PATH void debug_note_remove(const hantab *table, struct slot_ref at, uint32_t stamp,
				 const void *caller)
{
	struct history *history = history_of(table, at);

	if (history)
		history->removal = (struct removal){ history->inserted_at, caller, stamp, !caller };
}

/* What is known of the entry's removal, which from now on counts as reported. */
static struct removal recall_removal(hantab *table, hantab_handle handle)
{
	/* A chosen handle may be stale without ever having had an entry. */
	struct removal removal = { .was_reported = table->handles_are_chosen };
	struct history *history = NULL;
	struct entry entry;

	rcu_enter();
	mutex_lock(&table->debug.lock);
	if (entry_locate(table, handle, &entry) && state_stamp(slot_peek(entry.at.slot)) != 0)
		history = history_of(table, entry.at);
	if (history && history->removal.stamp == entry.stamp) {
		removal = history->removal;
		history->removal.was_reported = true;
	}
	mutex_unlock(&table->debug.lock);
	rcu_leave();
	return removal;
}

SLOW_PATH void debug_report_double_remove(hantab *table, hantab_handle handle, const void *caller)
{
	struct removal first = recall_removal(table, handle);
	struct place again = place_of(caller);
	struct place inserted = place_of(first.inserted_at);
	struct place removed = place_of(first.removed_at);

	if (!first.was_reported)
		report(table,
		       "double remove of handle 0x%" PRIx64
		       " at %s; inserted at %s; first removed at %s",
		       handle, again.text, inserted.text, removed.text);
}

/* A loop gets one report, not one for each iteration. */
static void report_misuse(const hantab *table, const char *call, const char *misuse,
			  const void *caller)
{
	/* Lookups take a const table. This word is not part of its contents, so it may change. */
	_Atomic(const void *) *latest =
		(_Atomic(const void *) *)(uintptr_t)&table->debug.latest_misuse;
	struct place place;

	if (load_relaxed(latest) == caller)
		return;
	store_relaxed(latest, caller);
	place = place_of(caller);
	report(table, "%s %s at %s", call, misuse, place.text);
}

SLOW_PATH void debug_expect_section(const hantab *table, const char *call, const void *caller)
{
	/* In this order, because the second call registers the thread. */
	bool is_known = rcu_is_registered();

	if (!rcu_in_section())
		report_misuse(table, call, "outside a read section", caller);
	else if (!is_known)
		report_misuse(
			table, call,
			"in a liburcu section, by a thread that has yet to call hantab_read_lock,",
			caller);
}

SLOW_PATH void debug_check_get(const hantab *table, const char *call, const void *caller)
{
	if (table->destroys_at_once)
		report_misuse(table, call,
			      "finds no values with HANTAB_DESTROY_AT_ONCE; use hantab_acquire",
			      caller);
	else
		debug_expect_section(table, call, caller);
}

/* Counts the live entries from the lowest place at or above *site, and moves *site there. */
static uint32_t count_next_site(const hantab *table, uintptr_t *site)
{
	uint32_t limit = directory_limit(&table->directory);
	uintptr_t lowest = UINTPTR_MAX;
	uint32_t count = 0;

	rcu_enter();
	for (uint32_t index = 0; (index = entry_skip_gap(table, index, limit)) < limit; index++) {
		struct slot_ref at = { directory_slot(&table->directory, index), index };
		const struct history *history;
		uintptr_t here;

		if (state_phase(slot_state(at.slot)) != PHASE_LIVE)
			continue;
		history = history_of(table, at);
		here = history ? (uintptr_t)history->inserted_at : 0;
		if (here < *site || here > lowest)
			continue;
		count = here == lowest ? count + 1 : 1;
		lowest = here;
	}
	rcu_leave();
	*site = lowest;
	return count;
}

/* Makes a pass over the table for each place, because destroy may not allocate to sort them. */
void debug_report_live_entries(const hantab *table)
{
	uint32_t count;

	for (uintptr_t site = 0; (count = count_next_site(table, &site)) > 0; site++) {
		struct place place = place_of((const void *)site);

		report(table, "%" PRIu32 " %s still live at destroy, inserted at %s", count,
		       count == 1 ? "entry" : "entries", place.text);
	}
}

static struct place place_of_insert(hantab *table, uint32_t index)
{
	const struct history *history = NULL;
	const void *inserted_at;
	struct slot_ref at;

	rcu_enter();
	at = (struct slot_ref){ directory_slot(&table->directory, index), index };
	if (!directory_is_placeholder(at.slot))
		history = history_of(table, at);
	mutex_lock(&table->debug.lock);
	inserted_at = history ? history->inserted_at : NULL;
	mutex_unlock(&table->debug.lock);
	rcu_leave();
	return place_of(inserted_at);
}

void debug_report_holds(hantab *table)
{
	char holds[MESSAGE_SIZE];
	struct text text = text_begin(holds, sizeof holds);
	uint32_t count = 0;
	uint64_t state;

	if (table->debug.has_reported_holds)
		return;
	for (uint32_t index = 0; (state = entry_find(table, &index, STATE_HOLDS)); index++) {
		if (count++ >= HOLDS_TO_NAME)
			continue;
		text_add(&text, "; ");
		text_add_holds(&text, layout_handle(&table->layout, index, state_stamp(state)),
			       state);
		text_add(&text, ", inserted at %s", place_of_insert(table, index).text);
	}
	table->debug.has_reported_holds = count > 0;
	if (count > 0)
		report(table, "destroy is waiting for %" PRIu32 " held %s%s", count,
		       count == 1 ? "entry" : "entries", holds);
}

/* ---- The watchdog ---- */

/*
 * The report of a stalled reader needs a thread of its own, because every thread that
 * could notice the stall is asleep in it. That thread runs while there are tables to report to.
 */

#define STALL SECOND

static struct {
	struct mutex lock; /* held during a report, which keeps its table there */
	struct service service;
	struct list tables; /* forks are blocked while it changes */
	struct event stop;
	_Atomic bool is_dormant; /* in a forked child */
} watchdog = { .lock = MUTEX_INITIALIZER, .tables = LIST_INITIALIZER(watchdog.tables) };

static void debug_report_stall(const hantab *table)
{
	char threads[MESSAGE_SIZE];
	struct text text = text_begin(threads, sizeof threads);

	text_add_stalled_readers(&text, "; ");
	if (text.length == 0)
		text_add(&text, "no thread that this library knows is to blame; ");
	report(table, "a read section has stalled reclaiming: %suntil it ends, no destructor runs",
	       threads);
}

/* Each blocked destructor is reported once, and a hogged lock once for all. */
static void debug_report_trouble(hantab *table)
{
	char blocked[MESSAGE_SIZE];
	struct text text = text_begin(blocked, sizeof blocked);
	uint64_t start = load_relaxed(&table->reclaim.running_since);

	if (start != table->debug.reported_stall &&
	    text_add_blocked_destructor(&text, "", table, SECOND)) {
		table->debug.reported_stall = start;
		report(table, "%s; until it returns, the table's other values wait", blocked);
	}
	if (!table->debug.has_reported_lock && throttle_suspects_a_lock(table)) {
		table->debug.has_reported_lock = true;
		report(table, TEXT_OF_HOGGED_LOCK);
	}
}

/* A stall affects every table, but is reported once: if possible, by one that is waiting for it. */
static const hantab *choose_table(void)
{
	list_for_each(node, &watchdog.tables) {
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
		list_for_each(node, &watchdog.tables)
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
