/* The examples' error handling: say what went wrong, and exit. */
#ifndef REQUIRE_H
#define REQUIRE_H

#include <err.h>
#include <stdlib.h>

#include <hantab.h>

static inline void require(bool ok, const char *problem)
{
	if (!ok)
		errx(EXIT_FAILURE, "%s", problem);
}

static inline void check(hantab_status status)
{
	require(status == HANTAB_OK, hantab_strerror(status));
}

/* For a system call, which sets errno. */
static inline int check_call(int result, const char *name)
{
	if (result < 0)
		err(EXIT_FAILURE, "%s", name);
	return result;
}

#endif
