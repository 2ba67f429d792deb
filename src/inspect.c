/* The calls that tell about a table, or about the library. */
#include "table.h"

#define TEXT_OF(number) #number
#define VERSION_TEXT(major, minor, patch) TEXT_OF(major) "." TEXT_OF(minor) "." TEXT_OF(patch)

const char *hantab_version(void)
{
	return VERSION_TEXT(HANTAB_VERSION_MAJOR, HANTAB_VERSION_MINOR, HANTAB_VERSION_PATCH);
}

const char *hantab_strerror(hantab_status status)
{
	static const char *const texts[] = {
		[HANTAB_OK] = "success",
		[HANTAB_ESTALE] = "the entry has been removed",
		[HANTAB_EUNKNOWN] = "not a handle of this table",
		[HANTAB_EPENDING] = "the entry is prepared, but not yet published",
		[HANTAB_EFULL] = "the table is full",
		[HANTAB_EAGAIN] = "the table is full until removed entries are collected",
		[HANTAB_ENOMEM] = "out of memory or threads",
		[HANTAB_EBUSY] = "the entry is in use",
		[HANTAB_EOWNED] = "only the entry's key may do this",
		[HANTAB_EDEADLK] = "the call would wait for its own caller",
		[HANTAB_EINVAL] = "invalid argument",
	};

	return (unsigned)status < sizeof texts / sizeof *texts ? texts[status] : "unknown status";
}

uint64_t hantab_count(const hantab *table)
{
	if (!table)
		return 0;
	return min_u64(tally_live(&table->stripes), load_relaxed(&table->growth.capacity));
}

uint64_t hantab_stat(const hantab *table, hantab_statistic which)
{
	if (!table)
		return 0;
	switch (which) {
	case HANTAB_STAT_CAPACITY:
		return load_relaxed(&table->growth.capacity);
	case HANTAB_STAT_UNCOLLECTED:
		return tally_uncollected(&table->stripes) +
		       load_relaxed(&table->old_values.allocated);
	case HANTAB_STAT_RETIRED:
		return load_relaxed(&table->retired);
	case HANTAB_STAT_BYTES:
		return load_relaxed(&table->memory.bytes);
	default:
		return 0;
	}
}
