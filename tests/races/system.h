/* Models of the C library's calls that block, allocate or tell the time. local.mk lists them. */
#ifndef RACES_SYSTEM_H
#define RACES_SYSTEM_H

#include <stdbool.h>
#include <stdint.h>

void system_reset(void);
uint64_t system_mix_state(uint64_t hash);

/* No thread is ever unwound: a cancellation that would take effect fails the execution. */
void system_cancel(unsigned thread);
void system_cancellation_point(void);
bool system_defers_cancel(void);

void system_light_fence(void);

#endif
