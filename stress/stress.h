/*
 * The stress program runs rounds until its time is up. A round creates a table from one row of
 * configurations[], lets new threads draw from operations[], audits the table and ends it.
 *
 * While a round runs, everything its threads share is a relaxed atomic, so the only ordering
 * between them is the library's own. The price is that another thread's handle may arrive before
 * its entry does: a miss is an error only for a thread's own entries, and in the audit.
 */
#ifndef STRESS_H
#define STRESS_H

#include <hantab.h>
#include <stdatomic.h>

#include "../tests/common/clock.h"
#include "../tests/common/length.h"
#include "../tests/common/random.h"
#include "../tests/common/threads.h"

#define peek(word) atomic_load_explicit(word, memory_order_relaxed)
#define poke(word, value) atomic_store_explicit(word, value, memory_order_relaxed)
#define swap(word, value) atomic_exchange_explicit(word, value, memory_order_relaxed)
#define add(word, amount) atomic_fetch_add_explicit(word, amount, memory_order_relaxed)

enum {
	MAX_OPERATIONS = 64,
	HELD_REFERENCES = 4,
	VALUE_WORDS = 3,
	MAX_VALUE_SIZE = 256,
	LONGEST_TIMEOUT_NS = 200000,
	DIRTY_BYTE = 0xa5 /* fills memory given to the library, which must not expect zeros */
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
	uint64_t inserted, destroyed, verified, missed, refused, cleared;
};

/*
 * What the table points to or copies. Plain memory, so that the sanitizers watch every access.
 * Packed, because a copy of an odd size may lie at any address.
 */
struct __attribute__((packed)) value {
	struct record *record;
	uint64_t changes, changes_again; /* equal outside a change; under the entry's lock */
	uint64_t words[VALUE_WORDS];
	unsigned char tail[]; /* up to value_size */
};

/* What a call with a size takes or gives. */
union argument {
	void *pointer;
	unsigned char bytes[MAX_VALUE_SIZE];
};

/* The history of one value. It outlives the value, until the round ends. */
struct record {
	_Atomic hantab_handle handle;
	struct record *entry; /* the record of its entry's first value: itself, but for a replace */
	_Atomic(const struct value *) address; /* where it was first seen */
	atomic_int references, destructions;   /* a take counts as a destruction */
	atomic_uint changes;
	atomic_bool handed_over;
	bool has_ended; /* plain, so that ThreadSanitizer checks what a wait orders */
	/* For the inserting thread and the audit only. */
	bool cancelled;
	struct value *value; /* NULL in a value table */
	/* Of the whole entry, and kept in its first record. */
	atomic_bool doomed;   /* a remove or a replace has begun */
	atomic_bool diverted; /* a replace, a detach or a take has begun */
	atomic_bool owned, changing;
	atomic_bool shared; /* so it ends with its last reference, which nobody records */
	atomic_int removes;
};

struct handle_format {
	unsigned index_bits, generation_bits;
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
	hantab_key key;
	struct record *owned; /* the key's entry */
	struct totals totals;
	_Atomic(struct record *) lent; /* others may resolve it, but not remove it */
};

enum ending {
	BY_DESTROY,
	BY_CLOSE_UNDER_RELEASES,
	BY_CLOSE_BEFORE_RELEASES
};

struct round {
	const struct configuration *configuration;
	hantab *table;
	hantab_options options;
	struct handle_format format;
	uint64_t limit; /* on slots; 0 if out of reach */
	void *memory;	/* of a heapless table */
	bool clears;	/* or evicts; so even an entry that a thread keeps to itself may vanish */
	_Atomic uint32_t *generations; /* by index, while handles are chosen; else null */
	enum ending ending;
	struct mix mix;
	double deadline;
	unsigned threads;
	size_t steps; /* per worker, and the length of its records */
	/* One per thread, then one for the destructors, which use it one at a time. */
	struct worker *workers;
	_Atomic(struct record *) *board; /* entries that anyone may remove; some are dead */
	size_t board_size;
	pthread_barrier_t barrier;
	atomic_bool in_destructor;
	atomic_bool is_calling_back; /* only where destructors may overlap */
	atomic_bool sweeping;	     /* a clear, the destroy or the close has begun */
	atomic_uint destructor_calls, reports;
	atomic_size_t allocated_bytes;
};

struct operation {
	const char *name;
	unsigned weight;
	void (*run)(struct worker *worker);
	bool (*suits)(const struct round *round); /* NULL: every round */
};

struct configuration {
	const char *name;
	hantab_options options; /* the round fills in name, context, report and memory */
	bool slot_per_thread;	/* max_capacity is the thread count, and that must suffice */
	bool reentrant;		/* destructors call back into the table */
	bool heapless;
	bool repeats;	 /* handles come round again, so the mix must remove only private entries */
	const char *mix; /* applied over the user's */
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
void drop_unsuited(struct mix *mix, const struct round *round);
size_t draw_operation(const struct mix *mix, uint64_t *random);

/* round.c */
void run_round(const struct settings *settings, const struct configuration *configuration,
	       uint64_t seed, double deadline, struct totals *totals);

/* audit.c */
void audit_idle_table(struct round *round);
void audit_destroyed_table(struct round *round);

/* values.c */
void make_argument(const struct round *round, void *argument, struct record *record);
void check_contents(const struct round *round, const struct value *value, hantab_handle handle);
void check_in_place(const struct round *round, const struct value *value, hantab_handle handle);
void verify_value(struct worker *worker, const struct value *value, hantab_handle handle);
void verify_in_section(struct worker *worker, const struct value *value, hantab_handle handle);
void check_settled(const struct value *value); /* nobody can hold or change it any more */
void end_value(const struct round *round, struct value *value);

/* ledger.c: the library's calls, with every outcome recorded and checked */
struct record *spare_records(struct worker *worker, size_t count); /* NULL if too few are left */
void note_issued(struct worker *worker, struct record *record, hantab_handle handle);
void note_refused(struct worker *worker, struct record *record, hantab_status status);
void note_denied(struct worker *worker, hantab_status status);
void note_removed(const struct round *round, struct record *entry);
void discard_record(struct record *record);
struct record *insert_entry(struct worker *worker); /* NULL if there is no room */
bool remove_entry(struct worker *worker, struct record *entry);
bool remove_private_entry(struct worker *worker, struct record *entry); /* false if cleared */
void release_held(struct worker *worker, struct held_reference *held);
void invite_destructors(void);	  /* before a call that may run them on this thread */
size_t dismiss_destructors(void); /* after it: how many did it run? */
void destroy_value(void *pointer, hantab_handle handle, void *context);

/* chosen.c */
void begin_choosing(struct round *round);
void end_choosing(struct round *round);
hantab_handle choose_handle(struct worker *worker);
void check_refused_choice(hantab_status status);
hantab_status insert_chosen(struct worker *worker, const union argument *argument,
			    uint64_t timeout_ns, hantab_handle *handle);
void stress_insert_waiting(struct worker *worker);
void stress_set_latest(struct worker *worker);

/* hooks.c */
void *allocate_counted(size_t size, size_t align, void *context);
void deallocate_counted(void *block, size_t size, void *context);
void count_report(const char *message, void *context);

/* handles.c */
struct handle_format format_of(const hantab_options *options);
void check_handle(const struct round *round, hantab_handle handle);
void stress_forge(struct worker *worker);
void stress_latest(struct worker *worker);

/* entries.c */
void stress_get(struct worker *worker);
void stress_linger(struct worker *worker);
void stress_insert(struct worker *worker);
void stress_remove(struct worker *worker);
void stress_cycle(struct worker *worker);
void stress_stale(struct worker *worker);
struct record *pick_shared(struct worker *worker); /* from the board: live, dead or NULL */
hantab_handle pick_handle(struct worker *worker);  /* from the board, or lent */
void post_entry(struct worker *worker, struct record *entry); /* removes what it displaces */
const struct value *resolve(struct worker *worker, hantab_handle handle); /* inside a section */

/* batches.c */
struct walk {
	uint64_t entries, sightings;
	uint64_t lowest_index; /* that the next entry may have */
};
struct walk walk_table(struct worker *worker, hantab_handle sought);
struct walk scan_table(struct worker *worker, hantab_handle sought);
struct walk walk_in_ranges(struct worker *worker, hantab_handle sought);
void stress_insert_many(struct worker *worker);
void stress_get_many(struct worker *worker);
void stress_walk(struct worker *worker);
void stress_scan(struct worker *worker);
void stress_ranges(struct worker *worker);
void stress_clear(struct worker *worker);

/* handover.c */
void stress_prepare(struct worker *worker);
void stress_replace(struct worker *worker);
void stress_take(struct worker *worker);
void stress_detach(struct worker *worker);
void receive_taken(struct worker *worker, struct record *entry, union argument *out);

/* locks.c */
struct change {
	struct worker *worker;
	hantab_handle handle;
	int calls;
};
void change_value(void *pointer, void *argument); /* takes a struct change */
void stress_modify(struct worker *worker);
void stress_modify_many(struct worker *worker);
void stress_copy_out(struct worker *worker);

/* keys.c */
void stress_own(struct worker *worker);
void stress_key_modify(struct worker *worker);
void stress_key_remove(struct worker *worker);
void stress_key_take(struct worker *worker);
void end_key_of_closing_table(struct worker *worker);

/* references.c */
void stress_acquire(struct worker *worker);
void stress_copy(struct worker *worker);
void stress_release(struct worker *worker);
void stress_share(struct worker *worker);

/* tables.c */
uint64_t reserve_more(struct worker *worker); /* returns the capacity that it was granted */
void collect(const struct round *round);
void stress_poll(struct worker *worker);
void stress_describe(struct worker *worker);
void stress_reserve(struct worker *worker);
void stress_shrink(struct worker *worker);
void stress_inspect(struct worker *worker);
void stress_collect(struct worker *worker);
void stress_deadlock(struct worker *worker);

/* waits.c */
hantab_status wait_for_all(const struct round *round, uint64_t timeout_ns);
void stress_wait(struct worker *worker);
void stress_wait_briefly(struct worker *worker);
void stress_wait_all(struct worker *worker);
void stress_describe_references(struct worker *worker);
void stress_describe_readers(struct worker *worker);

/* support.c */
void *allocate_zeroed(size_t count, size_t size);
void name_round(uint64_t number, const char *configuration); /* for fail_round's message */
_Noreturn void fail_round(const char *file, int line, const char *promise, const char *detail);

#define require(condition, promise) \
	((condition) ? (void)0 : fail_round(__FILE__, __LINE__, promise, #condition))
#define require_status(call, expected) check_status(call, expected, __FILE__, __LINE__, #call)
void check_status(hantab_status status, hantab_status expected, const char *file, int line,
		  const char *call);

static inline bool is_miss(hantab_status status)
{
	return status == HANTAB_ESTALE || status == HANTAB_EUNKNOWN || status == HANTAB_EPENDING;
}

static inline bool one_in(struct worker *worker, uint64_t odds)
{
	return random_below(&worker->random, odds) == 0;
}

static inline bool stores_copies(const struct round *round)
{
	return round->options.value_size != 0;
}

static inline size_t argument_size(const struct round *round)
{
	return stores_copies(round) ? round->options.value_size : sizeof(void *);
}

static inline bool destroys_at_once(const struct round *round)
{
	return round->options.flags & HANTAB_DESTROY_AT_ONCE;
}

static inline bool allows_wait(const struct round *round)
{
	return round->options.destructor || stores_copies(round) || destroys_at_once(round);
}

static inline bool has_thread(const struct round *round)
{
	return !round->memory &&
	       !(round->options.flags & (HANTAB_NO_THREAD | HANTAB_DESTROY_AT_ONCE));
}

static inline bool chooses_handles(const struct round *round)
{
	return round->generations != NULL;
}

static inline bool destructors_may_overlap(const struct round *round)
{
	return round->options.flags & (HANTAB_COLLECT_IN_INSERT | HANTAB_DESTROY_AT_ONCE);
}

static inline uint64_t low_bits(unsigned count)
{
	return (UINT64_C(1) << count) - 1;
}

static inline uint64_t index_of(const struct round *round, hantab_handle handle)
{
	return handle & low_bits(round->format.index_bits);
}

#endif
