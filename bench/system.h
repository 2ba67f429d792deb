/* Clocks, CPUs and memory. A failure here ends the run. */
#ifndef BENCH_SYSTEM_H
#define BENCH_SYSTEM_H

#include <stddef.h>
#include <stdint.h>
#include <time.h>

/* Two 64-byte lines, because processors fetch them in pairs. */
enum {
	CACHE_LINE = 128
};

__attribute__((noreturn, format(printf, 1, 2))) void fail(const char *format, ...);

/* Zeroed, resident, and sharing no cache line with anything else. Give it back with free. */
__attribute__((returns_nonnull)) void *allocate_lines(size_t count, size_t size);

uint64_t nanoseconds(clockid_t clock);
/* The CPUs that this process may use. */
unsigned cpu_count(void);
/* Pins the caller to the nth of them, wrapping round. */
void pin_to_cpu(unsigned nth);
/* Resident anonymous memory. */
uint64_t resident_bytes(void);
/* What the machine could still give without swapping. */
uint64_t available_bytes(void);

#endif
