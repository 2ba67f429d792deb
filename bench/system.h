/* Clocks, CPUs and memory. A failure here ends the run. */
#ifndef BENCH_SYSTEM_H
#define BENCH_SYSTEM_H

#include "../tests/common/clock.h"
#include "../tests/common/fail.h"
#include "../tests/common/memory.h"

/* The CPUs that this process may use. */
unsigned cpu_count(void);
/* Pins the caller to the nth of them, wrapping round. */
void pin_to_cpu(unsigned nth);

#endif
