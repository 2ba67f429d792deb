/* Every table in this build. */
#ifndef BENCH_CONTENDERS_H
#define BENCH_CONTENDERS_H

#include "contender.h"

/* The library comes first: every ratio is its figure over another's. */
extern const struct contender *const contenders[];
extern const size_t contender_count;

static inline bool is_thread_safe_peer(const struct contender *contender)
{
	return !contender->is_library && !contender->single_writer;
}

#endif
