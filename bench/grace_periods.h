/* The library's own count of grace periods, which is not in its public interface. */
#ifndef BENCH_GRACE_PERIODS_H
#define BENCH_GRACE_PERIODS_H

#include <stdint.h>

/* Those that have ended in this process. At most one more has started. */
uint64_t count_grace_periods(void);

#endif
