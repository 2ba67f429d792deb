/* Creating and destroying a table. */
#include "lifecycle.h"

#include <string.h>

#include "../alloc/grow.h"
#include "../alloc/throttle.h"
#include "../core/counts.h"
#include "../core/directory.h"
#include "../core/entry.h"
#include "../core/layout.h"
#include "../core/page.h"
#include "../core/slot.h"
#include "../core/stack.h"
#include "../core/stripe.h"
#include "../core/table.h"
#include "../reclaim/inherited.h"
#include "../reclaim/reclaim.h"
#include "../reclaim/worker.h"
#include "../sys/list.h"
#include "../sys/lock.h"
#include "../sys/memory.h"
#include "../sys/os.h"
#include "../sys/rcu.h"
#include "../sys/sanitizer.h"
#include "../sys/thread.h"
#include "debug.h"
#include "exit.h"
#include "options.h"
#include "remove.h"
#include "text.h"
#include "watchdog.h"

static void copy_name(char *name, const char *given)
{
	if (given)
		memcpy(name, given, strnlen(given, NAME_SIZE - 1));
	text_make_printable(name);
}

/* The race explorer chooses, so as to explore the stacks as well. */
#ifndef MAY_CACHE_SLOTS
#define MAY_CACHE_SLOTS true
#endif

/* A cache pays where a remove frees the slot that the next insert will use. */
static bool wants_slot_cache(const hantab *table)
{
	return MAY_CACHE_SLOTS && !table->rotates && !memory_is_heapless(&table->memory) &&
	       (!table->defers_reuse || table->destroys_at_once);
}

static uint32_t choose_inserts_per_turn(const hantab_options *options)
{
	if (!options->destructor)
		return options_use_worker(options) ? COPIES_PER_TURN : 0;
	return options->flags & HANTAB_COLLECT_IN_INSERT ? DESTRUCTORS_PER_TURN : 0;
}

static void apply_options(hantab *table, const hantab_options *options)
{
	struct page_format format = page_format_for(options);

	if (options->flags & HANTAB_DEBUG)
		table->report = options->report ? options->report : debug_print;
	table->destroys_at_once = options->flags & HANTAB_DESTROY_AT_ONCE;
	table->checks_lookups = debugging(table) || table->destroys_at_once;
	layout_init(&table->layout, options);
	directory_init(&table->directory, &format, &table->layout, (uint32_t)options->max_capacity,
		       !table->checks_lookups && !tsan_is_blind());
	table->value_size = options->value_size;
	table->destructor = options->destructor;
	table->context = options->context;
	table->rotates = options->reuse == HANTAB_REUSE_WRAP;
	table->defers_reuse = options_defer_reuse(options);
	table->uses_worker = options_use_worker(options);
	table->is_polled = options->destructor && (options->flags & HANTAB_MANUAL_COLLECT);
	table->poisons = asan_present() && options->value_size && format.stride % ASAN_GRANULE == 0;
	table->handles_are_chosen = options->flags & HANTAB_CHOSEN_HANDLES;
	if (debugging(table) || table->rotates || table->poisons)
		store_relaxed(&table->detours, DETOUR_ALWAYS);
	table->inserts_per_turn = choose_inserts_per_turn(options);
	table->caches_slots = wants_slot_cache(table) && has_heavy_fence();
	throttle_init(table, options);
	copy_name(table->name, options->name);
}

static hantab *allocate_table(const hantab_options *options)
{
	struct memory memory;
	hantab *table;

	memory_init(&memory, options);
	table = memory_allocate(&memory, sizeof *table, _Alignof(hantab));
	if (!table)
		return NULL;
	memset(table, 0, sizeof *table);
	table->memory = memory;
	apply_options(table, options);
	stack_init(&table->reserve);
	store_relaxed(&table->first_avoided, NO_INDEX);
	mutex_init(&table->growth.lock);
	mutex_init(&table->shrink_lock);
	mutex_init(&table->reclaim.lock);
	mutex_init(&table->debug.lock);
	list_init(&table->debug.node);
	return table;
}

void free_table(hantab *table)
{
	struct memory memory = table->memory;

	mutex_finish(&table->growth.lock);
	mutex_finish(&table->shrink_lock);
	mutex_finish(&table->reclaim.lock);
	mutex_finish(&table->debug.lock);
	directory_finish(&table->directory, &memory);
	stripes_finish(&table->stripes, &memory);
	memory_free(&memory, table, sizeof *table);
}

hantab_status hantab_create_sized(const hantab_options *options, size_t size, hantab **table)
{
	hantab_options resolved;
	const char *fault;
	hantab *created;

	if (!table)
		return HANTAB_EINVAL;
	*table = NULL;
	msan_note_write(table, sizeof(hantab *));
	fault = options_resolve(&resolved, options, size);
	if (fault) {
		if (resolved.flags & HANTAB_DEBUG)
			debug_report_options(&resolved, fault);
		return HANTAB_EINVAL;
	}
	if (!rcu_is_usable())
		return HANTAB_ENOSYS;
	if (resolved.destructor && options_use_worker(&resolved))
		exit_watch();
	created = allocate_table(&resolved);
	if (!created)
		return HANTAB_ENOMEM;
	if (grow_to(created, resolved.initial_capacity) != HANTAB_OK ||
	    (created->uses_worker &&
	     !worker_add_table(created, resolved.flags & HANTAB_OWN_THREAD))) {
		free_table(created);
		return HANTAB_ENOMEM;
	}
	inherited_watch(created);
	if (debugging(created) && !(resolved.flags & HANTAB_NO_THREAD))
		watchdog_add_table(created);
	*table = created;
	return HANTAB_OK;
}

/* Were any running? Polling spares every one of them a signal. */
static bool wait_for_other_threads_destructors(const hantab *table)
{
	uint64_t began = os_now();
	bool has_waited = false;

	for (; count_backlog(table) > 0; has_waited = true)
		os_sleep(min_u64((os_now() - began) / 8 + 1, 10 * MILLISECOND));
	return has_waited;
}

/*
 * Was there anything to reclaim? It keeps the lock, or the worker could reclaim in its place, and
 * the answer would be a false no.
 */
static bool reclaim_all(hantab *table)
{
	reclaim_catch_up(table, KEEP_LOCK);
	if (table->destroys_at_once)
		return wait_for_other_threads_destructors(table);
	return reclaim_drain(table, SIZE_MAX, UNLIMITED_SLICE) > 0;
}

/*
 * Returns true once no entry has a hold. A hold may belong to a removed value, whose destructor
 * releases it, so this reclaims for as long as that makes progress.
 */
static bool settle_holds(hantab *table)
{
	uint32_t index = 0;

	reclaim_all(table);
	while (entry_find(table, &index, STATE_HOLDS)) {
		/* Resuming at the last hold keeps a long chain of them linear in time. */
		do {
			if (!reclaim_all(table))
				return false;
		} while (entry_find(table, &index, STATE_HOLDS));
		/* Those destructors may have taken holds on slots that the scan has passed. */
		index = 0;
	}
	return true;
}

/* Destroys the values of a table that has no holds. May it have run a destructor? */
static bool destroy_values(hantab *table)
{
	/* Up to the very end, to meet what its destructors insert. */
	struct walk walk = { 0, NO_INDEX };
	/* The backlog can read as zero while a destructor takes and drops holds. This cannot. */
	bool has_run = table->destroys_at_once && count_uncollected(table) > 0;

	/* Lets releases finish. After that, nobody is left who could see a value. */
	has_run |= reclaim_all(table);
	/* One at a time, so that a destructor finds the other entries as it would at any time. */
	for (;; has_run = true) {
		has_run |= reclaim_without_readers(table, OWN_QUEUE);
		if (!table->destructor || !remove_next(table, &walk, ACCESS_ANY, NULL))
			return has_run && table->destructor;
	}
}

/*
 * No new call may start during a destroy, but two kinds may be under way. An acquire may not have
 * counted its reference yet, and is then inside its caller's section. A release may have dropped
 * its reference and still be disposing of the slot, inside its own section. So this waits for
 * readers, looks for holds, and waits for readers again.
 */
static hantab_status empty_table(hantab *table)
{
	if (!settle_holds(table))
		return HANTAB_EBUSY;
	if (debugging(table))
		debug_report_live_entries(table);
	/* Destructors may insert and acquire, so this goes on until a pass has run none. */
	while (destroy_values(table)) {
		if (!settle_holds(table))
			return HANTAB_EBUSY;
	}
	return HANTAB_OK;
}

bool ending_table_would_deadlock(const hantab *table)
{
	return rcu_in_section() || this_thread()->is_modifying || thread_in_destructor_of(table);
}

void stop_serving(hantab *table)
{
	if (table->uses_worker)
		worker_remove_table(table);
	inherited_forget(table);
	mutex_unlock(&table->reclaim.lock);
	if (debugging(table))
		watchdog_remove_table(table);
}

hantab_status hantab_destroy(hantab *table)
{
	hantab_status status;
	int cancel;

	if (!table)
		return HANTAB_OK;
	if (ending_table_would_deadlock(table))
		return HANTAB_EDEADLK;

	cancel = os_defer_cancel();
	mutex_lock(&table->reclaim.lock);
	status = empty_table(table);
	if (status == HANTAB_OK) {
		stop_serving(table);
		free_table(table);
	} else {
		if (debugging(table))
			debug_report_holds(table);
		mutex_unlock(&table->reclaim.lock);
	}
	os_restore_cancel(cancel);
	return status;
}
