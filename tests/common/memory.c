#include "memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fail.h"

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
