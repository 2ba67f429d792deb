/* Handles for hash tables, at no cost: they need no shared counter, and hash perfectly. */
#ifndef BENCH_KEYS_H
#define BENCH_KEYS_H

#include "../contender.h"

/* A serial number above the id. */
static inline uint64_t key_issue(const struct object *object)
{
	static __thread uint32_t serial_number;

	return (uint64_t)++serial_number << 32 | object->id;
}

static inline size_t key_hash(uint64_t key)
{
	return (uint32_t)key - 1;
}

#endif
