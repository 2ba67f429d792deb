/* Any number of durations in fixed space, to within 3%. */
#ifndef BENCH_HISTOGRAM_H
#define BENCH_HISTOGRAM_H

#include <stdint.h>

enum {
	HISTOGRAM_FRACTION_BITS = 5,
	HISTOGRAM_BUCKETS = 64 << HISTOGRAM_FRACTION_BITS
};

struct histogram {
	uint64_t total, largest;
	uint64_t counts[HISTOGRAM_BUCKETS];
};

void histogram_add(struct histogram *histogram, uint64_t value);
uint64_t histogram_quantile(const struct histogram *histogram, double fraction);

#endif
