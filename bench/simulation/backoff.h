/* Included before the library's source, so that backing off takes simulated time. */
#ifndef SIMULATION_BACKOFF_H
#define SIMULATION_BACKOFF_H

#include <ck_backoff.h>

void system_back_off(ck_backoff_t *delay);
#define ck_backoff_eb system_back_off

#endif
