#include "grace_periods.h"

#include "../src/sys/rcu.h"

uint64_t count_grace_periods(void)
{
	return load_relaxed(&all_readers()->sequence) / ONE_PERIOD;
}
