/*
 * Is there an order of a history's events that respects their precedence, and that the model
 * accepts? Each call is one step of that order, with these allowances and no others. Each applies
 * only while the calls concerned overlap.
 *
 * 1. An insert claims its slot before the entry is live, and a call that ends an entry or its last
 *    hold frees the slot afterwards. A call that needs room may get EFULL or EAGAIN if it would
 *    not fit without the slots that such calls have in hand. A heapless table's replace and
 *    collect have a spare slot in hand likewise.
 * 2. modify, key_modify, copy_out and replace hold the entry from before their step until after
 *    it: take, key_take and detach get EBUSY, and the slot stays in use. own may get EBUSY too.
 *    An acquire causes EBUSY from before the step that reads its
 *    value. modify_many takes its entries one at a time, in the order of their indexes.
 * 3. clear and next visit one slot at a time, in order. get_many looks up, and insert_many
 *    publishes, one entry at a time, in order.
 * 4. count and stat may be off by as much as the overlapping calls change them.
 * 5. collect frees one slot at a time, and promises nothing for an entry that an overlapping call
 *    changes or holds. Nor does wait_all.
 * 6. A call with a chosen handle removes an earlier entry in a step of its own, and then another if
 *    one has come meanwhile. It may time out on a slot that another call has in hand.
 * 7. close removes one entry at a time, as clear does. The holds of 2 may keep a shared entry live,
 *    and the call that drops the last hold may be the one to destroy a value.
 *
 * Uses no heap and no global state.
 */
#ifndef TESTS_LINEARIZE_H
#define TESTS_LINEARIZE_H

#include <stdio.h>

#include "model.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
	HISTORY_EVENTS = 32,
	ON_LIBRARY_THREAD = -1
};

/* A call, or a run of the destructor on call.handle and call.values[0]. */
struct history_event {
	struct model_call call;
	struct model_result result;
	uint32_t predecessors; /* bit i: event i ended before this one began */
	uint64_t start, end;   /* only for history_order_by_time */
	int thread;	       /* only for history_print */
	bool is_destructor;
	int inside; /* a destructor: the event that ran it, or ON_LIBRARY_THREAD */
};

/* Events may be in any order. The search is quickest if that is the order of their ends. */
struct history {
	uint32_t count;
	struct history_event events[HISTORY_EVENTS];
};

/* These append an event, and return it for its times or predecessors. They abort if it is full. */
struct history_event *history_add_call(struct history *history, int thread,
				       const struct model_call *call,
				       const struct model_result *result);
struct history_event *history_add_destructor(struct history *history, int inside,
					     hantab_handle handle, model_value value);

/* An event precedes those whose start is greater than its end. */
void history_order_by_time(struct history *history);

/* Predecessors need not be transitive. A cycle among them has no order. */
bool history_is_linearizable(const struct model *start, const struct history *history);

/* A line for each event. If there is no legal order, also where the longest attempt stuck. */
void history_print(FILE *stream, const struct model *start, const struct history *history);

#ifdef __cplusplus
}
#endif

#endif
