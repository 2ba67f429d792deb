/* Getting memory, and measuring it. A failure here ends the program. */
#ifndef COMMON_MEMORY_H
#define COMMON_MEMORY_H

#include <stddef.h>
#include <stdint.h>

/* Two 64-byte lines, because processors fetch them in pairs. */
enum {
	CACHE_LINE = 128
};

/* Zeroed, resident, and sharing no cache line with anything else. Give it back with free. */
__attribute__((returns_nonnull)) void *allocate_lines(size_t count, size_t size);

/* Resident anonymous memory. */
uint64_t resident_bytes(void);
/* What the machine could still give without swapping. */
uint64_t available_bytes(void);

#endif
