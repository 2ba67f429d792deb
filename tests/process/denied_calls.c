/* A program that forbids itself system calls, with a seccomp filter. */
#include "process.h"

#include "../common/seccomp.h"

START_TEST(create_is_refused_once_membarrier_is_denied)
{
	/* Where the call is missing from the start, nothing needs it. */
	bool was_there = has_membarrier();

	ck_assert(deny_membarrier());
	assert_status(hantab_create(NULL, &table), was_there ? HANTAB_ENOSYS : HANTAB_OK);
	ck_assert(!table == was_there);
}
END_TEST

Suite *denied_calls_suite(void)
{
	return SUITE_OF("denied_calls", create_is_refused_once_membarrier_is_denied);
}
