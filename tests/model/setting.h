/* MODEL_SEED and MODEL_RUNS, for the seeded tests. */
#ifndef TESTS_SETTING_H
#define TESTS_SETTING_H

#include <stdint.h>
#include <stdlib.h>

/* A number from the environment. */
static inline uint64_t setting(const char *name, uint64_t fallback)
{
	const char *text = getenv(name);

	return text ? strtoull(text, NULL, 0) : fallback;
}

#endif
