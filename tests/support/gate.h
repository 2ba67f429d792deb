/* A place where a test stops other threads, for as long as it likes. It starts out open. */
#ifndef TESTS_GATE_H
#define TESTS_GATE_H

#include "fixture.h"

extern atomic_bool gate_is_closed;
extern atomic_uint gate_arrivals;

void pass_gate(void);
/* A destructor: passes the gate, and then does as count_call. */
void destroy_at_gate(void *value, hantab_handle handle, void *context);

#endif
