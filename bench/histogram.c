/* A bucket's number is like a float: a shift, above the bits that are left after it. */
#include "histogram.h"

enum {
	BUCKETS_PER_SHIFT = 1 << HISTOGRAM_FRACTION_BITS
};

static unsigned bucket_of(uint64_t value)
{
	unsigned shift = 0;

	while (value >> shift >= 2 * (uint64_t)BUCKETS_PER_SHIFT)
		shift++;
	return shift * BUCKETS_PER_SHIFT + (unsigned)(value >> shift);
}

static uint64_t least_in(unsigned bucket)
{
	unsigned shift = bucket < BUCKETS_PER_SHIFT ? 0 : bucket / BUCKETS_PER_SHIFT - 1;

	return (uint64_t)(bucket - shift * BUCKETS_PER_SHIFT) << shift;
}

void histogram_add(struct histogram *histogram, uint64_t value)
{
	histogram->counts[bucket_of(value)]++;
	histogram->total++;
	if (value > histogram->largest)
		histogram->largest = value;
}

uint64_t histogram_quantile(const struct histogram *histogram, double fraction)
{
	unsigned bucket = 0;
	uint64_t seen = histogram->counts[0];

	while ((double)seen < fraction * (double)histogram->total)
		seen += histogram->counts[++bucket];
	return least_in(bucket);
}
