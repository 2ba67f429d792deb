/* Allocator hooks that count what they lend, and refuse on request. */
#ifndef TESTS_MEMORY_METER_H
#define TESTS_MEMORY_METER_H

#include <stdatomic.h>
#include <stddef.h>

#define METERED .allocate = meter_allocate, .deallocate = meter_deallocate
void *meter_allocate(size_t size, size_t align, void *context);
void meter_deallocate(void *block, size_t size, void *context);

extern atomic_size_t metered_bytes;

/* Grants the next few allocations, refuses some, and grants the rest. */
void meter_refuse(unsigned granted, unsigned refused);
/* Ends that, and returns how many were refused. */
unsigned meter_relent(void);

#endif
