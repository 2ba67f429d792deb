/*
 * The calls of one execution, which must be linearizable. If no read was stale, a call precedes
 * those that began after it ended. Otherwise it precedes only those that it happened before, which
 * is all that a program could tell.
 */
#ifndef RACES_HISTORY_H
#define RACES_HISTORY_H

#include "../model/linearize.h"

enum {
	MOST_ISSUED = HISTORY_EVENTS
};

void history_begin(const hantab_options *options);
/* Later calls are left out. */
void history_check(void);

/* For what the model cannot follow: the calls of destructors during a destroy. In set-up. */
void history_discard(void);

/* Around a call. They nest, for calls from callbacks. */
void history_call(struct model_call call);
hantab_status history_return(struct model_result result);
void history_destruct(hantab_handle handle, model_value value);

/* The same for histories that differ only in the order in which events were entered. */
uint64_t history_mix_state(uint64_t hash);

size_t history_issued(hantab_handle handles[MOST_ISSUED]);
bool history_has_issued(hantab_handle handle);

#endif
