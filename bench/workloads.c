#include "workloads.h"

#include <inttypes.h>

#include "../tests/common/length.h"
#include "measures.h"
#include "system.h"

#define BRIEF .rounds = 5
#define FOOTPRINT(quantity_, lifetime_)                                                     \
	.quantity = (quantity_), .loop = LOOP_INSERT, .lifetime = (lifetime_), .rounds = 1, \
	.isolated = true
#define BYTES(lifetime_, entries_) \
	measure_bytes_per_entry, (entries_), FOOTPRINT(QUANTITY_BYTES, lifetime_)
#define SWEEP(entries_, rounds_)                                    \
	"lock + get + unlock", measure_time, (entries_), (rounds_), \
		.loop = LOOP_LOCKED_GET, .large = true, .isolated = true
#define GET_IN(entries_)                                                                  \
	"get in a held section", measure_time, (entries_), .only_with = "unsynchronised", \
							   .loop = LOOP_GET
#define DELAY(percentile_)                                                                         \
	measure_delay, 1000, .rounds = 1, .quantity = QUANTITY_DELAY, .percentile = (percentile_), \
			     .without_peers = true
#define FORK(tables) \
	measure_fork_handlers, (tables), BRIEF, .quantity = QUANTITY_DELAY, .without_peers = true
#define LOOKUP(loop_, threading_) measure_time, 4096, .loop = (loop_), .threading = (threading_)
#define MIXED(reads, threading_) \
	LOOKUP(LOOP_MIXED, threading_), .reads_per_write = (reads), .writes = true
#define CHURN(lifetime_, threading_)                                                               \
	measure_time, 256, .loop = LOOP_CHURN, .lifetime = (lifetime_), .threading = (threading_), \
			   .entries_per_thread = true, .writes = true
#define ORDERED(entries_, access_, lifetime_, contenders)                                \
	measure_time, (entries_), .only_with = (contenders), .loop = LOOP_CHURN,         \
				  .access = (access_), .lifetime = (lifetime_),          \
				  .threading = THREADS_EACH, .entries_per_thread = true, \
				  .writes = true
#define PLAIN(entries_, access_)                      \
	ORDERED(entries_, access_, LIFETIME_BORROWED, \
		"hantab-values,hantab-values-at-once,sharded-slab-take,sharded-slab-values")
#define DESTROYING(entries_, access_, lifetime_) \
	ORDERED(entries_, access_, lifetime_, "hantab-in-insert,hantab-at-once,sharded-slab-take")
#define REPLACE(loop_)                                                              \
	measure_time, 256, .only_with = "atomic-shared-ptr", .loop = (loop_),       \
			   .lifetime = LIFETIME_COUNTED, .threading = THREADS_EACH, \
			   .entries_per_thread = true, .writes = true
#define WAIT(measure, entries_) \
	(measure), (entries_), BRIEF, .quantity = QUANTITY_WAIT, .without_peers = true
#define SLOWDOWN(lifetime_, contenders)                                                   \
	measure_slowdown, 4096, .only_with = (contenders), .quantity = QUANTITY_SLOWDOWN, \
				.loop = LOOP_LOCKED_GET, .lifetime = (lifetime_),         \
				.threading = THREADS_TWO, .without_peers = true
#define GRACE_PERIODS(threading_)                                                        \
	CHURN(LIFETIME_BORROWED, threading_), BRIEF, .only_with = "hantab-values",       \
						     .quantity = QUANTITY_GRACE_PERIODS, \
						     .without_peers = true
#define BURST(length)                                                                    \
	measure_time, 256, BRIEF, .loop = LOOP_BURST, .burst_length = (length),          \
				  .threading = THREADS_EACH, .entries_per_thread = true, \
				  .writes = true
#define WALK(slots) measure_walk, 100000, BRIEF, .loop = LOOP_WALK, .slots_per_entry = (slots)
#define LATENCY(loop_)                                                                       \
	measure_latency, 250000, .rounds = 3, .quantity = QUANTITY_LATENCY, .loop = (loop_), \
				 .threading = THREADS_TWO, .shares_table = true

/* The isolated ones come first: a fork needs a parent in which no table has started a thread. */
const struct workload workloads[] = {
	{ "bytes-small", "resident memory", BYTES(LIFETIME_BORROWED, 4096) },
	{ "bytes", "resident memory", BYTES(LIFETIME_BORROWED, 1000000) },
	{ "bytes-destructor", "resident memory, with a destructor",
	  BYTES(LIFETIME_COUNTED, 1000000) },
	{ "bytes-empty", "resident memory of an empty table", measure_bytes_per_empty_table,
	  FOOTPRINT(QUANTITY_EMPTY_BYTES, LIFETIME_COUNTED), .without_peers = true },
	{ "sweep-100k", SWEEP(100000, 5) },
	{ "sweep-1m", SWEEP(1000000, 3) },
	{ "sweep-40m", SWEEP(40000000, 3) },
	{ "delay-median", "from remove to destructor, median", DELAY(50) },
	{ "delay-p99", "from remove to destructor, 99th percentile", DELAY(99) },
	{ "fork", "the fork handlers, with one idle table", FORK(1) },
	{ "fork-100", "the fork handlers, with 100 idle tables", FORK(100) },
	{ "remove-wait", "insert + remove + wait, against collect in place of wait",
	  measure_closing, .loop = LOOP_REMOVE, .lifetime = LIFETIME_COUNTED, .closes = true },
	{ "get", "get in a held section", LOOKUP(LOOP_GET, THREADS_EACH) },
	{ "get-32k", GET_IN(32768) },
	{ "get-256k", GET_IN(262144) },
	{ "get-2m", GET_IN(2097152) },
	{ "locked-get", "lock + get + unlock", LOOKUP(LOOP_LOCKED_GET, THREADS_EACH) },
	{ "get-many", "get_many in batches of 64, against single gets",
	  LOOKUP(LOOP_GET_MANY, THREADS_EACH) },
	{ "get-many-large", "get_many in batches of 64, against single gets, beyond the caches",
	  measure_time, 4000000, BRIEF, .loop = LOOP_GET_MANY, .threading = THREADS_EACH,
	  .large = true },
	{ "acquire", "acquire + release", LOOKUP(LOOP_ACQUIRE, THREADS_EACH), .writes = true },
	{ "churn", "remove + insert", CHURN(LIFETIME_BORROWED, THREADS_EACH) },
	{ "churn-destructor", "remove + insert, with a destructor",
	  CHURN(LIFETIME_COUNTED, THREADS_EACH) },
	{ "churn-heap", "remove + malloc + insert, with a destructor that frees",
	  CHURN(LIFETIME_HEAP, THREADS_EACH) },
	{ "churn-fifo", "churn, oldest first", PLAIN(256, ACCESS_FIFO) },
	{ "churn-fifo-4k", "churn, oldest first", PLAIN(4096, ACCESS_FIFO) },
	{ "churn-4k", "churn, in random order", PLAIN(4096, ACCESS_RANDOM) },
	{ "churn-heap-fifo", "churn-heap, oldest first",
	  DESTROYING(256, ACCESS_FIFO, LIFETIME_HEAP) },
	{ "churn-heap-fifo-4k", "churn-heap, oldest first",
	  DESTROYING(4096, ACCESS_FIFO, LIFETIME_HEAP) },
	{ "churn-heap-4k", "churn-heap, in random order",
	  DESTROYING(4096, ACCESS_RANDOM, LIFETIME_HEAP) },
	{ "replace", "replace, with a destructor", REPLACE(LOOP_REPLACE) },
	{ "replace-held", "replace + acquire + release of the earlier reference, with a destructor",
	  REPLACE(LOOP_REPLACE_HELD) },
	{ "busy-take", "take, beside a busy reader", WAIT(measure_take, 0) },
	{ "busy-table", "create + insert + destroy, with a destructor, beside a busy reader",
	  WAIT(measure_table_life, 0) },
	{ "busy-chain", "destructors that each remove the next, per link, beside a busy reader",
	  WAIT(measure_chain, 100) },
	{ "busy-files",
	  "open + insert + remove, 80,000 a second, 1,024 descriptors, beside a busy reader",
	  measure_lost_files, 80000, .rounds = 1, .quantity = QUANTITY_LOST_FILES,
	  .without_peers = true },
	{ "slowdown", "lock + get + unlock beside churn, over the same beside a spinning thread",
	  SLOWDOWN(LIFETIME_BORROWED, "hantab-values") },
	{ "slowdown-destructor", "slowdown, where the churn has a destructor",
	  SLOWDOWN(LIFETIME_COUNTED, "hantab-in-insert") },
	{ "late-thread", "remove + insert after 300 threads have written, over the same before",
	  measure_late_thread, 256, BRIEF, .only_with = "hantab-values",
	  .quantity = QUANTITY_SLOWDOWN, .loop = LOOP_CHURN, .writes = true,
	  .without_peers = true },
	{ "grace-periods", "grace periods during churn", GRACE_PERIODS(THREADS_EACH) },
	{ "grace-periods-8", "grace periods during churn on eight threads",
	  GRACE_PERIODS(THREADS_EIGHT) },
	{ "burst-256", "remove + insert: 256 removes, then 256 inserts", BURST(256) },
	{ "reads-90", "9 of lock + get + unlock to each remove + insert", MIXED(9, THREADS_EACH),
	  BRIEF },
	{ "reads-90-apart", "reads-90, where each thread rewrites a block of neighbours",
	  MIXED(9, THREADS_EACH), BRIEF, .access = ACCESS_APART },
	{ "hot-get", "lock + get + unlock, all on one handle",
	  LOOKUP(LOOP_LOCKED_GET, THREADS_EACH), BRIEF, .access = ACCESS_HOT },
	{ "hot-acquire", "acquire + release, all on one handle", LOOKUP(LOOP_ACQUIRE, THREADS_EACH),
	  BRIEF, .access = ACCESS_HOT, .writes = true },
	{ "miss", "lock + get + unlock of stale handles", LOOKUP(LOOP_LOCKED_GET, THREADS_EACH),
	  BRIEF, .access = ACCESS_STALE },
	{ "handoff", "insert on one thread, remove on another", measure_handoff, 256, BRIEF,
	  .loop = LOOP_INSERT, .threading = THREADS_PAIRS, .entries_per_thread = true,
	  .shares_table = true },
	{ "fill", "insert into a new table that is not told its size", measure_fill, 100000, BRIEF,
	  .loop = LOOP_INSERT, .threading = THREADS_EACH, .entries_per_thread = true,
	  .shares_table = true },
	{ "fill-large", "the same, where hantab-chosen loads: insert_at, start_issuing and shrink",
	  measure_fill, 1000000, .rounds = 7, .loop = LOOP_INSERT, .large = true },
	{ "walk", "a walk, per entry", WALK(1) },
	{ "walk-sparse", "a walk after 99% are removed, per entry left", WALK(100) },
	{ "walk-split", "one walk that the threads share by ranges, per entry of the whole table",
	  measure_split_walk, 100000, BRIEF, .loop = LOOP_WALK, .threading = THREADS_EACH,
	  .without_peers = true },
	{ "crowded-get", "lock + get + unlock, four threads to a CPU",
	  LOOKUP(LOOP_LOCKED_GET, THREADS_CROWD), .rounds = 3 },
	{ "crowded-churn", "remove + insert, four threads to a CPU",
	  CHURN(LIFETIME_BORROWED, THREADS_CROWD), .rounds = 3 },
	{ "growth-get", "one lock + get + unlock, while another thread fills the table",
	  LATENCY(LOOP_LOCKED_GET) },
	{ "growth-insert", "one insert into a growing table, while another thread reads",
	  LATENCY(LOOP_INSERT) },
	{ "shrink-get",
	  "one lock + get + unlock, while another thread empties and shrinks the table",
	  LATENCY(LOOP_LOCKED_GET), .shrinks = true },
	{ "shrink-insert", "one insert, while another thread empties and shrinks the table",
	  LATENCY(LOOP_INSERT), .shrinks = true },
};
const size_t workload_count = LENGTH(workloads);

void trial_expect(const struct trial *trial, const char *what, uint64_t got, uint64_t expected)
{
	if (got != expected)
		fail("%s is wrong in %s, %u-threaded: %s: got %" PRIu64 ", expected %" PRIu64,
		     trial->contender->name, trial->workload->name, trial->threads, what, got,
		     expected);
}

void *trial_create_table(const struct trial *trial, size_t entries)
{
	struct table_spec spec = { trial->workload->lifetime, entries, trial->threads };
	void *table = trial->contender->create(&spec);

	if (!table)
		fail("cannot create a table of %s", trial->contender->name);
	return table;
}

void trial_drain_table(const struct trial *trial, void *table)
{
	if (trial->contender->drain)
		trial->contender->drain(table);
}

void trial_destroy_table(const struct trial *trial, void *table)
{
	trial_drain_table(trial, table);
	trial->contender->destroy(table, trial->workload->lifetime);
}
