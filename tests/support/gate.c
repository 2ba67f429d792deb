#include "gate.h"

atomic_bool gate_is_closed;
atomic_uint gate_arrivals;

void pass_gate(void)
{
	gate_arrivals++;
	wait_until(!gate_is_closed);
}

void destroy_at_gate(void *value, hantab_handle handle, void *context)
{
	pass_gate();
	count_call(value, handle, context);
}
