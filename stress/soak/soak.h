/* Memory at full size. Each scenario runs in a process of its own, and prints what it measures. */
#ifndef SOAK_H
#define SOAK_H

#include <hantab.h>
#include <stdatomic.h>

#include "../../tests/common/callbacks.h"
#include "../../tests/common/clock.h"
#include "../../tests/common/length.h"
#include "../../tests/common/memory.h"
#include "../../tests/common/require.h"
#include "../../tests/common/threads.h"

enum {
	COPY_SIZE = 64 * 1024,
	BIG_OBJECT_SIZE = 256 * 1024,
	CLEARED_ENTRIES = 524000
};

struct sizes {
	size_t shrink_entries, footprint_entries, never_reused_entries;
	unsigned flood_milliseconds, idle_milliseconds;
	unsigned idle_tables, live_threads, brief_threads;
};

/* One kind of table, or of flood. */
struct variant {
	hantab_options options;
	/* The rest is for floods. */
	uint64_t destructor_nanoseconds;
	unsigned slow_every; /* if not zero, the destructors in between do nothing */
	bool holds_big_objects;
	unsigned earlier_entries; /* that the table has held at once */
	unsigned flooders;
	unsigned level; /* the backlog that the library should hold it to */
	unsigned most_mebibytes;
};

typedef void scenario_function(const struct sizes *sizes, const struct variant *variant);
scenario_function soak_shrink, soak_never_reused;
scenario_function soak_footprint, soak_idle_tables;
scenario_function soak_removes, soak_removes_after_clear, soak_removes_in_sections;
scenario_function soak_removes_beside_blocked_table;
scenario_function soak_clear_under_lock, soak_inserts_under_lock;
scenario_function soak_churn_beside_waiters, soak_waiters_one_by_one;
scenario_function soak_replaces, soak_replaces_and_collects, soak_replaces_hand_over_hand;
scenario_function soak_live_threads, soak_brief_threads;

/* A figure beyond its limit fails the run, once all have been printed. */
void show(const char *label, double value);
void show_at_most(const char *label, double value, double limit);
bool any_limit_passed(void);

/* Wider than destructions, which a long flood could overflow. */
extern _Atomic uint64_t values_destroyed;

hantab *create_table(const hantab_options *options);
/* Into a table of pointers, or of copies of that size. */
hantab_handle insert_number(hantab *table, uintptr_t number);
/* Inserts an entry, reads it and removes it. */
void use_briefly(hantab *table);
double capacity_of(const hantab *table);
double resident_since(uint64_t before);

#endif
