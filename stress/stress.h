/*
 * The stress program runs rounds until its time is up. A round creates a table from one row of
 * configurations[], lets new threads draw from operations[], audits the table and destroys it.
 *
 * While a round runs, everything its threads share is a relaxed atomic, so the only ordering
 * between them is the library's own. The price is that another thread's handle may arrive before
 * its entry does: a miss is an error only for a thread's own entries, and in the audit.
 */
#ifndef STRESS_H
#define STRESS_H

#include <hantab.h>
#include <pthread.h>
#include <stdatomic.h>

#define peek(word) atomic_load_explicit(word, memory_order_relaxed)
#define poke(word, value) atomic_store_explicit(word, value, memory_order_relaxed)
#define swap(word, value) atomic_exchange_explicit(word, value, memory_order_relaxed)
#define add(word, amount) atomic_fetch_add_explicit(word, amount, memory_order_relaxed)

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

enum {
	MAX_OPERATIONS = 64,
	HELD_REFERENCES = 4,
	VALUE_WORDS = 4
};

struct mix {
	unsigned weights[MAX_OPERATIONS]; /* by row of operations[] */
	unsigned total;
};

struct settings {
	unsigned threads;
	double seconds;
	uint64_t seed;
	struct mix mix;
	const struct configuration *only; /* NULL: each in turn */
};

struct totals {
	uint64_t calls[MAX_OPERATIONS];
	uint64_t inserted, destroyed, verified, missed, refused;
};

/* What the table points to. Plain memory, so that the sanitizers watch every access. */
struct value {
	struct record *record;
	uint64_t words[VALUE_WORDS];
};

/* The history of one value. It outlives the value, until the round ends. */
struct record {
	_Atomic hantab_handle handle;
	atomic_bool doomed; /* a remove has begun */
	atomic_int removes, references, destructions;
	struct value *value; /* for the inserting thread and the audit only */
};

struct held_reference {
	hantab_ref ref;
	struct record *record;
};

struct worker {
	struct round *round;
	pthread_t thread;
	uint64_t random;
	struct record *records; /* the first totals.inserted are in use */
	struct held_reference held[HELD_REFERENCES];
	struct totals totals;
	_Atomic(struct record *) lent; /* others may resolve it, but not remove it */
};

struct round {
	const struct configuration *configuration;
	hantab *table;
	hantab_options options;
	struct mix mix;
	double deadline;
	unsigned threads;
	size_t steps; /* per worker, and the length of its records */
	/* One per thread, then one for the destructors, which the library must serialise. */
	struct worker *workers;
	_Atomic(struct record *) *board; /* entries that anyone may remove; some are dead */
	size_t board_size;
	pthread_barrier_t barrier;
	atomic_bool in_destructor, destroying;
	atomic_uint destructor_calls;
};

struct operation {
	const char *name;
	unsigned weight;
	void (*run)(struct worker *worker);
};

struct configuration {
	const char *name;
	hantab_options options; /* the round fills in name and context */
	bool slot_per_thread;	/* max_capacity is the thread count, and that must suffice */
	bool reentrant;		/* destructors call back into the table */
	const char *mix;	/* applied over the user's */
};

/* operations.c and configurations.c */
extern const struct operation operations[];
extern const size_t operation_count;
extern const struct configuration configurations[];
extern const size_t configuration_count;

/* settings.c */
struct settings parse_settings(int argc, char **argv);

/* mix.c */
struct mix default_mix(void);
bool adjust_mix(struct mix *mix, const char *text);
size_t draw_operation(const struct mix *mix, uint64_t *random);

/* round.c */
void run_round(const struct settings *settings, const struct configuration *configuration,
	       uint64_t seed, double deadline, struct totals *totals);

/* audit.c */
void audit_idle_table(struct round *round);
void audit_destroyed_table(struct round *round);

/* ledger.c: the library's calls, with every outcome recorded and checked */
struct record *insert_entry(struct worker *worker); /* NULL if there is no room */
bool remove_entry(struct worker *worker, struct record *record);
void verify_value(struct worker *worker, const struct value *value, hantab_handle handle);
void release_held(struct worker *worker, struct held_reference *held);
void destroy_value(void *pointer, hantab_handle handle, void *context);

/* entries.c */
void stress_get(struct worker *worker);
void stress_linger(struct worker *worker);
void stress_insert(struct worker *worker);
void stress_remove(struct worker *worker);
void stress_cycle(struct worker *worker);
void stress_stale(struct worker *worker);
void stress_forge(struct worker *worker);
struct record *pick_record(struct worker *worker); /* live, dead or NULL */

/* references.c */
void stress_acquire(struct worker *worker);
void stress_copy(struct worker *worker);
void stress_release(struct worker *worker);

/* tables.c */
void stress_reserve(struct worker *worker);
void stress_inspect(struct worker *worker);
void stress_collect(struct worker *worker);
void stress_deadlock(struct worker *worker);

/* support.c */
uint64_t next_random(uint64_t *state);
uint64_t random_below(uint64_t *state, uint64_t limit);
double now(void);
void *allocate_zeroed(size_t count, size_t size);
void name_round(uint64_t number, const char *configuration); /* for fail's message */
_Noreturn void fail(const char *file, int line, const char *promise, const char *detail);

#define require(condition, promise) \
	((condition) ? (void)0 : fail(__FILE__, __LINE__, promise, #condition))
#define require_status(call, expected) check_status(call, expected, __FILE__, __LINE__, #call)
void check_status(hantab_status status, hantab_status expected, const char *file, int line,
		  const char *call);

static inline bool is_miss(hantab_status status)
{
	return status == HANTAB_ESTALE || status == HANTAB_EUNKNOWN;
}

#endif
