#include "pauses.h"

#include <errno.h>
#include <time.h>

_Thread_local unsigned pauses;
_Thread_local void (*instead_of_pausing)(void);

/* Takes the place of the C library's. The library pauses with it, and tests with nanosleep. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): those are reserved */
int clock_nanosleep(clockid_t clock, int flags, const struct timespec *span, struct timespec *left)
{
	(void)clock;
	(void)flags;
	pauses++;
	if (!instead_of_pausing)
		return nanosleep(span, left) ? errno : 0;
	instead_of_pausing();
	return 0;
}
