#include "workloads.h"

#include <inttypes.h>

#include "system.h"

#define BYTES(lifetime_) \
	.quantity = QUANTITY_BYTES, .loop = LOOP_INSERT, .lifetime = (lifetime_), .entries = 1000000
#define LARGE_BYTES(lifetime_)                                                    \
	.quantity = QUANTITY_BYTES, .loop = LOOP_INSERT, .lifetime = (lifetime_), \
	.entries = 10000000, .without_peers = true
#define DELAY(percentile_)                                                        \
	.quantity = QUANTITY_DELAY, .percentile = (percentile_), .entries = 1000, \
	.without_peers = true
#define LOOKUP(loop_) .loop = (loop_), .entries = 4096
#define CHURN(lifetime_)                                                                         \
	.loop = LOOP_CHURN, .lifetime = (lifetime_), .entries = 256, .entries_per_thread = true, \
	.writes = true

/* Bytes come first: they are measured in a forked child, which needs a parent with no threads. */
const struct workload workloads[] = {
	{ "bytes", "resident memory", BYTES(LIFETIME_BORROWED) },
	{ "bytes-destructor", "resident memory, with a destructor", BYTES(LIFETIME_COUNTED) },
	{ "bytes-large", "resident memory", LARGE_BYTES(LIFETIME_BORROWED) },
	{ "bytes-destructor-large", "resident memory, with a destructor",
	  LARGE_BYTES(LIFETIME_COUNTED) },
	{ "bytes-empty", "resident memory of an empty table", .quantity = QUANTITY_EMPTY_BYTES,
	  .lifetime = LIFETIME_COUNTED, .without_peers = true },
	{ "delay-median", "from remove to destructor, median", DELAY(50) },
	{ "delay-p99", "from remove to destructor, 99th percentile", DELAY(99) },
	{ "get", "get in a held section", LOOKUP(LOOP_GET) },
	{ "locked-get", "lock + get + unlock", LOOKUP(LOOP_LOCKED_GET) },
	{ "get-many", "get_many in batches of 64, against single gets", LOOKUP(LOOP_GET_MANY) },
	{ "get-many-large", "get_many in batches of 64, against single gets, beyond the caches",
	  .loop = LOOP_GET_MANY, .entries = 4000000, .most_rounds = 5 },
	{ "acquire", "acquire + release", LOOKUP(LOOP_ACQUIRE), .writes = true },
	{ "churn", "remove + insert", CHURN(LIFETIME_BORROWED) },
	{ "churn-destructor", "remove + insert, with a destructor", CHURN(LIFETIME_COUNTED) },
	{ "churn-heap", "remove + malloc + insert, with a destructor that frees",
	  CHURN(LIFETIME_HEAP) },
};
const size_t workload_count = sizeof workloads / sizeof workloads[0];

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
