/* The fixture's table through the library's private headers, for tests that tamper with it. */
#ifndef TESTS_INSIDES_H
#define TESTS_INSIDES_H

#include "../../src/core/table.h"

#include "fixture.h"

/* The first stripe with a newly dead slot. There must be one. */
static inline struct stripe *busy_stripe(void)
{
	struct stripe *stripe = table->stripes.array;

	while (!has_dead(&stripe->newest))
		stripe++;
	return stripe;
}

#endif
