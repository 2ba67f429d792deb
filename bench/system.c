#include "system.h"

#include <errno.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void fail(const char *format, ...)
{
	va_list arguments;

	fflush(NULL);
	fprintf(stderr, "%s: ", program_invocation_short_name);
	va_start(arguments, format);
	vfprintf(stderr, format, arguments);
	va_end(arguments);
	fputc('\n', stderr);
	_exit(EXIT_FAILURE);
}

void *allocate_lines(size_t count, size_t size)
{
	if (count > (SIZE_MAX - CACHE_LINE) / size)
		fail("out of memory");
	size_t bytes = (count * size / CACHE_LINE + 1) * CACHE_LINE;
	void *block = aligned_alloc(CACHE_LINE, bytes);

	if (!block)
		fail("out of memory");
	return memset(block, 0, bytes);
}

uint64_t nanoseconds(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Those of the main thread, which is never pinned. */
static cpu_set_t allowed_cpus(void)
{
	cpu_set_t cpus;

	if (sched_getaffinity(getpid(), sizeof cpus, &cpus) != 0)
		fail("cannot list the CPUs: %m");
	return cpus;
}

unsigned cpu_count(void)
{
	cpu_set_t cpus = allowed_cpus();

	return (unsigned)CPU_COUNT(&cpus);
}

void pin_to_cpu(unsigned nth)
{
	cpu_set_t cpus = allowed_cpus();
	unsigned skip = nth % (unsigned)CPU_COUNT(&cpus);
	int cpu = 0;

	while (!CPU_ISSET(cpu, &cpus) || skip-- > 0)
		cpu++;
	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	if (sched_setaffinity(0, sizeof cpus, &cpus) != 0)
		fail("cannot pin a thread to CPU %d: %m", cpu);
}

static uint64_t read_kilobyte_field(const char *path, const char *field)
{
	FILE *file = fopen(path, "re");
	char line[256];

	if (!file)
		fail("cannot open %s: %m", path);
	while (fgets(line, sizeof line, file)) {
		if (strncmp(line, field, strlen(field)) == 0) {
			fclose(file);
			return strtoull(line + strlen(field), NULL, 10);
		}
	}
	fail("%s has no line \"%s\"", path, field);
}

/* smaps_rollup is exact, where statm lags behind. */
uint64_t resident_bytes(void)
{
	return 1024 * read_kilobyte_field("/proc/self/smaps_rollup", "Anonymous:");
}

uint64_t available_bytes(void)
{
	return 1024 * read_kilobyte_field("/proc/meminfo", "MemAvailable:");
}
