/* Memory, and failures that name their round. */
#include "stress.h"

#include <inttypes.h>
#include <stdlib.h>

#include "../tests/common/fail.h"

static uint64_t round_number;
static const char *round_configuration = "none";

void *allocate_zeroed(size_t count, size_t size)
{
	void *block = calloc(count, size);

	require(block, "the stress program has memory");
	return block;
}

void name_round(uint64_t number, const char *configuration)
{
	round_number = number;
	round_configuration = configuration;
}

void fail_round(const char *file, int line, const char *promise, const char *detail)
{
	fail("FAIL in round %" PRIu64 " (%s): %s\n%s:%d: %s", round_number, round_configuration,
	     promise, file, line, detail);
}

void check_status(hantab_status status, hantab_status expected, const char *file, int line,
		  const char *call)
{
	if (status != expected)
		fail_round(file, line, call, hantab_strerror(status));
}
