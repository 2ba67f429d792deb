/*
 * The contract of <hantab.h> as a sequential state machine, for tables of a few slots.
 *
 * The model judges and does not predict: given a call and what it returned, it says whether the
 * contract allows that, and moves on. Where the library may choose (which slot, when its thread
 * reclaims), every choice is accepted. Allocation never fails here, and a modify is one step.
 */
#ifndef TESTS_MODEL_H
#define TESTS_MODEL_H

#include <hantab.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
	MODEL_SLOTS = 16,
	MODEL_REPLACED = 8,
	MODEL_BATCH = 4
};

/* clang-format off */
#define MODEL_OPERATIONS(X) \
	X(INSERT) X(INSERT_COPY) X(INSERT_MANY) X(PREPARE) X(PUBLISH) X(RESERVE) \
	X(REMOVE) X(TAKE) X(DETACH) X(REPLACE) X(CLEAR) X(GET) \
	X(GET_MANY) X(NEXT) X(AT) X(INDEX) X(CONTAINS) X(STATUS_OF) \
	X(COUNT) X(STAT) X(ACQUIRE) X(REF_COPY) X(REF_READ) X(RELEASE) \
	X(MODIFY) X(COPY_OUT) X(OWN) X(KEY_MODIFY) X(KEY_REMOVE) X(KEY_TAKE) \
	X(COLLECT) X(POLL) X(SHRINK) X(DESTROY) X(WAIT) X(WAIT_ALL) \
	X(INSERT_AT) X(PREPARE_AT) X(SET_LATEST) X(START_ISSUING) X(LATEST) X(TAG) \
	X(MODIFY_MANY) X(SHARE) X(CLOSE)
/* clang-format on */

/* Each is the function of that name. REF_READ looks at a copy through a reference. REPLACE with a
 * number is replace_if, which expects its second value. */
enum model_operation {
#define X(name) MODEL_##name,
	MODEL_OPERATIONS(X)
#undef X
	MODEL_OPERATION_COUNT
};

/* Stands for a pointer or for the bytes of a copy; 0 for NULL or zeroed storage. */
typedef uint32_t model_value;

/* What a call does not use is zero. */
struct model_call {
	enum model_operation operation;
	hantab_handle handle; /* also a reference's, a key's, or a cursor's last; zero if zeroed */
	uint64_t number; /* a count, capacity, index, limit, statistic, timeout or end of a walk */
	uint64_t first;	 /* of a range */
	hantab_handle handles[MODEL_BATCH]; /* GET_MANY, MODIFY_MANY */
	model_value values[MODEL_BATCH];    /* to be stored; RELEASE, REF_COPY: the reference's */
	bool prepared;			    /* the reference came from prepare */
	bool malformed; /* has the wrong size, or publishes a pointer in a value table */
	bool in_section;
	bool ranged; /* NEXT: over the indexes from first to before number */
	bool scans;  /* NEXT: the first step of a scan of that range */
};

struct model_result {
	hantab_status status; /* OK if the call has none */
	uint64_t number;      /* a count, statistic, index, tag or truth; GET: was it not NULL? */
	hantab_handle handles[MODEL_BATCH];
	model_value values[MODEL_BATCH]; /* a modify: what it found */
};

enum model_phase {
	MODEL_FREE,
	MODEL_PENDING,
	MODEL_LIVE,
	MODEL_DEAD
};

struct model_slot {
	uint32_t uses; /* handles issued, or skipped by a shrink or by a chosen one */
	model_value value;
	uint32_t references;
	uint16_t holders; /* references to the current value */
	uint8_t phase;
	bool owned;
	bool replaced; /* and referenced ever since */
	bool owes_destructor;
	bool needs_grace;  /* dead, and not free as soon as it is unreferenced */
	bool perhaps_free; /* dead, and a collect may have come in time for it */
	bool shared;
	bool unused[3];
};

/* A replaced value on its way to the destructor. */
struct model_replaced {
	uint32_t index, uses; /* its entry */
	model_value value;
	bool unreferenced;    /* no reference keeps it any longer */
	bool follows_another; /* replace, with references ever since */
	uint16_t holders;
};

/* Holds no pointer and no padding: copy it by assignment, and compare or hash its bytes. */
struct model {
	uint32_t max_capacity, index_bits, generation_bits, tag_bits, tag;
	uint32_t first_generation; /* if the table picked it, set it after model_init */
	uint32_t reuse;
	uint32_t least_capacity;
	uint32_t floor;	    /* a shrink may have rounded any slot's uses up, at most to this */
	uint32_t unsettled; /* reclaimed by the library's thread, which may not have counted it */
	uint32_t replaced_count;
	uint32_t removed; /* live entries that have ended */
	bool stores_copies, has_destructor, has_thread, manual, heapless, collects_in_insert;
	bool is_concurrent;
	/* Freed slots go before new ones. Clear it if several threads use the table. */
	bool dense;
	bool destroyed;
	uint8_t in_transit; /* free slots that overlapping calls may have in hand */
	bool chosen;
	bool has_head_starts;
	bool has_forgotten; /* a value whose readers only wait_all waits for */
	bool at_once;
	bool closed;
	bool unused[1];
	struct model_slot slots[MODEL_SLOTS];
	struct model_replaced replaced[MODEL_REPLACED];
};

/* The options are valid, and max_capacity or index_bits allows at most MODEL_SLOTS. */
void model_init(struct model *model, const hantab_options *options);

/*
 * The judgements below return NULL and advance the model, or return the broken rule and leave the
 * model as it was. Make no REPLACE while replaced_count is MODEL_REPLACED.
 */
const char *model_step(struct model *model, const struct model_call *call,
		       const struct model_result *result);
/*
 * A run of the destructor, inside a call or, with NULL, on the library's thread. Those of a collect
 * come before its step; those of a destroy come before or after.
 */
const char *model_destruct(struct model *model, hantab_handle handle, model_value value,
			   const struct model_call *inside);

/* Between calls. In a table that destroys at once or is closed, no value may be due by then. */
const char *model_judge_rest(const struct model *model);

bool model_adds_entry(enum model_operation operation);
/* Is it INSERT_AT, PREPARE_AT or SET_LATEST? */
bool model_chooses(enum model_operation operation);
/* What such a call does before it waits. That entry's destructor may precede the call's step. */
void model_remove_earlier(struct model *model, const struct model_call *call);

/* For calls that overlap others. A hold keeps no value; false if the entry is not live. */
bool model_hold(struct model *model, hantab_handle handle);
void model_let_go(struct model *model, hantab_handle handle);
/* A collect that may or may not deal with the slots in this mask. It can leave a change behind. */
const char *model_collect_except(struct model *model, uint32_t contended);

/* Would this call, which waits, return with no timeout, and no other call? */
bool model_wait_would_end(const struct model *model, const struct model_call *call);

/* What a get or a walk gives for a live entry. */
model_value model_value_in_section(const struct model *model, const struct model_slot *slot);

/* The indexes at which a NEXT starts and stops. */
uint32_t model_start_of_walk(const struct model *model, const struct model_call *call);
uint32_t model_end_of_walk(const struct model *model, const struct model_call *call);

/* Destroyed, or closed with no reference or key left; and every value with it. */
bool model_is_finished(const struct model *model);
/* The handle that a slot issues on its nth use, from 1. */
hantab_handle model_handle(const struct model *model, uint32_t index, uint64_t use);
/* After this many uses a slot is retired, or wraps around. */
uint32_t model_most_uses(const struct model *model);
uint32_t model_index(const struct model *model, hantab_handle handle);
const char *model_name(enum model_operation operation);

#ifdef __cplusplus
}
#endif

#endif
