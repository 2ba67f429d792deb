/*
 * What a table supplies to be measured. The harness calls it once per batch of operations, never
 * once per operation. Only plain C types cross this line, so another language can implement it.
 */
#ifndef BENCH_CONTENDER_H
#define BENCH_CONTENDER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

/* What the tables hold. Every lookup reads the id, so that it can be verified. */
struct object {
	uint32_t id;	     /* from 1, dense, and unique among a table's live entries */
	uint32_t references; /* for tables that do not count references themselves */
	uint64_t *destroyed; /* shared by one thread's objects, whose destructors must take turns */
};

/* What a table of copies holds: 32 bytes on a 64-bit system. */
struct object_copy {
	struct object object;
	uint64_t payload[2];
};

static inline struct object_copy copy_of_object(const struct object *object)
{
	struct object_copy copy = { *object, { object->id, object->id } };

	return copy;
}

enum lifetime {
	LIFETIME_BORROWED, /* no destructor */
	LIFETIME_COUNTED,  /* a destructor that only counts: the cost of the table alone */
	LIFETIME_HEAP,	   /* each insert allocates a copy, which the destructor counts and frees */
};

static inline void object_count_destroyed(const struct object *object)
{
	++*object->destroyed;
}

/* The value to insert for an object; NULL if there is no memory. */
static inline struct object *object_for_insert(struct object *object, enum lifetime lifetime)
{
	if (lifetime != LIFETIME_HEAP)
		return object;
	struct object *copy = (struct object *)malloc(sizeof *copy);

	if (copy)
		*copy = *object;
	return copy;
}

struct table_spec {
	enum lifetime lifetime;
	size_t entries; /* 0: the table must start small, and resize itself */
	unsigned threads;
};

struct batch {
	void *table;
	enum lifetime lifetime;
	size_t count;
	uint64_t *handles;
	struct object *objects;	 /* beside handles; only for loops that write */
	const uint32_t *order;	 /* only for loops that churn, and LOOP_MIXED */
	const uint64_t *lookups; /* only for LOOP_MIXED, as is the next */
	size_t reads_per_write;
	size_t burst_length; /* only for LOOP_BURST; divides the count */
	/*
	 * Only for loops that replace. To replace a pointer with itself does nothing, so an entry
	 * alternates between its object and a twin with the same id.
	 */
	struct object *twins;
	bool *holds_twin;
	void *references; /* only for LOOP_REPLACE_HELD: what hold_all returned */
};

/* Each makes batch->count steps, and returns the sum of the ids or successes. */
enum loop {
	LOOP_GET,	 /* reads the id behind handles[i], all in one section; a miss adds 0 */
	LOOP_LOCKED_GET, /* the same, each in a section of its own */
	LOOP_ACQUIRE,	 /* the same, each through a counted reference, outside any section */
	LOOP_INSERT,	 /* inserts objects[i] and sets handles[i] */
	LOOP_REMOVE,	 /* removes handles[i] */
	LOOP_CHURN,	 /* removes handles[order[i]] and inserts its object again */
	LOOP_GET_MANY,	 /* as LOOP_GET, in the table's own batches if it has them */
	LOOP_MIXED,   /* LOOP_CHURN, with a LOOP_LOCKED_GET of the next lookups before each step */
	LOOP_WALK,    /* reads the id of every entry in the table, whatever the count */
	LOOP_BURST,   /* as LOOP_CHURN, but removes burst_length entries before it inserts them */
	LOOP_REPLACE, /* gives handles[order[i]] another value */
	LOOP_REPLACE_HELD, /* the same, then acquires that and releases the earlier reference */
	LOOP_COUNT
};

static inline bool loop_replaces(enum loop loop)
{
	return loop == LOOP_REPLACE || loop == LOOP_REPLACE_HELD;
}

/* Each step ends the life of one value, and puts another in its place. */
static inline bool loop_churns(enum loop loop)
{
	return loop == LOOP_CHURN || loop == LOOP_BURST || loop_replaces(loop);
}

typedef uint64_t loop_function(const struct batch *batch);

struct contender {
	const char *name;
	size_t most_entries;   /* 0: no limit */
	bool is_library;       /* a form of libhantab, and so no peer */
	bool single_writer;    /* gets a table per thread in workloads that write; no peer either */
	bool minor;	       /* left out of the large workloads, to save time */
	bool only_churns;      /* a variant that is the same as another in other workloads */
	const char *only_in;   /* likewise: the names of its workloads, with commas between */
	size_t embedded_bytes; /* of its own copy of each object, which is not its overhead */
	void *(*create)(const struct table_spec *spec);	      /* NULL on failure */
	void (*destroy)(void *table, enum lifetime lifetime); /* the table is empty */
	/* These six are optional. */
	void (*drain)(void *table); /* waits for every deferred destructor */
	void (*await_destructor)(void *table, uint64_t handle); /* of one removed entry */
	void (*shrink)(void *table);
	void (*finish_filling)(void *table); /* timed with a fill */
	void (*thread_begin)(void);
	void (*thread_end)(void);
	/* Only for LOOP_REPLACE_HELD: they make and free an array of one reference per entry. */
	void *(*hold_all)(const struct batch *entries);
	void (*release_all)(void *references, size_t count);
	/* LOOP_COUNT of them. A workload whose loop is NULL leaves this contender out. */
	loop_function *const *loops;
};

#endif
