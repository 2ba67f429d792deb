/* Assertions for programs that do not use Check. */
#ifndef COMMON_REQUIRE_H
#define COMMON_REQUIRE_H

#include "fail.h"

#define require(condition) \
	((condition) ? (void)0 : fail("%s:%d: %s", __FILE__, __LINE__, #condition))
#define require_ok(call) require((call) == HANTAB_OK)

#endif
